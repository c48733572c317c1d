#version 450
// Writes the draw of each entry that was kept, and the tasks of those that want clusters.
layout(local_size_x = 64) in;
#include "work.glsl"

shared uint triangles;

void main() {
    uint page = group_number(), lane = gl_LocalInvocationIndex;
    if (page >= view.pages) return;
    if (lane == 0u) triangles = 0u;
    if (page == 0u && lane < 3u) groups[lane] = lane == 0u ? min(totals.tasks, MOST_GROUPS) : 1u;
    uint entry = pages[page].x * LANES + lane, number = pages[page].y, choice = choices[page * LANES + lane];
    uint first_cluster = 0u, clusters = 0u;
    if ((choice & CUT) != 0u) {
        Geometry geometry = geometry_at(part_at(entries[entry].part).geometry);
        first_cluster = geometry.clusters;
        clusters = geometry.cluster_count;
    }
    uvec2 own = uvec2(choice != 0u, tasks_for(clusters)), total;
    uvec2 before = sums[page] + sum_before(own, total);

    if (choice != 0u) {
        // An entry whose tasks do not fit is drawn at its level, and leaves the room that is left empty.
        uint room = results[number].tasks - min(before.y, results[number].tasks);
        bool is_cut = own.y > 0u && own.y <= room;
        for (uint i = 0u; i < min(own.y, room); i++) {
            uint count = is_cut ? min(clusters - i * LANES, LANES) : 0u;
            tasks[results[number].first_task + before.y + i] = Task(entry, first_cluster + i * LANES * 4u, count, number);
        }
        uvec4 level = TEXEL(meshes, (choice & ~CUT) - 1u);
        draws[buckets[number].first_draw + before.x] = Draw(level.y, is_cut ? 0u : 1u, level.x, 0, entry);
        if (!is_cut && !buckets[number].is_flat) atomicAdd(triangles, level.y / 3u);
    }
    barrier();
    if (lane == 0u && triangles > 0u) count_triangles(triangles);
}
