#version 450
// Depth of field: gathers along a spiral each neighbour whose circle of confusion reaches this pixel.
#include "../include/math.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform sampler2D depth_buffer;

layout(constant_id = 0) const uint TAPS = 1u;
layout(constant_id = 1) const uint KEEPS_ALPHA = 0u;

layout(push_constant) uniform Lens {
    // The circle's radius in pixels is x + y * the depth buffer's value: negative in front of the focus.
    vec2 confusion;
    float largest;
    vec2 tile_origin;
} lens;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

float confusion_at(ivec2 pixel) {
    float radius = lens.confusion.x + lens.confusion.y * texelFetch(depth_buffer, pixel, 0).r;
    return clamp(radius, -lens.largest, lens.largest);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(picture, 0) - 1;
    float own = confusion_at(pixel);
    vec4 sum = texelFetch(picture, pixel, 0);
    float turn = 2.0 * PI * pixel_noise(gl_FragCoord.xy + lens.tile_origin);
    for (uint i = 1u; i <= TAPS; i++) {
        // Denser near the centre than an even disc, so that small circles get enough taps.
        float radius = pow(float(i) / float(TAPS), 0.7) * lens.largest;
        float angle = float(i) * 2.3999632 + turn;
        ivec2 at = clamp(ivec2(gl_FragCoord.xy + vec2(cos(angle), sin(angle)) * radius), ivec2(0), last);
        float other = confusion_at(at);
        // What is behind may not spread over something sharper.
        float reach = other > own ? min(abs(other), 2.0 * abs(own)) : abs(other);
        sum += mix(sum / float(i), texelFetch(picture, at, 0), smoothstep(radius - 0.5, radius + 0.5, reach));
    }
    out_color = sum / float(TAPS + 1u);
    if (KEEPS_ALPHA == 0u) out_color.a = 1.0;
}
