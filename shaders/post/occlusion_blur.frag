#version 450
// Averages ambient occlusion over a 4x4 block, leaving out pixels of other surfaces.

layout(set = 0, binding = 0) uniform sampler2D noisy;
layout(set = 0, binding = 1) uniform sampler2D depth_buffer;

layout(location = 0) out float out_open;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(noisy, 0) - 1;
    float depth = texelFetch(depth_buffer, pixel, 0).r;
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 at = clamp(pixel + ivec2(i & 3, i >> 2) - 2, ivec2(0), last);
        float gap = abs(texelFetch(depth_buffer, at, 0).r - depth);
        sum += gap <= 0.04 * depth ? vec2(texelFetch(noisy, at, 0).r, 1.0) : vec2(0.0);
    }
    out_open = sum.x / sum.y;
}
