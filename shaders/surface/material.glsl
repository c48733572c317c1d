// Reads a material's textures.
#include "../include/features.glsl"
#include "../include/math.glsl"

#define VARYING in
#include "varyings.glsl"

#include "material_values.glsl"

vec2 slot_uv(int slot) {
    if (!HAS_UV_TRANSFORMS) return v_uvs.xy;
    vec4 row = uv_row(slot, 0);
    int set = int(row.w);
    vec4 pair = v_uvs;
    if (HAS_MORE_UVS) {
        pair = mix(pair, v_uvs23, bvec4(set >= 2));
        pair = mix(pair, v_uvs45, bvec4(set >= 4));
        pair = mix(pair, v_uvs67, bvec4(set >= 6));
    }
    vec3 uv = choose((set & 1) != 0, vec3(pair.zw, 1.0), vec3(pair.xy, 1.0));
    return vec2(dot(row.xyz, uv), dot(uv_row(slot, 1).xyz, uv));
}

// Accumulated samples each cover a point, not a pixel, so they read sharper levels.
#define LEVEL_BIAS (IS_ACCUMULATED ? -1.5 : 0.0)

// The material's own, or all that materials share. One draw has one material, so the index is uniform in it.
layout(constant_id = 4) const uint TEXTURE_COUNT = 1u;
layout(set = 1, binding = 0) uniform sampler2D textures[TEXTURE_COUNT];
#define TEXTURE(slot) textures[(SHARES_TEXTURES ? material.first_texture : 0u) + bitCount(TEXTURES & ((1u << slot) - 1u))]

// Declares a function that reads a slot's texture: white if the material has none. A texture of one or
// two numbers keeps them first (see `textures/reading.rs`), and `channels` puts them where glTF has them.
#define SLOT(name, slot, channels) \
    vec4 name##_texel() { \
        return HAS(TEXTURES, slot) ? texture(TEXTURE(slot), slot_uv(slot), LEVEL_BIAS).channels : vec4(1.0); \
    }

const int NORMAL_SLOT = 2, CLEARCOAT_NORMAL_SLOT = 7, ANISOTROPY_SLOT = 14;

SLOT(base_color, 0, rgba)
SLOT(metallic_roughness, 1, rrgg)
SLOT(normal, NORMAL_SLOT, rggg)
SLOT(occlusion, 3, rrrr)
SLOT(emissive, 4, rgba)
SLOT(clearcoat, 5, rrrr)
SLOT(clearcoat_roughness, 6, rrrr)
SLOT(clearcoat_normal, CLEARCOAT_NORMAL_SLOT, rggg)
SLOT(sheen_color, 8, rgba)
SLOT(sheen_roughness, 9, rrrr)
SLOT(specular, 10, rrrr)
SLOT(specular_color, 11, rgba)
SLOT(transmission, 12, rrrr)
SLOT(thickness, 13, rrrr)
SLOT(anisotropy, ANISOTROPY_SLOT, rgba)
SLOT(iridescence, 15, rrrr)
SLOT(iridescence_thickness, 16, rrrr)

// A mask's alpha. Its smaller levels keep its coverage only if they are read a texel at a time, for which see
// `textures/levels.rs`.
float mask_alpha() {
    // A level of fewer texels than this, a side, could not hold a fair sample.
    const float FEWEST = 16.0;
    vec2 uv = slot_uv(0), size = vec2(textureSize(TEXTURE(0), 0));
    vec2 spans = vec2(length(dFdx(uv) * size), length(dFdy(uv) * size));
    // A finer level is as true, and keeps the shapes of a surface that is seen at a slant.
    float span = max(min(spans.x, spans.y), 0.25 * max(spans.x, spans.y));
    float wanted = floor(max(log2(max(span, 1e-6)) + LEVEL_BIAS + 0.25, 0.0)) * material.mask_has_mips;
    float level = min(wanted, floor(max(log2(min(size.x, size.y) / FEWEST), 0.0)));
    // Past that level, each pixel takes a texel at random from those that it covers.
    vec2 cell = exp2(wanted) / size;
    vec2 scatter = (hash3(ivec3(floor(uv / cell), wanted)).xy - 0.5) * min(cell, 1.0);
    vec2 at = floor(uv) + fract(uv + scatter * float(wanted > level)), texels = floor(size * exp2(-level));
    at = mix(uv, (floor(at * texels) + 0.5) / texels, bvec2(wanted > 0.0));
    return textureLod(TEXTURE(0), at, level).a;
}

// What the textures and the vertices make of the base colour.
vec4 base_pattern() {
    vec4 texel = base_color_texel();
    if (IS_MASKED && HAS(TEXTURES, 0)) texel.a = mask_alpha();
    return texel * (HAS_COLORS ? v_color : vec4(1.0));
}

vec4 base_color() {
    return material.base_color * base_pattern();
}

// A wireframe shows every edge, also those that run through a hole.
bool is_cut_out(float alpha) {
    return (IS_MASKED || IS_BLENDED) && DEBUG_VIEW != DEBUG_WIREFRAME && alpha < material.alpha_cutoff;
}
