#version 450
#include "histogram.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main() {
    if (any(greaterThanEqual(vec2(gl_GlobalInvocationID.xy), pass.size))) return;
    float stops = log2(max(luminance(texelFetch(radiance, ivec2(gl_GlobalInvocationID.xy), 0).rgb), 1e-20));
    int bin = clamp(int((stops / params.stops + 0.75) * float(BINS)), 0, BINS - 1);
    atomicMax(counts.most, atomicAdd(counts.bins[bin], 1u) + 1u);
}
