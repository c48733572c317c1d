#version 450
// Chooses among the clusters of a task, as `choose_clusters` in `draws/listed.rs` does. A cluster is four texels:
// the spheres of its triangles, its own group and its parent; then the two errors, its first index and their count.
layout(local_size_x = 64) in;
#include "work.glsl"
#include "judge.glsl"

// A group's members and what came of it must agree to the last bit, or a crack opens.
bool shows(Placement place, vec4 sphere, float error) {
    precise vec3 centre = place.linear[0] * sphere.x + place.linear[1] * sphere.y + place.linear[2] * sphere.z + place.origin;
    precise float distance = sqrt(centre.x * centre.x + centre.y * centre.y + centre.z * centre.z) - sphere.w * place.scale;
    precise float allowed = (view.perspective ? max(distance, view.range.x) : 1.0) * (view.cluster_error / (view.focal * place.scale));
    return error > (view.chooses_detail ? allowed : NO_DETAIL);
}

bool is_drawn(uint cluster, Placement place) {
    vec2 errors = FLOATS(meshes, cluster + 3u).xy;
    if (!shows(place, FLOATS(meshes, cluster + 2u), errors.y) || shows(place, FLOATS(meshes, cluster + 1u), errors.x)) return false;
    vec4 bounds = FLOATS(meshes, cluster);
    Box box = placed_box(place, bounds.xyz, vec3(0.0));
    box.half_size += bounds.w * place.scale * 1.00001;
    return judge(box, footprint_of(box, view.to_pixels), false, 0.0) == DRAWN;
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    for (uint number = gl_WorkGroupID.x; number < totals.tasks; number += gl_NumWorkGroups.x) {
        Task task = tasks[number];
        uint cluster = task.first_cluster + lane * 4u;
        bool drawn = lane < task.clusters && is_drawn(cluster, placement_of(entries[task.entry].slot));
        choices[number * LANES + lane] = drawn ? cluster + 1u : 0u;
        uvec2 total;
        sum_before(uvec2(drawn, 0), total);
        if (lane == 0u) sums[number] = total;
    }
}
