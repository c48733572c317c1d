// One point of a surface, as the lights see it.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL

#include "../include/frame.glsl"

struct Surface {
    vec3 position;
    vec3 to_eye;
    // Before and after normal mapping.
    vec3 smooth_normal;
    vec3 normal;
    vec3 base_color;
    float metallic;
    float roughness;
    float occlusion;
    // The dielectric's reflectance at normal and at grazing incidence.
    vec3 f0;
    float f90;
    float transmission;

    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    vec3 anisotropy_tangent;
    // The thin film's weight, and its reflectance toward the eye over the dielectric and over the metal.
    float iridescence;
    vec3 film_dielectric;
    vec3 film_metal;

    // The light from behind the surface that reaches the eye, and the part of a light that the volume lets by.
    vec3 behind;
    vec3 transmittance;
    float transmission_roughness;

    // In pixels: how far it may lie under the same surface in a shadow map, which has another level of detail.
    float stray;
};

#ifndef TRACED
vec3 toward_viewer(vec3 position) { return toward_eye(position); }
#endif

// A rough dielectric with no layers.
Surface plain_surface(vec3 position, vec3 normal, vec3 color) {
    return Surface(position, toward_viewer(position), normal, normal, color, 0.0, 1.0, 1.0, vec3(0.04), 1.0, 0.0,
        0.0, 0.0, normal, vec3(0), 0.0, 0.0, vec3(0), 0.0, vec3(0), vec3(0), vec3(0), vec3(1), 0.0, 0.0);
}

#endif
