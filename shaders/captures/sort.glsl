// One round of a stable radix sort, by a byte of each key. A workgroup has a tile of keys, and a thread for each digit.

layout(local_size_x = 256) in;

// Mirrors `captures/splats/sort.rs`.
const uint KEYS_A_THREAD = 16u;

layout(push_constant) uniform Round { uint count; uint tiles; uint shift; };

uint digit_of(uint key) { return key >> shift & 255u; }

// The thread's key in the `nth` row of its tile.
uint index_in_tile(uint nth) { return (gl_WorkGroupID.x * KEYS_A_THREAD + nth) * 256u + gl_LocalInvocationID.x; }

shared uint sums[256];

// The sum of what the threads before this one give.
uint sum_before(uint own) {
    uint thread = gl_LocalInvocationID.x, sum = own;
    for (uint span = 1u; span < 256u; span *= 2u) {
        sums[thread] = sum;
        barrier();
        sum += thread >= span ? sums[(thread - span) & 255u] : 0u;
        barrier();
    }
    return sum - own;
}
