// Finds what a ray meets in the two levels of four-wide trees that `rays/node.rs` lays out. Every kind of record
// starts with three texels, so one loop serves them all and no lane waits for another's kind.

const uint TWO_TRIANGLES = 2u, NODE = 3u, TOP_NODE = 4u, PLACEMENT = 5u;
const uint SEEN_THROUGH_BIT = 1u << 31;

// Hits are ordered by `t`, then `id`, then `order`, so that no picture depends on the shape of a tree.
struct Hit {
    float t;
    uint id;
    uint order;
    uint triangle;
    uint placement;
    // Of the second and third corners.
    vec2 weights;
    bool is_seen_through;
};

Hit nothing_at(float t) { return Hit(t, 0u, 0u, NONE, 0u, vec2(0.0), false); }

bool is_before(Hit a, Hit b) {
    return a.t < b.t || a.t == b.t && (a.id < b.id || a.id == b.id && a.order < b.order);
}

// Which of its body's parts a triangle belongs to, from the last words of its corners.
uint part_of(uvec3 words) { return words.x >> 26 | words.y >> 26 << 6 | (words.z >> 26 & 31u) << 12; }

// An entry is the address of a node's children, and a byte for each that is left, nearest first.
const uint STACK_DEPTH = 32u;
shared uvec2 stack[STACK_DEPTH * gl_WorkGroupSize.x];

vec3 reciprocal(vec3 direction) {
    vec3 least = vec3(max3(abs(direction)) * 1e-12);
    return 1.0 / mix(direction, least, lessThan(abs(direction), least));
}

vec4 bytes_of(uint word) { return vec4(ivec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 255u)); }

// The children of a node that the ray enters between two distances, nearest first.
uint children_met(vec3 corner, uvec4 a, uvec4 b, uvec4 c, vec3 origin, vec3 inverse, float from, float to) {
    vec3 steps = uintBitsToFloat((uvec3(a.w) >> uvec3(0, 8, 16) & 255u) << 23) * inverse;
    vec3 start = (corner - origin) * inverse, slack = (abs(corner) + abs(origin)) * abs(inverse) * 4e-7;
    uvec3 low = b.xyz, high = uvec3(b.w, c.xy);
    bvec3 is_backward = lessThan(inverse, vec3(0.0));
    uvec3 first = mix(low, high, is_backward), last = mix(high, low, is_backward);
    vec3 early = start - slack, late = start + slack;
    vec4 enters = max(max(bytes_of(first.x) * steps.x + early.x, bytes_of(first.y) * steps.y + early.y),
        max(bytes_of(first.z) * steps.z + early.z, from));
    vec4 leaves = min(min(bytes_of(last.x) * steps.x + late.x, bytes_of(last.y) * steps.y + late.y),
        min(bytes_of(last.z) * steps.z + late.z, to));
    uvec4 codes = uvec4(c.w) >> uvec4(0, 8, 16, 24) & 255u;
    uvec4 keys = mix(uvec4(~255u), floatBitsToUint(enters) & 0x7fffff00u | codes, lessThanEqual(enters, leaves));
    keys = mix(keys, uvec4(~255u), equal(codes, uvec4(0u)));
    keys = uvec4(min(keys.xy, keys.zw), max(keys.xy, keys.zw));
    keys = uvec4(min(keys.xz, keys.yw), max(keys.xz, keys.yw));
    keys = uvec4(keys.x, min(keys.y, keys.z), max(keys.y, keys.z), keys.w) & 255u;
    return keys.x | keys.y << 8 | keys.z << 16 | keys.w << 24;
}

// Two unit vectors across a direction, after Duff and others, "Building an Orthonormal Basis, Revisited" (2017).
mat2x3 across(vec3 direction) {
    vec3 n = normalize(direction / max3(abs(direction)));
    float side = n.z < 0.0 ? -1.0 : 1.0, a = -1.0 / (side + n.z), b = n.x * n.y * a;
    return mat2x3(1.0 + side * n.x * n.x * a, side * b, -side * n.x, b, side + n.y * n.y * a, -n.y);
}

vec2 flattened(vec3 point, mat2x3 axes) {
    precise vec2 flat_point = vec2(axes[0].x, axes[1].x) * point.x + vec2(axes[0].y, axes[1].y) * point.y
        + vec2(axes[0].z, axes[1].z) * point.z;
    return flat_point;
}

// Decals lie in the plane of what they cover, so whatever is seen through counts as this much nearer.
const float DECAL_BIAS = 0.99999;

