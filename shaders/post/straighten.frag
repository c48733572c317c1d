#version 450
// From premultiplied light to that of the part of each pixel that is covered.

layout(set = 0, binding = 0) uniform sampler2D light;
layout(set = 0, binding = 1) uniform sampler2D coverage;

layout(location = 0) out vec4 out_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 straight = texelFetch(light, pixel, 0).rgb / max(texelFetch(coverage, pixel, 0).r, 1.0 / 255.0);
    out_color = vec4(min(straight, 65000.0), 1.0);
}
