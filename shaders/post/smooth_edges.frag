#version 450
// Cheap anti-aliasing of a finished picture: blurs along each edge, never across it.
#include "../include/math.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

vec3 tap(vec2 pixels) {
    return textureLod(picture, uv + pixels / vec2(textureSize(picture, 0)), 0.0).rgb;
}

void main() {
    vec3 centre = tap(vec2(0.0));
    vec4 corners = vec4(luminance(tap(vec2(-0.5, -0.5))), luminance(tap(vec2(0.5, -0.5))),
        luminance(tap(vec2(-0.5, 0.5))), luminance(tap(vec2(0.5, 0.5))));
    float own = luminance(centre);
    float least = min(own, min(min(corners.x, corners.y), min(corners.z, corners.w)));
    float most = max(own, max(max3(corners.xyz), corners.w));
    out_color = vec4(centre, 1.0);
    if (most - least < max(0.04, 0.1 * most)) return;
    // Alpha is zero within a plate, which has no jagged edges and would only be blurred.
    vec2 corner = 0.5 / vec2(textureSize(picture, 0));
    if (textureLod(picture, uv - corner, 0.0).a + textureLod(picture, uv + corner, 0.0).a == 0.0) return;

    vec2 along = vec2(dot(corners, vec4(-1, -1, 1, 1)), dot(corners, vec4(1, -1, 1, -1)));
    // The nearer an edge is to an axis, the longer its steps, and the farther the blur must reach.
    along = clamp(along / (min(abs(along.x), abs(along.y)) + 0.02), -6.0, 6.0);
    vec3 near = 0.5 * (tap(along / 6.0) + tap(-along / 6.0));
    vec3 far = 0.5 * near + 0.25 * (tap(along * 0.5) + tap(-along * 0.5));
    out_color.rgb = luminance(far) < least || luminance(far) > most ? near : far;
}
