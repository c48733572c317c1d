#version 450
// Paints each pixel in the colour of its band of exposure.
#include "../include/math.glsl"

layout(set = 0, binding = 0) uniform sampler2D light;

// From the darkest: an sRGB colour, and the least luminance that has it.
layout(push_constant) uniform Bands { vec4 bands[8]; };

layout(location = 0) out vec4 out_color;

void main() {
    float level = luminance(texelFetch(light, ivec2(gl_FragCoord.xy), 0).rgb);
    vec3 color = bands[0].rgb;
    for (int i = 1; i < bands.length(); i++) color = choose(level >= bands[i].w, bands[i].rgb, color);
    out_color = vec4(color, 1.0);
}
