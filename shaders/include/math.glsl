// Small helpers that every shader may use.
#ifndef MATH_GLSL
#define MATH_GLSL

const float PI = 3.14159265359;

#define saturate(x) clamp(x, 0.0, 1.0)

// In place of `?:` on a uniform. Lavapipe 22 may compile a shader that branches or loops on a uniform anew for
// each draw, and never frees it; so choose with this, or with a specialization constant.
vec3 choose(bool condition, vec3 yes, vec3 no) { return mix(no, yes, bvec3(condition)); }

float square(float x) { return x * x; }
float pow5(float x) { return square(x * x) * x; }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

// The alpha of an opaque surface's light, by which the meter tells a dark thing from a dark place. An unlit one has 0.
const float LEAST_ALBEDO_MARK = 0.04;
float albedo_mark(vec3 base_color) { return clamp(luminance(base_color), LEAST_ALBEDO_MARK, 1.0); }

vec3 normalize_or(vec3 v, vec3 fallback) {
    float squared = dot(v, v);
    return squared > 1e-30 ? v * inversesqrt(squared) : fallback;
}

// A frame whose third axis is the unit vector `n`.
mat3 frame_around(vec3 n) {
    vec3 tangent = normalize(cross(abs(n.y) < 0.99 ? vec3(0, 1, 0) : vec3(1, 0, 0), n));
    return mat3(tangent, cross(n, tangent), n);
}

// Point `i` of `count` spread evenly over the unit square.
vec2 hammersley(uint i, uint count) {
    return vec2((float(i) + 0.5) / float(count), float(bitfieldReverse(i)) * exp2(-32.0));
}

// Interleaved gradient noise: neighbouring pixels get very different values in 0..1.
float pixel_noise(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

// Three random numbers in 0..1 for a lattice point. Integer arithmetic, so all drivers agree.
vec3 hash3(ivec3 point) {
    uvec3 v = uvec3(point) * 1664525u + 1013904223u;
    v += v.yzx * v.zxy;
    v ^= v >> 16u;
    v += v.yzx * v.zxy;
    return vec3(v >> 8u) * exp2(-24.0);
}

#endif
