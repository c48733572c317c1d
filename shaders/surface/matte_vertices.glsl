// Lights a matte surface at its vertices. Without shadows, what it takes from sun and sky follows from its
// normal alone, so flat faces are exact, and its pixels have almost nothing left to do.
#define MATTE
#include "../include/features.glsl"
#include "../include/frame.glsl"
#include "material_values.glsl"

// The part of a sky's light that a rough dielectric's surface reflects, whatever its colour.
const float GLOSS = 0.03;

vec3 matte_light(vec3 normal) {
    vec3 sun = vec3(0.0), base = material.base_color.rgb;
    for (uint i = 0u; i < SUN_COUNT; i++) {
        sun += frame.suns[i].illuminance * (max(dot(normal, frame.suns[i].toward), 0.0) / PI);
    }
    // A sun's highlight is spread evenly. The rougher the surface, the less of it gets out.
    float reflectance = 0.04 * material.specular, escapes = 1.75 - 1.5 * material.roughness;
    return sky_diffuse(normal) * mix(base, vec3(1.0), GLOSS * material.specular)
        + sun * mix(base, vec3(escapes), reflectance);
}

#include "vertex.glsl"
