#version 450
// Judges each entry of a page, and chooses its level of detail.
layout(local_size_x = 64) in;
#include "work.glsl"
#include "judge.glsl"

bool is_selected(uint slot) {
    return slot / 32u < selected.length() && (selected[slot / 32u] >> slot % 32u & 1u) != 0u;
}

// Returns the verdict, or `NONE` for an entry that takes no part.
uint choose(Entry entry, Bucket bucket, out uint choice, out uint task_count) {
    choice = task_count = 0u;
    if (entry.slot == NONE || (view.tests_selection && !is_selected(entry.slot))) return NONE;
    Geometry geometry = geometry_at(part_at(entry.part).geometry);
    if (bucket.is_deformed) {
        geometry.centre = FLOATS(poses, entry.own).xyz;
        geometry.half_size = FLOATS(poses, entry.own + 1u).xyz;
    }
    Placement place = placement_of(entry.slot);
    Box box = placed_box(place, geometry.centre, geometry.half_size);
    // This also drops a box that is not finite.
    if (!all(lessThan(abs(box.centre - view.region_centre) - box.half_size, view.region_half_size))) return NONE;
    Footprint own = footprint_of(box, view.to_pixels);
    uint verdict = judge(box, own, bucket.is_flat, view.least_size);
    if (verdict != DRAWN) return verdict;

    float distance = own.is_bounded ? own.w : max(length(max(abs(box.centre) - box.half_size, 0.0)), view.range.x);
    float allowed = view.chooses_detail ? view.level_error * distance / (view.focal * place.scale) : NO_DETAIL;
    uint level = geometry.levels;
    while (level + 1u < geometry.levels + geometry.level_count && FLOATS(meshes, level + 1u).z <= allowed) level++;
    bool is_cut = TEXEL(meshes, level).w != 0u;
    choice = level + 1u | (is_cut ? CUT : 0u);
    task_count = is_cut ? tasks_for(geometry.cluster_count) : 0u;
    return DRAWN;
}

shared uint verdicts;
shared uint page_tasks;

void main() {
    uint page = group_number(), lane = gl_LocalInvocationIndex;
    if (page >= view.pages) return;
    if (lane == 0u) verdicts = page_tasks = 0u;
    barrier();
    uint choice, task_count;
    uint verdict = choose(entries[pages[page].x * LANES + lane], buckets[pages[page].y], choice, task_count);
    choices[page * LANES + lane] = choice;
    // A byte counts each verdict.
    if (verdict != NONE) atomicAdd(verdicts, 1u << verdict * 8u);
    if (task_count > 0u) atomicAdd(page_tasks, task_count);
    barrier();
    if (lane == 0u) sums[page] = uvec2(verdicts & 255u, page_tasks);
    uint count = lane < 4u ? verdicts >> lane * 8u & 255u : 0u;
    if (count > 0u) atomicAdd(totals.entries[lane], count);
}
