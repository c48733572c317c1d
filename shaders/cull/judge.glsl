// Whether a box can change the picture; mirrors `visibility/projector.rs`. It only ever errs toward "drawn".

const uint DRAWN = 0u, OUTSIDE = 1u, TOO_SMALL = 2u, OCCLUDED = 3u;
// An allowed error that only full detail is within.
const float NO_DETAIL = -0.5;
// How far, in pixels, a rasteriser may move an edge.
const float SNAP = 1.0 / 64.0;

// An instance's transform, to positions relative to the eye.
struct Placement {
    mat3 linear;
    vec3 origin;
    // No vector grows by more than this.
    float scale;
};

Placement placement_of(uint slot) {
    Instance instance = INSTANCE(instances, slot);
    mat3 linear = linear_of(instance), squares = transpose(linear) * linear;
    vec3 rows = abs(squares[0]) + abs(squares[1]) + abs(squares[2]);
    return Placement(linear, origin_from(instance, view.cell, view.offset), sqrt(max(rows.x, max(rows.y, rows.z))));
}

struct Box {
    vec3 centre;
    vec3 half_size;
};

// Holds a box of the mesh, and all that rounding can do to it.
Box placed_box(Placement place, vec3 centre, vec3 half_size) {
    mat3 reach = mat3(abs(place.linear[0]), abs(place.linear[1]), abs(place.linear[2]));
    float rounding = 2e-5 + 1e-6 * dot(abs(place.origin) + reach * (abs(centre) + half_size), vec3(1.0));
    return Box(place.linear * centre + place.origin, reach * half_size + rounding);
}

bool is_outside(Box box) {
    mat4 rows = transpose(view.to_pixels);
    // The four sides, a pixel outside the picture.
    mat4 sides = transpose(mat4(rows[0] + rows[3], rows[3] * (view.size.x + 1.0) - rows[0],
        rows[1] + rows[3], rows[3] * (view.size.y + 1.0) - rows[1]));
    vec4 reach = abs(sides[0]) * box.half_size.x + abs(sides[1]) * box.half_size.y + abs(sides[2]) * box.half_size.z;
    float along = dot(view.forward, box.centre), deep = dot(abs(view.forward), box.half_size);
    return any(lessThan(sides * vec4(box.centre, 1.0) + reach, vec4(0.0)))
        || along + deep < view.range.x || along - deep > view.range.y;
}

struct Footprint {
    // In pixels.
    vec2 low;
    vec2 high;
    // At the nearest corner: the depth buffer's value, and w.
    float depth;
    float w;
    // The box does not reach the near plane; if it does, the rest means nothing.
    bool is_bounded;
};

Footprint footprint_of(Box box, mat4 to_pixels) {
    vec4 middle = to_pixels * vec4(box.centre, 1.0);
    vec4 x = to_pixels[0] * box.half_size.x, y = to_pixels[1] * box.half_size.y, z = to_pixels[2] * box.half_size.z;
    vec4 reach = abs(x) + abs(y) + abs(z);
    vec2 low = vec2(3e38), high = vec2(-3e38);
    for (int i = 0; i < 8; i++) {
        vec4 corner = middle + x * float((i & 1) * 2 - 1) + y * float((i & 2) - 1) + z * float((i & 4) / 2 - 1);
        low = min(low, corner.xy / corner.w);
        high = max(high, corner.xy / corner.w);
    }
    float w = middle.w - reach.w, depth = middle.z + reach.z;
    return Footprint(low - SNAP, high + SNAP, depth / w * 1.0001 + (view.perspective ? 0.0 : 1e-6), w, !view.perspective || depth < w);
}

bool is_hidden(Box box) {
    Footprint own = footprint_of(box, view.to_pyramid);
    if (!own.is_bounded || any(lessThan(own.high, vec2(0.0))) || any(greaterThan(own.low, view.size))) return false;
    ivec2 low = ivec2(clamp(own.low, vec2(0.0), view.size - 1.0)), high = ivec2(clamp(own.high, vec2(0.0), view.size - 1.0));
    // The level at which it covers at most five texels a side.
    int level = max(findMSB(max(high.x - low.x, high.y - low.y)) - 2, 0);
    low >>= level + 1;
    high >>= level + 1;
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            if (!(texelFetch(pyramid, ivec2(x, y), level).r > own.depth)) return false;
        }
    }
    return true;
}

uint judge(Box box, Footprint own, bool is_flat, float least_size) {
    if (view.tests_frustum && is_outside(box)) return OUTSIDE;
    if (is_flat || !own.is_bounded) return DRAWN;
    vec2 size = own.high - own.low;
    bool misses_centres = any(equal(floor(own.low + 0.5), floor(own.high + 0.5)));
    if ((view.tests_size && misses_centres) || max(size.x, size.y) < least_size) return TOO_SMALL;
    return view.tests_pyramid && is_hidden(box) ? OCCLUDED : DRAWN;
}
