#version 450
// Counts each digit in each tile.
#include "sort.glsl"

layout(set = 0, binding = 0) readonly buffer Keys { uint keys[]; };
layout(set = 0, binding = 1) writeonly buffer Counts { uint counts[]; };

void main() {
    uint thread = gl_LocalInvocationID.x;
    sums[thread] = 0u;
    barrier();
    for (uint nth = 0u; nth < KEYS_A_THREAD; nth++) {
        if (index_in_tile(nth) < count) atomicAdd(sums[digit_of(keys[index_in_tile(nth)])], 1u);
    }
    barrier();
    counts[thread * tiles + gl_WorkGroupID.x] = sums[thread];
}
