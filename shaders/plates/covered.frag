#version 450
// A depth that lets nothing be drawn but in front of where plates are a surface.
#include "plate.glsl"

layout(set = 0, binding = 0) uniform sampler2D depths;

void main() {
    vec2 sums = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).xy;
    gl_FragDepth = sums.y < 0.5 ? 1.0 : mean_depth(sums);
}
