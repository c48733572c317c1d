#version 450
// Mixes what the probes have traced since the last change into what they held before it. That counts for less with
// each round at rest, and in the end for nothing.
#include "images.glsl"

// The normal times the rounds that the probe holds, and the depth.
layout(set = 0, binding = 3, rgba32f) writeonly uniform image2D out_held;

layout(set = 0, binding = 4) uniform sampler2D stamped;
layout(set = 0, binding = 5) uniform sampler2D guide;
layout(set = 0, binding = 6) uniform sampler2D diffuse;
layout(set = 0, binding = 7) uniform sampler2D other;
layout(set = 0, binding = 8) uniform sampler2D diffuse_sky;
layout(set = 0, binding = 9) uniform sampler2D other_sky;
layout(set = 0, binding = 10) uniform sampler2D earlier_diffuse;
layout(set = 0, binding = 11) uniform sampler2D earlier_other;
layout(set = 0, binding = 12) uniform sampler2D earlier_noise;
layout(set = 0, binding = 13) uniform sampler2D earlier_held;

layout(push_constant) uniform Carry {
    // From a probe's texel, as (x w, y w, depth, 1), to the same for the round before. `w` is the depth in a
    // perspective view, and else 1.
    mat4 earlier_from_now;
    // A texel is x metres wide, and y more for each metre of depth.
    vec2 texel_width;
    float rounds;
    // The most rounds that what came before may count for, and the least weight of what is new.
    float most_held;
    float least_weight;
};

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(guide, 0);
    if (any(greaterThanEqual(texel, size))) return;
    vec4 own = READ(guide, texel);
    float is_perspective = float(texel_width.y > 0.0), width = texel_width.x + texel_width.y * abs(own.w);
    vec3 was = (earlier_from_now * vec4((vec2(texel) + 0.5) * mix(1.0, own.w, is_perspective), own.w, 1.0)).xyz;
    vec2 at = clamp(was.xy / mix(1.0, max(was.z, 1e-20), is_perspective) - 0.5, -2.0, 1e6), corner = floor(at);

    vec4 held_diffuse = vec4(0.0), held_other = vec4(0.0), held_noise = vec4(0.0);
    float held = 0.0, total = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 place = corner + vec2(i & 1, i >> 1), nearness = 1.0 - abs(place - at);
        ivec2 there = clamp(ivec2(place), ivec2(0), size - 1);
        vec4 earlier = READ(earlier_held, there);
        float count = length(earlier.xyz);
        bool is_same = there == ivec2(place) && dot(earlier.xyz, own.xyz) > 0.85 * count && abs(earlier.w - was.z) < 4.0 * width;
        if (!is_same) continue;
        float weight = nearness.x * nearness.y;
        held_diffuse += READ(earlier_diffuse, there) * weight;
        held_other += READ(earlier_other, there) * weight;
        held_noise += READ(earlier_noise, there) * weight;
        held += count * weight;
        total += weight;
    }
    held = total > 0.05 ? min(held / total, most_held) : 0.0;
    total = max(total, 0.05);
    held_noise /= total;
    // With nothing from before the change, the mean since then is all there is.
    float weight = held < rounds - 0.5 ? 1.0 : max(1.0 / (held + 1.0), least_weight);
    // A sharp reflection does not move with its surface.
    vec2 weights = vec2(weight, rounds > 1.0 ? weight : max(weight, 0.5 - 2.0 * READ(other_sky, texel).a));

    vec4 a = READ(diffuse, texel), b = READ(other, texel), a_sky = READ(diffuse_sky, texel), squares = READ(stamped, texel);
    vec2 open = mix(vec2(held_diffuse.a, held_other.a) / total, vec2(a.a, b.a), weights);
    // The sky's samples should average to its mean, and what they are off by is noise in whatever part is open.
    a.rgb -= a_sky.rgb * open.x;
    b.rgb -= READ(other_sky, texel).rgb * open.y;
    vec2 mean = vec2(luminance(a.rgb), luminance(b.rgb)) + vec2(a.a, b.a) * vec2(a_sky.a, squares.r);
    vec2 unsure = held > 0.0 ? mean - held_noise.zw : mean + vec2(a_sky.a, squares.r);
    vec2 variance = rounds > 3.0 ? max(squares.gb - mean * mean, 0.0) / (rounds - 1.0) : unsure * unsure / rounds;

    imageStore(out_diffuse, texel, mix(held_diffuse / total, a, weights.x));
    imageStore(out_other, texel, mix(held_other / total, b, weights.y));
    vec2 kept = 1.0 - weights;
    imageStore(out_noise, texel, vec4(held_noise.xy * kept * kept + variance * weights * weights, mix(held_noise.zw, mean, weights)));
    imageStore(out_held, texel, vec4(own.xyz * (held + 1.0), own.w));
}
