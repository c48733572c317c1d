// Owen-scrambled Sobol points, a pair of dimensions at a time, after Burley, "Practical Hash-based Owen Scrambling"
// (2020). Neighbouring pixels take neighbouring runs of one sequence, as in Ahmed and Wonka, "Screen-Space
// Blue-Noise Diffusion of Monte Carlo Sampling Error" (2020), so that their errors cancel when they are filtered.

uint reversed_index, sequence_seed;

uint mix_bits(uint x) {
    x = (x ^ x >> 16) * 0x21f0aaadu;
    x = (x ^ x >> 15) * 0x735a2d97u;
    return x ^ x >> 15;
}

// The bits of two bytes, in turn.
uint interleaved(uvec2 pair) {
    pair = (pair | pair << 4) & 0x0f0fu;
    pair = (pair | pair << 2) & 0x3333u;
    pair = (pair | pair << 1) & 0x5555u;
    return pair.x | pair.y << 1;
}

void start_sequence(uvec2 pixel, uint stream) {
    reversed_index = bitfieldReverse(interleaved(pixel & 63u) << trace.sample_bits | trace.sample_index);
    sequence_seed = mix_bits(mix_bits(pixel.x >> 6 | pixel.y >> 6 << 16) + trace.seed * 2u + stream);
}

// Flips each bit by a hash of those below it.
uint scrambled(uint x, uint seed) {
    x += seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ x * 0x8d22f6e6u;
}

vec2 random_pair(uint dimension) {
    uint seed = mix_bits(sequence_seed + dimension * 0x9e3779b9u);
    uint x = bitfieldReverse(scrambled(reversed_index, seed));
    // The second dimension's matrix is Pascal's triangle.
    uint y = x ^ (x >> 1 & 0x55555555u);
    y ^= y >> 2 & 0x33333333u;
    y ^= y >> 4 & 0x0f0f0f0fu;
    y ^= y >> 8 & 0x00ff00ffu;
    y ^= y >> 16;
    uvec2 bits = bitfieldReverse(uvec2(scrambled(x, seed * 0x85ebca6bu), scrambled(y, seed * 0xc2b2ae35u)));
    return vec2(ivec2(bits >> 8)) * exp2(-24.0);
}

// Chooses the first of two ways with `chance`, and stretches `random` to serve again.
bool takes_first(inout float random, float chance) {
    bool is_first = random < chance;
    random = min(is_first ? random / chance : (random - chance) / (1.0 - chance), 0.99999994);
    return is_first;
}

vec2 around(float turn) { return vec2(cos(2.0 * PI * turn), sin(2.0 * PI * turn)); }

// About +Z, with a density of the cosine over pi.
vec3 cosine_direction(vec2 random) { return vec3(sqrt(random.x) * around(random.y), sqrt(1.0 - random.x)); }

// Evenly within `chord` of the unit vector `axis`, which is a solid angle of pi times its square.
vec3 cone_direction(vec3 axis, float chord, vec2 random) {
    float squared = chord * chord * random.x;
    return frame_around(axis) * vec3(sqrt(squared * (1.0 - 0.25 * squared)) * around(random.y), 1.0 - 0.5 * squared);
}

// Veach's power heuristic: the share of a path that goes to the way of finding it whose density is `own`.
float share_of(float own, float other) {
    return own > 0.0 ? 1.0 / (1.0 + square(min(other / own, 1e15))) : 0.0;
}
