#version 450
// Plates are a surface where they hide at least half of what is behind.
#include "plate.glsl"

layout(set = 0, binding = 0) uniform sampler2D depths;

void main() {
    vec2 sums = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).xy;
    if (sums.y < 0.5) discard;
    gl_FragDepth = mean_depth(sums);
}
