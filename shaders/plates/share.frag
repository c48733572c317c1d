#version 450
// How much of each pixel is the plates'. They leave no alpha in the light, so what is there was drawn over them.
#include "../include/math.glsl"
#include "plate.glsl"

layout(set = 0, binding = 0) uniform sampler2D colors;
layout(set = 0, binding = 1) uniform sampler2D light;

layout(location = 0) out vec4 out_share;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    out_share = vec4(claim(texelFetch(colors, pixel, 0)) * saturate(1.0 - texelFetch(light, pixel, 0).a));
}
