// A material's numbers; mirrors `resident/material.rs`.

const int SLOT_COUNT = 17;

layout(set = 1, binding = 0) uniform Material {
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
    // Two rows for each slot; the first's `w` is which of the material's sets of coordinates it reads.
    vec4 uv_rows[SLOT_COUNT * 2];
} material;
