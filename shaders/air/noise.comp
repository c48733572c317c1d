#version 450
// Paints the noise of clouds. A texel has the smooth noise and the billows of its slice, then those of the next.
#include "kernel.glsl"

layout(set = 0, binding = 2, rgba32f) writeonly uniform image2D tables;

// Perlin's gradient noise, which repeats after `period` cells.
float smooth_noise(vec3 p, int period) {
    vec3 cell = floor(p), part = p - cell, ease = part * part * part * (part * (part * 6.0 - 15.0) + 10.0);
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        vec3 corner = vec3(i & 1, i >> 1 & 1, i >> 2), weight = mix(1.0 - ease, ease, corner);
        vec3 slope = hash3(((ivec3(cell + corner) + period) & (period - 1)) + period * 31) * 2.0 - 1.0;
        sum += weight.x * weight.y * weight.z * dot(slope, part - corner);
    }
    return sum;
}

// The squared distance to the nearest of points that are strewn one to a cell.
float to_nearest(vec3 p) {
    const int PERIOD = int(NOISE_CELLS);
    float least = 4.0;
    for (int i = 0; i < 27; i++) {
        vec3 cell = floor(p) + vec3(i % 3, i / 3 % 3, i / 9) - 1.0;
        vec3 offset = cell + hash3((ivec3(cell) + PERIOD) & (PERIOD - 1)) - p;
        least = min(least, dot(offset, offset));
    }
    return least;
}

vec2 noises(vec3 texel) {
    vec3 p = texel * (NOISE_CELLS / NOISE_SIDE);
    float octaves = smooth_noise(p, int(NOISE_CELLS)) + 0.45 * smooth_noise(2.0 * p + 0.37, 2 * int(NOISE_CELLS));
    return vec2(octaves / 0.21, (0.3 - to_nearest(p)) / 0.185);
}

void main() {
    ivec2 texel;
    if (!take_texel(texel)) return;
    ivec2 slice = texel / (int(NOISE_SIDE) + 1);
    vec3 at = vec3(texel - slice * (int(NOISE_SIDE) + 1), slice.y * 8 + slice.x);
    imageStore(tables, ivec2(NOISE_CORNER) + texel, vec4(noises(at), noises(at + vec3(0, 0, 1))));
}
