#version 450
// Blurs one face of the sky as a surface of some roughness reflects it, seen head on.
#include "../include/brdf.glsl"
#include "radiance.glsl"

layout(set = 0, binding = 0) uniform samplerCube radiance;

layout(constant_id = 0) const uint SAMPLES = 1u;

layout(push_constant) uniform Face { uint index; float roughness; } face;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
    mat3 axes = frame_around(cube_direction(face.index, uv));
    float alpha = max(square(face.roughness), 1e-4);
    float texel_angle = 1.5 / float(textureSize(radiance, 0).x);
    vec4 sum = vec4(0.0);
    for (uint i = 0u; i < SAMPLES; i++) {
        vec3 h = ggx_visible_normal(vec3(0, 0, 1), alpha, hammersley(i, SAMPLES));
        vec3 l = reflect(vec3(0, 0, -1), h);
        // Each sample reads a level as coarse as the gap to the next, so that bright spots do not sparkle.
        float gap = inversesqrt(float(SAMPLES) * ggx_distribution(h.z, alpha) * 0.25);
        sum += vec4(textureLod(radiance, axes * l, log2(gap / texel_angle) + 0.5).rgb, 1.0) * max(l.z, 0.0);
    }
    out_color = sum / sum.a;
}
