#version 450
// Halves a picture with five bilinear taps.

layout(set = 0, binding = 0) uniform sampler2D source;

// Keeps the sun, a hundred thousand times brighter than white, from flooding the picture.
const float BRIGHTEST = 400.0;

layout(location = 0) out vec4 out_color;

vec3 tap(vec2 texels) {
    return min(textureLod(source, (gl_FragCoord.xy * 2.0 + texels) / vec2(textureSize(source, 0)), 0.0).rgb, BRIGHTEST);
}

void main() {
    vec3 corners = tap(vec2(-1, -1)) + tap(vec2(1, -1)) + tap(vec2(-1, 1)) + tap(vec2(1, 1));
    out_color = vec4(tap(vec2(0)) * 0.2 + corners * 0.2, 1.0);
}
