#version 450
// Packs the mean of the earlier samples with this sample's depth, for rays that cross the picture.

layout(set = 0, binding = 0) uniform sampler2D mean;
layout(set = 0, binding = 1) uniform sampler2D depth_buffer;

layout(location = 0) out vec4 out_history;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    out_history = vec4(texelFetch(mean, pixel, 0).rgb, texelFetch(depth_buffer, pixel, 0).r);
}
