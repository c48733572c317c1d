#version 450
// For one bucket: turns each workgroup's counts into the sum of those before it.
layout(local_size_x = 128) in;
#include "work.glsl"

layout(constant_id = 0) const uint OVER_TASKS = 0u;

void main() {
    uint number = group_number(), lane = gl_LocalInvocationIndex;
    if (number >= view.buckets) return;
    Bucket bucket = buckets[number];
    uint first = OVER_TASKS != 0u ? results[number].first_task : bucket.first_page;
    uint count = OVER_TASKS != 0u ? results[number].tasks : bucket.pages;
    uint each = (count + gl_WorkGroupSize.x - 1u) / gl_WorkGroupSize.x;
    uint start = first + min(lane * each, count), end = first + min(lane * each + each, count);
    uvec2 own = uvec2(0), total;
    for (uint i = start; i < end; i++) own += sums[i];
    uvec2 before = sum_before(own, total);
    for (uint i = start; i < end; i++) {
        uvec2 here = sums[i];
        sums[i] = before;
        before += here;
    }
    if (lane != 0u) return;
    if (OVER_TASKS != 0u) {
        results[number].draws += total.x;
        return;
    }
    uint task_count = min(total.y, bucket.most_tasks), first_task = atomicAdd(totals.tasks, task_count);
    results[number] = Result(total.x, total.x, first_task, task_count);
}
