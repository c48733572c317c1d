#version 450
// Writes the draw of each cluster that was chosen.
layout(local_size_x = 64) in;
#include "work.glsl"

void main() {
    uint lane = gl_LocalInvocationIndex;
    for (uint number = gl_WorkGroupID.x; number < totals.tasks; number += gl_NumWorkGroups.x) {
        Task task = tasks[number];
        uint choice = choices[number * LANES + lane];
        uvec2 indices = choice != 0u ? TEXEL(meshes, choice + 2u).zw : uvec2(0), total;
        uint place = sums[number].x + sum_before(uvec2(choice != 0u, indices.y / 3u), total).x;
        uint first = buckets[task.bucket].first_draw + results[task.bucket].whole_draws;
        if (choice != 0u) draws[first + place] = Draw(indices.y, 1u, indices.x, 0, task.entry);
        if (lane == 0u && total.y > 0u) count_triangles(total.y);
    }
}
