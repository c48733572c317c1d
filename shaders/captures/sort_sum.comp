#version 450
// For one digit, turns each tile's count into that of the tiles before it. The digits' totals follow the counts.
#include "sort.glsl"

layout(set = 0, binding = 0) buffer Counts { uint counts[]; };

void main() {
    uint thread = gl_LocalInvocationID.x, each = (tiles + 255u) / 256u, row = gl_WorkGroupID.x * tiles;
    uint first = row + min(thread * each, tiles), end = row + min(thread * each + each, tiles), own = 0u;
    for (uint at = first; at < end; at++) own += counts[at];
    uint sum = sum_before(own);
    for (uint at = first; at < end; at++) {
        uint here = counts[at];
        counts[at] = sum;
        sum += here;
    }
    if (thread == 255u) counts[256u * tiles + gl_WorkGroupID.x] = sum;
}
