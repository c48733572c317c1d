// What the tracer is told besides the frame's uniforms; mirrors `passes/tracer.rs`.

#ifdef PROBING
// Indirect light hardly shows what these leave out: tangents, layers, volumes, shuffling, and all maps but three.
#define IS_PROBING true
#define TRACED_FEATURES ~(1u << 1 | 3u << 12 | 15u << 15 | 1u << 26)
#define TRACED_SLOTS 0x13u
#else
#define IS_PROBING false
#define TRACED_FEATURES ~0u
#define TRACED_SLOTS ~0u
#endif

#include "../include/features.glsl"
#include "../include/frame.glsl"
#include "../surface/tables.glsl"

layout(constant_id = 5) const uint TRACING = 0u;
#define HAS_EMITTERS HAS(TRACING, 0)
#define HAS_DRAWABLES HAS(TRACING, 1)
#define HAS_KIND(kind) HAS(TRACING, (8u + (kind < 16u ? kind : 16u)))

layout(local_size_x_id = 6) in;

const uint NONE = ~0u;
const float FAR = 1e30;

struct Distant {
    vec3 toward;
    // As a chord of the unit sphere.
    float radius;
    vec3 illuminance;
    uint casts_shadows;
    // Of choosing this one, and this or any before it.
    float chance;
    float chance_so_far;
    uint is_outside_air;
};

struct Trace {
    uvec4 eye_cell;
    vec3 eye_offset;
    // These three are addresses in `rays`, or NONE.
    uint root;
    // Where the tree of lamps has its origin.
    vec3 lamps_origin;
    uint lamps;
    // As long as the lens's radius.
    vec3 lens_right;
    uint sky;
    vec3 lens_up;
    float focus_distance;

    // Of the images written, and the pixels from one of their texels to the next.
    uvec2 size;
    uint stride;
    // The standard deviation of the pixel filter.
    float filter_width;
    // The texels to trace, numbered block by block, and how many of them each work group takes.
    uint first_item;
    uint end_item;
    uint items_per_group;
    // Marks the texels that this sample has finished.
    float stamp;
    uint sample_index;
    uint sample_bits;
    uint seed;
    // Of the levels of textures that are read.
    float longest_side;

    vec3 to_disc;
    float disc_radius;
    vec3 disc_radiance;
    // The most that an indirect path may add.
    float brightest_path;
    vec3 cloud_lit;
    // Of a surface that is reached by way of a rough one.
    float least_roughness;
    vec3 cloud_shaded;
    // How much this sample counts in the means.
    float weight;
    vec3 fog_color;
    float fog_sun_scattering;
    uint has_ground;
    uint sun_count;
    uint is_transparent;
} trace;

// `trace` is a copy of this. Lavapipe 22 compiles a shader anew for each value of a uniform that it branches on, and
// reads storage a lane at a time within a loop.
layout(set = 0, binding = 4) readonly buffer Given {
    Trace given;
    Distant suns[];
};

// The trees, triangles and parts of `rays/`.
layout(set = 0, binding = 8) uniform usamplerBuffer rays;
