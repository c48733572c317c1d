#version 450
// Lays the plates over the light. They are blended as a display would show both, which is how captures are trained.
#include "../include/math.glsl"
#include "../post/curves.glsl"
#include "plate.glsl"

layout(set = 0, binding = 0) uniform sampler2D colors;
layout(set = 0, binding = 1) uniform sampler2D depths;
layout(set = 0, binding = 2) uniform sampler2D light;

layout(constant_id = 0) const uint CURVE = 0u;
// For radiance and mattes, which must be linear in the light behind.
layout(constant_id = 1) const uint IS_LINEAR = 0u;

// Light past this shows as about white.
const float BRIGHT = 4.0;

layout(location = 0) out vec4 out_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 color = texelFetch(colors, pixel, 0);
    if (color.a <= 0.0) discard;
    gl_FragDepth = mean_depth(texelFetch(depths, pixel, 0).xy);
    float passing = 1.0 - coverage(color);
    if (IS_LINEAR != 0u) {
        out_color = vec4(from_srgb(color.rgb / color.a), 1.0) * coverage(color);
        return;
    }
    vec3 behind = texelFetch(light, pixel, 0).rgb;
    vec3 shown = from_srgb(saturate(color.rgb + to_srgb(toned(CURVE, behind)) * passing));
    // A lamp still glows through thin haze.
    out_color = vec4(shown + max(behind - BRIGHT, 0.0) * square(square(passing)), 1.0) * claim(color);
}
