#version 450
// Moves each key, and its first place, to where its digit's run has come to.
#include "sort.glsl"

layout(set = 0, binding = 0) readonly buffer Counts { uint counts[]; };
layout(set = 0, binding = 1) readonly buffer Keys { uint keys[]; };
layout(set = 0, binding = 2) readonly buffer Places { uint places[]; };
layout(set = 0, binding = 3) writeonly buffer MovedKeys { uint moved_keys[]; };
layout(set = 0, binding = 4) writeonly buffer MovedPlaces { uint moved_places[]; };

shared uint next[256];
// For each digit, a bit for each thread whose key in this row has it.
shared uint holders[8][256];

void main() {
    uint thread = gl_LocalInvocationID.x, own_word = thread / 32u, own_bit = 1u << thread % 32u;
    uint reached = sum_before(counts[256u * tiles + thread]) + counts[thread * tiles + gl_WorkGroupID.x];
    for (uint nth = 0u; nth < KEYS_A_THREAD; nth++) {
        uint index = index_in_tile(nth), key = keys[min(index, count - 1u)], digit = digit_of(key);
        next[thread] = reached;
        for (uint word = 0u; word < 8u; word++) holders[word][thread] = 0u;
        barrier();
        if (index < count) atomicOr(holders[own_word][digit], own_bit);
        barrier();
        uint to = next[digit];
        for (uint word = 0u; word < 8u; word++) {
            uint before = word < own_word ? ~0u : word == own_word ? own_bit - 1u : 0u;
            to += bitCount(holders[word][digit] & before);
            reached += bitCount(holders[word][thread]);
        }
        if (index < count) {
            moved_keys[to] = key;
            moved_places[to] = shift == 0u ? index : places[index];
        }
        barrier();
    }
}
