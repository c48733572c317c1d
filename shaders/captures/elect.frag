#version 450
// Finds the splat that stands for a pixel: the one nearest to the mean depth of all. The mean itself would float
// between two surfaces at an edge, and has no id.
#include "../plates/plate.glsl"
#include "splat.glsl"

layout(location = 2) flat in uint v_id;

layout(set = 1, binding = 0) uniform sampler2D depths;
layout(set = 1, binding = 1) uniform sampler2D surfaces;

layout(location = 0) out uvec2 out_elected;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 sums = texelFetch(depths, pixel, 0).xy;
    float alpha = splat_alpha(), mean = mean_depth(sums);
    if (alpha < FAINTEST || sums.y < 0.5 || gl_FragCoord.z < texelFetch(surfaces, pixel, 0).r) discard;
    float unlikeness = (abs(gl_FragCoord.z / mean - 1.0) + 1e-6 / alpha) / min(alpha * 8.0, 1.0);
    gl_FragDepth = unlikeness / (1.0 + unlikeness);
    out_elected = uvec2(v_id, floatBitsToUint(gl_FragCoord.z));
}
