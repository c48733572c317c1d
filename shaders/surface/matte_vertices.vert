#version 450
// Lights a matte surface at its vertices. Without shadows, what it takes from sun and sky follows from its
// normal alone, so flat faces are exact, and its pixels have almost nothing left to do.
#define MATTE
#include "../include/features.glsl"
#include "../include/frame.glsl"
#include "material_values.glsl"

// The part of the light that a rough dielectric's surface reflects, whatever its colour.
const float GLOSS = 0.03;

vec3 matte_light(vec3 normal) {
    vec3 light = sky_diffuse(normal);
    for (uint i = 0u; i < SUN_COUNT; i++) {
        light += frame.suns[i].illuminance * (max(dot(normal, frame.suns[i].toward), 0.0) / PI);
    }
    return light * mix(material.base_color.rgb, vec3(1.0), GLOSS * material.specular);
}

#include "vertex.glsl"
