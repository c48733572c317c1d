// Reads a material's textures.
#include "../include/features.glsl"
#include "../include/math.glsl"

#define VARYING in
#include "varyings.glsl"

#include "material_values.glsl"

vec2 slot_uv(int slot) {
    if (!HAS_UV_TRANSFORMS) return v_uvs.xy;
    vec4 row = material.uv_rows[slot * 2];
    int set = int(row.w);
    vec4 pair = v_uvs;
    if (HAS_MORE_UVS) {
        pair = mix(pair, v_uvs23, bvec4(set >= 2));
        pair = mix(pair, v_uvs45, bvec4(set >= 4));
        pair = mix(pair, v_uvs67, bvec4(set >= 6));
    }
    vec3 uv = choose((set & 1) != 0, vec3(pair.zw, 1.0), vec3(pair.xy, 1.0));
    return vec2(dot(row.xyz, uv), dot(material.uv_rows[slot * 2 + 1].xyz, uv));
}

// Declares a slot's texture, and a function that reads it: white if the material has none.
// Accumulated samples each cover a point, not a pixel, so they read sharper levels.
#define SLOT(name, slot) \
    layout(set = 1, binding = slot + 1) uniform sampler2D name##_texture; \
    vec4 name##_texel() { \
        return HAS(TEXTURES, slot) ? texture(name##_texture, slot_uv(slot), IS_ACCUMULATED ? -1.5 : 0.0) : vec4(1.0); \
    }

const int NORMAL_SLOT = 2, CLEARCOAT_NORMAL_SLOT = 7, ANISOTROPY_SLOT = 14;

SLOT(base_color, 0)
SLOT(metallic_roughness, 1)
SLOT(normal, NORMAL_SLOT)
SLOT(occlusion, 3)
SLOT(emissive, 4)
SLOT(clearcoat, 5)
SLOT(clearcoat_roughness, 6)
SLOT(clearcoat_normal, CLEARCOAT_NORMAL_SLOT)
SLOT(sheen_color, 8)
SLOT(sheen_roughness, 9)
SLOT(specular, 10)
SLOT(specular_color, 11)
SLOT(transmission, 12)
SLOT(thickness, 13)
SLOT(anisotropy, ANISOTROPY_SLOT)
SLOT(iridescence, 15)
SLOT(iridescence_thickness, 16)

vec4 base_color() {
    return material.base_color * base_color_texel() * (HAS_COLORS ? v_color : vec4(1.0));
}

// A wireframe shows every edge, also those that run through a hole.
bool is_cut_out(float alpha) {
    return (IS_MASKED || IS_BLENDED) && DEBUG_VIEW != DEBUG_WIREFRAME && alpha < material.alpha_cutoff;
}
