// Reads a material's textures for a fragment.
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

// The material's own, or all that materials share. One draw has one material, so the index is uniform in it.
layout(constant_id = 4) const uint TEXTURE_COUNT = 1u;
layout(set = 1, binding = 0) uniform sampler2D textures[TEXTURE_COUNT];
#define TEXTURE(slot) textures[(SHARES_TEXTURES ? material.first_texture : 0u) + bitCount(TEXTURES & ((1u << slot) - 1u))]

// Shuffled coordinates jump, so the level is chosen by the steps of the plain ones.
mat2 shuffled_steps;
#define SLOT_TEXEL(slot) (IS_SHUFFLED \
    ? textureGrad(TEXTURE(slot), shuffled.uv, shuffled_steps[0], shuffled_steps[1]) : texture(TEXTURE(slot), slot_uv(slot)))
#include "slots.glsl"

// A mask's alpha. Its smaller levels keep its coverage only if they are read a texel at a time, for which see
// `textures/levels.rs`.
float mask_alpha() {
    // A level of fewer texels than this, a side, could not hold a fair sample.
    const float FEWEST = 16.0;
    vec2 uv = slot_uv(0), size = vec2(textureSize(TEXTURE(0), 0));
    vec2 spans = vec2(length(dFdx(uv) * size), length(dFdy(uv) * size));
    // A finer level is as true, and keeps the shapes of a surface that is seen at a slant.
    float span = max(min(spans.x, spans.y), 0.25 * max(spans.x, spans.y));
    float wanted = floor(max(log2(max(span, 1e-6)) + 0.25, 0.0)) * material.mask_has_mips;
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
    if (IS_SHUFFLED) {
        vec2 uv = slot_uv(findLSB(TEXTURES));
        shuffled_steps = mat2(dFdx(uv), dFdy(uv));
        shuffle_material(uv, max(length(shuffled_steps[0]), length(shuffled_steps[1])));
        if (!IS_CHEAP) shuffled_steps = narrowed(shuffled_steps, uv_row(SLOT_COUNT, 1).y);
        shuffled_steps = mat2(shuffled_steps[0] * shuffled.flips, shuffled_steps[1] * shuffled.flips);
    }
    vec4 texel = base_color_texel();
    if (IS_SHUFFLED) texel.rgb = min(texel.rgb * shuffled.tone, 1.0);
    if (IS_MASKED && HAS(TEXTURES, 0)) texel.a = mask_alpha();
    return texel * (HAS_COLORS ? v_color : vec4(1.0));
}

vec4 base_color() {
    return material.base_color * base_pattern();
}
