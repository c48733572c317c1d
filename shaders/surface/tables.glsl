// The resident scene, which culling and drawing both read; `resident/` writes it. Tables are texels, because a
// device binds many more of them than bytes of storage, and a software driver reads them faster.
#ifndef TABLES_GLSL
#define TABLES_GLSL

#ifndef TABLES_SET
#define TABLES_SET 2
#endif

// An `Instance` for each slot.
layout(set = TABLES_SET, binding = 0) uniform usamplerBuffer instances;
// For each deformed instance: the centre and half size of its bounds, with its counts of joints and of morph
// targets in use; three rows for each joint, and an identity for any that the skin lacks; then (target, weight).
layout(set = TABLES_SET, binding = 1) uniform usamplerBuffer poses;
// Vertices as `layout.rs` packs them, and morph targets.
layout(set = TABLES_SET, binding = 2) uniform usamplerBuffer vertices;
// Parts, geometries, levels of detail and clusters.
layout(set = TABLES_SET, binding = 3) uniform usamplerBuffer meshes;
layout(set = TABLES_SET, binding = 4) uniform usamplerBuffer materials;
// As they were before the scene last moved.
layout(set = TABLES_SET, binding = 5) uniform usamplerBuffer earlier_instances;
layout(set = TABLES_SET, binding = 6) uniform usamplerBuffer earlier_poses;

#define TEXEL(table, address) texelFetch(table, int(address))
#define FLOATS(table, address) uintBitsToFloat(TEXEL(table, address))

// One part of one instance.
struct Entry {
    uint slot;
    uint part;
    uint material;
    // The address of its pose; or where each vertex has an entry, of that vertex.
    uint own;
};

// An instance is stored as a 64 m cell and an offset in it. The eye's cell is subtracted as integers, so precision
// is the same everywhere and a moving eye uploads nothing.
struct Instance {
    // The transform's rows, with the offset from the cell's centre in `w`.
    vec4 rows[3];
    // The low 32 bits of each axis, and in `w` the next 10 bits of each.
    uvec4 cell;
};

#define INSTANCE(table, slot) Instance( \
    vec4[](FLOATS(table, slot * 4u), FLOATS(table, slot * 4u + 1u), FLOATS(table, slot * 4u + 2u)), \
    TEXEL(table, slot * 4u + 3u))

mat3 linear_of(Instance instance) {
    return transpose(mat3(instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz));
}

// Where a point is from an eye at `cell` and `offset`.
vec3 offset_from(uvec4 own_cell, vec3 own_offset, uvec4 cell, vec3 offset) {
    const float CELL_SIZE = 64.0;
    const uvec3 SHIFTS = uvec3(0, 10, 20);
    uvec3 borrow;
    uvec3 low = usubBorrow(own_cell.xyz, cell.xyz, borrow);
    // `low` is read as signed, so that small negative differences stay exact; its sign carries upward.
    uvec3 high = (uvec3(own_cell.w) >> SHIFTS) - (uvec3(cell.w) >> SHIFTS) - borrow + (low >> 31u);
    vec3 cells = vec3(ivec3(high << 22u) >> 22) * exp2(32.0) + vec3(ivec3(low));
    // `precise` keeps the order of these sums, in which the large terms cancel first.
    precise vec3 origin = cells * CELL_SIZE + (own_offset - offset);
    return origin;
}

vec3 origin_from(Instance instance, uvec4 cell, vec3 offset) {
    return offset_from(instance.cell, vec3(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w), cell, offset);
}

// A geometry as one material reads it. Places count from a vertex's first texel.
struct Part {
    // A byte for each set of coordinates that the material reads, in halves of a texel.
    uvec2 uv_places;
    uint color_place;
    uint joints_place;
    // Of four joints each.
    uint rounds;
    uint geometry;
};

Part part_at(uint address) {
    uvec4 words = TEXEL(meshes, address);
    return Part(words.xy, words.z & 255u, words.z >> 8 & 255u, words.z >> 16, words.w);
}

struct Geometry {
    vec3 centre;
    vec3 half_size;
    // Each level is its first index, its count of indices, its error, and whether it is cut into clusters.
    uint levels;
    uint level_count;
    uint first_vertex;
    uint stride;
    // For each vertex and target: the offset of the position, then those of normal and tangent as half floats.
    uint morphs;
    uint target_count;
    uint clusters;
    uint cluster_count;
};

Geometry geometry_at(uint address) {
    uvec4 a = TEXEL(meshes, address), b = TEXEL(meshes, address + 1u);
    uvec4 c = TEXEL(meshes, address + 2u), d = TEXEL(meshes, address + 3u);
    return Geometry(uintBitsToFloat(a.xyz), uintBitsToFloat(b.xyz), a.w, b.w, c.x, c.y, c.z, c.w, d.x, d.y);
}

#endif
