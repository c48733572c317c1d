// Hides a picture's repeat by reading each place from somewhere else in it; mirrors `asset/shuffle.rs`.
// Every place reads one part, never a blend of several, so it costs no more texels and loses no contrast.
#ifndef SHUFFLE_GLSL
#define SHUFFLE_GLSL

#include "math.glsl"

// All of this recurs after so many repeats.
const float SHUFFLE_PERIOD = 256.0;

struct Shuffled {
    vec2 uv;
    // -1 along an axis on which the part is mirrored.
    vec2 flips;
    // Multiplies the colour.
    vec3 tone;
};

// For a cell of a lattice that has `cells` to a repeat, a power of two.
vec3 cell_hash(ivec2 cell, float cells) {
    int period = int(cells * SHUFFLE_PERIOD);
    return hash3(ivec3(cell & period - 1, period));
}

// Turns a lattice off the axes and makes it 2.2 times as fine. Whole numbers keep its period.
const mat2 ASKEW = mat2(2, 1, -1, 2);

// Three smooth noises in -1..1.
vec3 cell_noise(vec2 uv, float cells) {
    vec2 at = uv * cells, t = smoothstep(0.0, 1.0, fract(at));
    ivec2 cell = ivec2(floor(at));
    vec3 near = mix(cell_hash(cell, cells), cell_hash(cell + ivec2(1, 0), cells), t.x);
    vec3 far = mix(cell_hash(cell + ivec2(0, 1), cells), cell_hash(cell + 1, cells), t.x);
    return mix(near, far, t.y) * 2.0 - 1.0;
}

// A pixel's steps, with the longer cut down to `slant` of itself: a device that has no anisotropic filter would blur a
// floor by that one in both directions.
mat2 narrowed(mat2 steps, float slant) {
    vec2 lengths = max(vec2(length(steps[0]), length(steps[1])), 1e-20);
    vec2 scales = max(min(lengths.x, lengths.y) / lengths, slant);
    return mat2(steps[0] * scales.x, steps[1] * scales.y);
}

// Mostly lighter or darker, and a little warmer or cooler.
vec3 tone_of(vec2 random) {
    return random.x + random.y * vec3(0.22, 0.0, -0.22);
}

// `how` is (steps, 0, dissolve, 0) for an even picture, and (columns, rows, stagger, whether rows are loose) for one of
// pieces. A pixel covers `width` of a repeat.
Shuffled shuffle(vec2 uv, float width, vec4 how, float variation) {
    vec3 broad = cell_noise(ASKEW * uv, 0.0625), middling = cell_noise(uv * ASKEW, 0.25);
    vec3 fine = cell_noise(uv * ASKEW, 1.0);
    vec3 tone = 0.6 * tone_of(broad.xy) * saturate(2.0 - 0.5 * width)
        + 0.5 * tone_of(middling.xy) * saturate(2.0 - 2.0 * width) + 0.3 * fine.z * saturate(2.0 - 8.0 * width);

    // A patch is a cell of a lattice, with an outline that wanders and frays.
    vec2 fray = 0.07 * cell_noise(ASKEW * uv, 16.0).xy + 0.22 * fine.xy;
    fray += 0.5 * how.z * (cell_hash(ivec2(floor(uv * 1024.0)), 1024.0).xy - 0.5);
    vec2 jump = floor(cell_hash(ivec2(floor(ASKEW * uv * 0.5 + fray)), 0.5).xy * how.x) / how.x;

    // A piece takes the place of any other, either way round.
    vec2 count = max(how.xy, 1.0), at = uv * count;
    float row = mod(floor(at.y), count.y * SHUFFLE_PERIOD);
    at.x -= fract(row * how.z) + how.w * hash3(ivec3(row, 0, -1)).x;
    ivec2 piece = ivec2(mod(floor(at.x), count.x * SHUFFLE_PERIOD), row);
    vec3 choice = hash3(ivec3(piece, -2)), own = hash3(ivec3(piece, -3));
    vec2 source = floor(choice.xy * count), flips = vec2(choice.z < 0.5 ? -1.0 : 1.0, own.z < 0.5 ? -1.0 : 1.0);
    vec2 in_piece = (source + vec2(source.y * how.z, 0.0) + 0.5 + (fract(at) - 0.5) * flips) / count;
    vec3 piece_tone = tone_of(own.xy * 2.0 - 1.0) * saturate(1.5 - width * count.y);

    bool has_pieces = how.y > 0.0;
    return Shuffled(mix(uv + jump, in_piece, bvec2(has_pieces)), mix(vec2(1.0), flips, bvec2(has_pieces)),
        1.0 + variation * choose(has_pieces, 0.7 * (tone + piece_tone), tone));
}

#endif
