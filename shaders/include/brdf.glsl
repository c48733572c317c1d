// The microfacet terms of glTF's materials. `alpha` is roughness squared.
#ifndef BRDF_GLSL
#define BRDF_GLSL

#include "math.glsl"

vec3 fresnel(vec3 f0, float f90, float v_h) {
    return mix(f0, vec3(f90), pow5(1.0 - v_h));
}

float ggx_distribution(float n_h, float alpha) {
    float a2 = alpha * alpha;
    return a2 / (PI * square(max(1.0 - n_h * n_h, 0.0) + n_h * n_h * a2));
}

// Height-correlated Smith masking, over 4 n.l n.v.
float ggx_visibility(float n_l, float n_v, float alpha) {
    float a2 = alpha * alpha;
    return 0.5 / max(n_l * sqrt(mix(n_v * n_v, 1.0, a2)) + n_v * sqrt(mix(n_l * n_l, 1.0, a2)), 1e-7);
}

// For vectors given in the frame of the anisotropy.
float ggx_anisotropic_distribution(vec3 h, vec2 alpha) {
    vec3 stretched = vec3(h.xy / alpha, h.z);
    return 1.0 / (PI * alpha.x * alpha.y * square(dot(stretched, stretched)));
}

// Distribution times visibility, likewise.
float ggx_anisotropic(vec3 l, vec3 v, vec3 h, vec2 alpha) {
    vec3 scale = vec3(alpha, 1.0);
    return ggx_anisotropic_distribution(h, alpha) * 0.5 / max(l.z * length(v * scale) + v.z * length(l * scale), 1e-7);
}

// A half vector about +Z, drawn from those that the viewer `v` can see.
vec3 ggx_visible_normal(vec3 v, vec2 alpha, vec2 random) {
    vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
    float z = (1.0 - random.x) * (1.0 + stretched.z) - stretched.z;
    float angle = 2.0 * PI * random.y;
    vec3 h = vec3(sqrt(saturate(1.0 - z * z)) * vec2(cos(angle), sin(angle)), z) + stretched;
    return normalize(vec3(h.xy * alpha, max(h.z, 1e-6)));
}

vec3 ggx_visible_normal(vec3 v, float alpha, vec2 random) { return ggx_visible_normal(v, vec2(alpha), random); }

// The weight of a reflection drawn with `ggx_visible_normal`: the part that is not shadowed.
float ggx_sample_weight(float n_l, float n_v, float alpha) {
    float seen = n_v + sqrt(mix(n_v * n_v, 1.0, alpha * alpha));
    return n_l > 0.0 ? 2.0 * n_l * seen * ggx_visibility(n_l, n_v, alpha) : 0.0;
}

// The "Charlie" sheen distribution with Ashikhmin's visibility.
float sheen_lobe(float n_l, float n_v, float n_h, float alpha) {
    float sharpness = 1.0 / max(alpha, 0.005);
    float distribution = (2.0 + sharpness) * pow(max(1.0 - n_h * n_h, 1e-7), 0.5 * sharpness) / (2.0 * PI);
    return distribution / max(4.0 * (n_l + n_v - n_l * n_v), 1e-4);
}

#endif
