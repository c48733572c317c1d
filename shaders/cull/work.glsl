// What the culling kernels share; `draws/computed.rs` runs them, and `resident/pages.rs` explains the pages.
//
// A workgroup judges a page of entries. `sum` then finds where each page's draws start in its bucket, and they are
// written there. An entry that wants clusters becomes tasks instead, which go through the same three steps.
#extension GL_EXT_samplerless_texture_functions : require
#define TABLES_SET 1
#include "../surface/tables.glsl"

const uint LANES = 64u;
const uint NONE = ~0u;
// Marks a choice whose level is cut into clusters.
const uint CUT = 1u << 31;
const uint MOST_GROUPS = 65535u;

// Storage, since lavapipe 22 may compile a shader anew for each value of a uniform that it branches on.
layout(binding = 0) readonly buffer View {
    // From positions relative to the eye to (x, y, depth, 1) times w, with x and y in pixels.
    mat4 to_pixels;
    // The same for the picture that the pyramid was made of.
    mat4 to_pyramid;
    uvec4 cell;
    vec3 offset;
    // Pixels for a metre, at w = 1.
    float focal;
    vec3 forward;
    // Drops whatever spans fewer pixels.
    float least_size;
    // Only what touches this box takes part.
    vec3 region_centre;
    // Pixels by which a level, or a cluster, may stray.
    float level_error;
    vec3 region_half_size;
    float cluster_error;
    // Metres along `forward` between which things are drawn.
    vec2 range;
    vec2 size;
    uint pages;
    bool perspective;
    bool tests_frustum;
    bool tests_size;
    bool tests_pyramid;
    bool chooses_detail;
    bool tests_selection;
    uint buckets;
} view;

struct Bucket {
    uint first_page;
    uint pages;
    uint first_draw;
    uint most_tasks;
    bool is_deformed;
    // Points and lines cover pixels outside their bounds.
    bool is_flat;
};

// Up to `LANES` clusters of one entry.
struct Task {
    uint entry;
    uint first_cluster;
    uint clusters;
    uint bucket;
};

struct Result {
    uint draws;
    // Those of whole levels come first.
    uint whole_draws;
    uint first_task;
    uint tasks;
};

struct Draw {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};

// A bit for each slot.
layout(binding = 1) readonly buffer Selected { uint selected[]; };
layout(binding = 2) readonly buffer Entries { Entry entries[]; };
// Each page in use, and its bucket.
layout(binding = 3) readonly buffer Pages { uvec2 pages[]; };
layout(binding = 4) readonly buffer Buckets { Bucket buckets[]; };
// For each lane: the address of the level or the cluster to draw, plus one; or zero.
layout(binding = 5) buffer Choices { uint choices[]; };
// For each workgroup: its draws and tasks, and after `sum` those before it in its bucket.
layout(binding = 6) buffer Sums { uvec2 sums[]; };
layout(binding = 7) buffer Tasks { Task tasks[]; };
layout(binding = 8) buffer Totals {
    // By verdict.
    uint entries[4];
    uint triangles_low;
    uint triangles_high;
    uint tasks;
} totals;
layout(binding = 9) buffer Results { Result results[]; };
layout(binding = 10) writeonly buffer Draws { Draw draws[]; };
// The dispatch for the tasks.
layout(binding = 11) buffer Groups { uint groups[3]; };
layout(binding = 12) uniform texture2D pyramid;

shared uvec2 running[gl_WorkGroupSize.x];

// The sum of `own` over the lanes before this one, and over all of them. Every lane must call it.
uvec2 sum_before(uvec2 own, out uvec2 total) {
    uint lane = gl_LocalInvocationIndex;
    uvec2 sum = own;
    for (uint reach = 1u; reach < gl_WorkGroupSize.x; reach *= 2u) {
        running[lane] = sum;
        barrier();
        if (lane >= reach) sum += running[lane - reach];
        barrier();
    }
    running[lane] = sum;
    barrier();
    total = running[gl_WorkGroupSize.x - 1u];
    barrier();
    return sum - own;
}

// Which page or bucket this workgroup has; it may be past the last.
uint group_number() {
    return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

uint tasks_for(uint clusters) {
    return (clusters + LANES - 1u) / LANES;
}

void count_triangles(uint triangles) {
    if (atomicAdd(totals.triangles_low, triangles) > ~triangles) atomicAdd(totals.triangles_high, 1u);
}
