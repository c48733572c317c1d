// What the denoiser's kernels write. `noise` holds the variance of the two lobes' luminance, then that luminance.
#include "../include/math.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0, rgba32f) writeonly uniform image2D out_diffuse;
layout(set = 0, binding = 1, rgba32f) writeonly uniform image2D out_other;
layout(set = 0, binding = 2, rgba32f) writeonly uniform image2D out_noise;

#define READ(image, texel) texelFetch(image, texel, 0)
