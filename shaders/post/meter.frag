#version 450
// Takes the meter's spots from the picture: the luminance, the albedo, and whether a surface is there.
#include "../include/math.glsl"

layout(set = 0, binding = 0) uniform sampler2D light;
layout(set = 0, binding = 1) uniform sampler2D depth;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_spot;

void main() {
    ivec2 size = textureSize(light, 0), pixel = min(ivec2(uv * vec2(size)), size - 1);
    vec4 color = texelFetch(light, pixel, 0);
    float albedo = color.a * step(0.75 * LEAST_ALBEDO_MARK, color.a);
    out_spot = vec4(luminance(color.rgb), albedo, float(texelFetch(depth, pixel, 0).r > 0.0), 0.0);
}
