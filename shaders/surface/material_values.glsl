// A material's numbers; mirrors `resident/material.rs`.
#include "../include/shuffle.glsl"
#include "tables.glsl"

const int SLOT_COUNT = 17;

struct Material {
    vec4 base_color;
    vec3 emissive;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    // The reflectance of the dielectric at normal incidence, before `specular` scales it.
    vec3 dielectric_f0;
    float specular;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float ior;
    vec3 sheen_color;
    float sheen_roughness;
    // Of the volume, per metre.
    vec3 absorption;
    float thickness;
    vec2 anisotropy_direction;
    float anisotropy;
    float transmission;
    float iridescence;
    float iridescence_ior;
    vec2 iridescence_thickness;
    float dispersion;
    // 1 if the base colour's sampler reads smaller levels, and otherwise 0.
    float mask_has_mips;
    // Where its textures start among those that materials share.
    uint first_texture;
    // Where its slots' rows start.
    uint rows;
    // The kind of its surface shader, whose parameters follow the rows.
    uint painter;
} material;

// The compiler drops the texels that a shader never uses.
void load_material(uint at) {
    vec4 t[10];
    t[0] = FLOATS(materials, at); t[1] = FLOATS(materials, at + 1u); t[2] = FLOATS(materials, at + 2u);
    t[3] = FLOATS(materials, at + 3u); t[4] = FLOATS(materials, at + 4u); t[5] = FLOATS(materials, at + 5u);
    t[6] = FLOATS(materials, at + 6u); t[7] = FLOATS(materials, at + 7u); t[8] = FLOATS(materials, at + 8u);
    t[9] = FLOATS(materials, at + 9u);
    material = Material(t[0], t[1].xyz, t[1].w, t[2].x, t[2].y, t[2].z, t[2].w, t[3].xyz, t[3].w,
        t[4].x, t[4].y, t[4].z, t[4].w, t[5].xyz, t[5].w, t[6].xyz, t[6].w, t[7].xy, t[7].z, t[7].w,
        t[8].x, t[8].y, t[8].zw, t[9].x, t[9].y, uint(t[9].z), at + 10u, uint(t[9].w));
}

#define PAINTER_WORDS(index) TEXEL(materials, material.rows + uint(SLOT_COUNT * 2 + 2) + (index))

// A slot has two rows; the first's `w` is which of the material's sets of coordinates it reads.
vec4 uv_row(int slot, int row) {
    return FLOATS(materials, material.rows + uint(slot * 2 + row));
}

// Where all the slots of a shuffled material are read.
Shuffled shuffled;

void shuffle_material(vec2 uv, float width) {
    shuffled = shuffle(uv, width, uv_row(SLOT_COUNT, 0), uv_row(SLOT_COUNT, 1).x);
}
