#version 450
// Doubles a picture with a tent filter, to be blended over the next sharper level.

layout(set = 0, binding = 0) uniform sampler2D source;

// The share of the wider glow.
const float SPREAD = 0.65;

layout(location = 0) out vec4 out_color;

vec3 tap(vec2 texels) {
    return textureLod(source, (gl_FragCoord.xy * 0.5 + texels * 0.75) / vec2(textureSize(source, 0)), 0.0).rgb;
}

void main() {
    vec3 corners = tap(vec2(-1, -1)) + tap(vec2(1, -1)) + tap(vec2(-1, 1)) + tap(vec2(1, 1));
    out_color = vec4(corners * 0.25, 1.0) * SPREAD;
}