// The first hit after `passed` and before `reach`. With `any_solid`, whichever solid one is found first.
Hit first_hit(vec3 ray_origin, vec3 ray_direction, Hit passed, float reach, bool any_solid) {
    Hit hit = nothing_at(reach);
    vec3 top_inverse = reciprocal(ray_direction);
    // The ray in the space of the tree that is being walked.
    vec3 origin = ray_origin, direction = ray_direction, inverse = top_inverse;
    mat2x3 axes = mat2x3(0.0);
    uint placement = 0u, id = 0u, depth = 0u;
    uint children = trace.root, left = children == NONE ? 0u : TOP_NODE;
    while (left != 0u) {
        uint code = left & 255u, kind = code & 7u, address = children + (code >> 3);
        left >>= 8;
        uvec4 a = TEXEL(rays, address), b = TEXEL(rays, address + 1u), c = TEXEL(rays, address + 2u);
        if (kind <= TWO_TRIANGLES) {
            if (kind == TWO_TRIANGLES) left = left << 8 | code + (3u << 3) - 1u;
            // Watertight, after Woop, Benthin and Wald (2013): neighbours work out their shared edge alike.
            vec3 p = uintBitsToFloat(a.xyz), q = uintBitsToFloat(b.xyz), r = uintBitsToFloat(c.xyz);
            vec2 u = flattened(p - origin, axes), v = flattened(q - origin, axes), w = flattened(r - origin, axes);
            precise vec3 edges = vec3(v.x, w.x, u.x) * vec3(w.y, u.y, v.y) - vec3(v.y, w.y, u.y) * vec3(w.x, u.x, v.x);
            float area = edges.x + edges.y + edges.z;
            vec3 normal = cross(q - p, r - p);
            normal /= max3(abs(normal));
            bool is_seen_through = c.w >= SEEN_THROUGH_BIT;
            float t = dot(normal, p - origin) / dot(normal, direction) * (is_seen_through ? DECAL_BIAS : 1.0);
            bool is_inside = area != 0.0 && (max3(edges) <= 0.0 || max3(-edges) <= 0.0);
            if (is_inside && t <= hit.t) {
                // A tree may hold a triangle twice, so its address will not do. Later parts lie on top.
                uint order = ~part_of(uvec3(a.w, b.w, c.w)) << 15 | (a.w + b.w * 0x85ebca6bu + c.w * 0xc2b2ae35u) * 0x9e3779b1u >> 17;
                Hit met = Hit(t, id, order, address, placement, edges.yz / area, is_seen_through);
                if (is_before(met, hit) && is_before(passed, met)) {
                    hit = met;
                    if (any_solid && !is_seen_through) left = depth = 0u;
                }
            }
        } else {
            vec3 corner = uintBitsToFloat(a.xyz);
            uint next_children = address + c.z, next_left = NODE;
            if (kind >= TOP_NODE) {
                vec4 rows[3] = vec4[](uintBitsToFloat(a), uintBitsToFloat(b), uintBitsToFloat(c));
                vec3 offset = kind == TOP_NODE ? corner : vec3(rows[0].w, rows[1].w, rows[2].w);
                corner = offset_from(TEXEL(rays, address + 3u), offset, trace.eye_cell, trace.eye_offset);
                origin = ray_origin;
                inverse = top_inverse;
                if (kind == PLACEMENT) {
                    mat3 to_object = mat3(rows[0].xyz, rows[1].xyz, rows[2].xyz);
                    origin = (ray_origin - corner) * to_object;
                    direction = ray_direction * to_object;
                    inverse = reciprocal(direction);
                    axes = across(direction);
                    uvec4 names = TEXEL(rays, address + 4u);
                    next_children = names.x;
                    id = names.z;
                    placement = address;
                }
            }
            if (kind != PLACEMENT) {
                next_left = children_met(corner, a, b, c, origin, inverse, passed.t * DECAL_BIAS, hit.t / square(DECAL_BIAS));
            }
            if (next_left != 0u) {
                if (left != 0u && depth < STACK_DEPTH) {
                    stack[depth++ * gl_WorkGroupSize.x + gl_LocalInvocationIndex] = uvec2(children, left);
                }
                children = next_children;
                left = next_left;
            }
        }
        if (left == 0u && depth > 0u) {
            uvec2 entry = stack[--depth * gl_WorkGroupSize.x + gl_LocalInvocationIndex];
            children = entry.x;
            left = entry.y;
        }
    }
    return hit;
}

// How far a ray goes to the ground, which is met from above only.
float to_ground(vec3 origin, vec3 direction) {
    float t = (frame.ground_height - origin.y) / min(direction.y, -1e-20);
    // Pushed back a little, so that floors laid on it win.
    return trace.has_ground != 0u && direction.y < -1e-9 && t > 0.0 ? t * 1.00002 + 4e-6 / -direction.y : FAR;
}
