// Keeps the part of a surface that lies between two depths, for each sample; `passes/see_through.rs` says why.
#define LAYER_GLSL
#extension GL_EXT_samplerless_texture_functions : require
#include "eye.glsl"

#ifdef MULTISAMPLED
#define DEPTHS texture2DMS
// The standard places of four samples, from the pixel's centre.
const vec2 SAMPLES[] = vec2[](vec2(-0.125, -0.375), vec2(0.375, -0.125), vec2(-0.375, 0.125), vec2(0.125, 0.375));
#else
#define DEPTHS texture2D
const vec2 SAMPLES[] = vec2[](vec2(0.0));
#endif

layout(set = 3, binding = 0) uniform DEPTHS near_depth;
layout(set = 3, binding = 1) uniform DEPTHS far_depth;

// Call it before any pixel is discarded, and after every other derivative.
void keep_layer() {
    vec2 depth_slope = vec2(dFdx(gl_FragCoord.z), dFdy(gl_FragCoord.z));
    // Surfaces this close are one layer, so that no driver's rounding can lose one or draw it twice.
    // An orthographic view, whose matrix ends in 1, spreads its depths thinly over its whole range.
    float slack = gl_FragCoord.z * mix(2e-6, 3e-7, eye.clip_from_relative[3][3]) + (abs(depth_slope.x) + abs(depth_slope.y)) / 128.0;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int kept = 0;
    for (int i = 0; i < SAMPLES.length(); i++) {
        float depth = gl_FragCoord.z + dot(depth_slope, SAMPLES[i]) + slack;
        float near = texelFetch(near_depth, pixel, i).r + 2.0 * eye.is_first_layer;
        kept |= int(depth < near) * int(depth >= texelFetch(far_depth, pixel, i).r) << i;
    }
#ifdef MULTISAMPLED
    gl_SampleMask[0] = kept;
#else
    if (kept == 0) discard;
#endif
}
