// One point of a triangle, read from the resident tables into what the material's code takes from a rasteriser.
#include "../surface/deform.glsl"
#include "../surface/unpack.glsl"
#include "../surface/material_values.glsl"

vec3 v_position, v_normal;
vec4 v_tangent, v_color;

struct Point {
    // Of the three corners: their addresses, their weights, and the two edges from the first.
    uvec3 vertices;
    vec3 weights;
    mat2x3 edges;
    mat3 linear;
    // In the body's space.
    vec3 local;
    // Of the triangle's front.
    vec3 normal;
    float area;
    // How far from the triangle's plane rounding may have put a ray's start.
    float rounding;
    // How wide the ray is here.
    float width;
    bool is_front;
    // From here to where a smooth surface through the corners would be.
    vec3 bulge;
    Part part;
    // Zero for a mesh. For others, `material` is the address of their own numbers in `rays`.
    uint drawable;
    uint material;
    uint first_texture;
    // The address of a mesh's pose, or a number of a drawable's own.
    uint own;
    mat3x2 first_uvs;
} point;

mat3x2 corner_uvs(int slot);

// `placed` is the address of a record that starts as a placement does, and `names` that record's last texel.
void locate(uint placed, uvec4 names, uint triangle, vec2 weights) {
    Instance inverse = Instance(
        vec4[](FLOATS(rays, placed), FLOATS(rays, placed + 1u), FLOATS(rays, placed + 2u)), TEXEL(rays, placed + 3u));
    vec3 origin = origin_from(inverse, trace.eye_cell, trace.eye_offset);
    // Rows of length about 1 keep the determinant in range, however the body is scaled.
    vec3 sizes = vec3(max3(abs(inverse.rows[0].xyz)), max3(abs(inverse.rows[1].xyz)), max3(abs(inverse.rows[2].xyz)));
    vec3 x = inverse.rows[0].xyz / sizes.x, y = inverse.rows[1].xyz / sizes.y, z = inverse.rows[2].xyz / sizes.z;
    vec3 scales = 1.0 / (sizes * dot(x, cross(y, z)));
    mat3 linear = mat3(cross(y, z) * scales.x, cross(z, x) * scales.y, cross(x, y) * scales.z);

    uvec4 a = TEXEL(rays, triangle), b = TEXEL(rays, triangle + 1u), c = TEXEL(rays, triangle + 2u);
    vec3 p = uintBitsToFloat(a.xyz), q = uintBitsToFloat(b.xyz), r = uintBitsToFloat(c.xyz);
    point.weights = vec3(1.0 - weights.x - weights.y, weights);
    point.local = p + (q - p) * weights.x + (r - p) * weights.y;
    point.linear = linear;
    point.edges = mat2x3(linear * (q - p), linear * (r - p));
    v_position = linear * point.local + origin;
    vec3 normal = cross(point.edges[0], point.edges[1]);
    float longest = max(max3(abs(normal)), 1e-37);
    point.area = 0.5 * longest * length(normal / longest);
    point.normal = normalize_or(normal / longest, vec3(0, 1, 0)) * sign(scales.x);
    vec3 magnitudes = mat3(abs(linear[0]), abs(linear[1]), abs(linear[2])) * max(abs(p), max(abs(q), abs(r))) + abs(origin);
    point.rounding = 8e-7 * dot(abs(point.normal), magnitudes) + 2e-7 * max3(abs(v_position));

    // Mirrors `rays/body.rs` and `rays/models.rs`.
    uint at = names.y + 2u * part_of(uvec3(a.w, b.w, c.w));
    uvec4 first = TEXEL(rays, at), second = TEXEL(rays, at + 1u);
    point.vertices = second.x + (uvec3(a.w, b.w, c.w) & (1u << 26) - 1u) * second.y;
    point.material = first.y;
    surface_features = first.z;
    surface_textures = first.w;
    point.first_texture = second.z;
    point.drawable = HAS_DRAWABLES ? second.w : 0u;
    point.own = names.w;
    point.width = 0.0;
    point.bulge = vec3(0.0);
    if (point.drawable != 0u) return;

    point.part = part_at(first.x);
    load_material(point.material);
    uvec3 v = point.vertices;
    if (TEXTURES != 0u && surface_textures != 0u) {
        point.first_uvs = mat3x2(
            first_uvs_of(v.x, point.part, linear), first_uvs_of(v.y, point.part, linear), first_uvs_of(v.z, point.part, linear));
    }
    if (IS_SHUFFLED) shuffle_material(corner_uvs(findLSB(surface_textures)) * point.weights, 0.0);
    if (HAS_COLORS) {
        v += point.part.color_place;
        v_color = mat3x4(FLOATS(vertices, v.x), FLOATS(vertices, v.y), FLOATS(vertices, v.z)) * point.weights;
    }
}

void locate(Hit hit, vec3 direction) {
    locate(hit.placement, TEXEL(rays, hit.placement + 4u), hit.triangle, hit.weights);
    point.is_front = dot(point.normal, direction) < 0.0;
}

// Adds the normal and the tangent, which a ray that only passes through has no use for.
void read_normals() {
    float handedness;
    mat3 turn = normal_matrix(point.linear, handedness);
    vec4 tangents = vec4(0.0);
    vec3 normals = vec3(0.0), offset = point.edges * point.weights.yz;
    for (int i = 0; i < 3; i++) {
        uint vertex = i == 0 ? point.vertices.x : i == 1 ? point.vertices.y : point.vertices.z;
        float weight = i == 0 ? point.weights.x : i == 1 ? point.weights.y : point.weights.z;
        vec3 position = vec3(0.0), normal = from_octahedron(unpackSnorm2x16(TEXEL(vertices, vertex).w));
        vec4 tangent = HAS_TANGENTS ? tangent_of(TEXEL(vertices, vertex + 1u)) : vec4(0.0);
        if (IS_DEFORMED && !IS_PROBING) {
            normal = normalize(normal);
            deform(poses, point.own, point.part, vertex, position, normal, tangent.xyz);
        }
        normal = IS_DEFORMED && IS_PROBING ? point.normal : normalize_or(turn * normal, point.normal);
        normals += normal * weight;
        tangents += tangent * weight;
        // After Hanika, "Hacking the Shadow Terminator" (2021).
        vec3 from_corner = offset - (i == 0 ? vec3(0.0) : i == 1 ? point.edges[0] : point.edges[1]);
        point.bulge -= normal * (weight * min(dot(from_corner, normal), 0.0));
    }
    v_normal = normalize_or(normals, point.normal);
    v_tangent = vec4(normalize_or(point.linear * tangents.xyz, vec3(0.0)), tangents.w * handedness);
}

// A slot's coordinates at the three corners.
mat3x2 corner_uvs(int slot) {
    if (!HAS_UV_TRANSFORMS) return point.first_uvs;
    vec4 across = uv_row(slot, 0), down = uv_row(slot, 1);
    mat3x2 uvs = point.first_uvs;
    if (HAS_SECOND_UVS && across.w > 0.0) {
        uvec3 v = point.vertices;
        int set = int(across.w);
        uvs = mat3x2(uvs_of(v.x, point.part, set), uvs_of(v.y, point.part, set), uvs_of(v.z, point.part, set));
    }
    return mat2(across.x, down.x, across.y, down.y) * uvs + outerProduct(vec2(across.z, down.z), vec3(1.0));
}

// Two steps across the surface, in space and in a slot's coordinates.
mat2x3 steps_in_space() { return point.edges; }

mat2 steps_in_uv(int slot) {
    mat3x2 uvs = corner_uvs(slot);
    return mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
}

vec4 slot_texel(int slot) {
    // A mask's smaller levels would blur its edges.
    float width = IS_PROBING || slot == 0 && IS_MASKED ? 0.0 : point.width * sqrt(0.5 * abs(determinant(steps_in_uv(slot))) / point.area);
    uint nth = bitCount(surface_textures & (1u << slot) - 1u);
    return ray_texel(point.first_texture + nth, IS_SHUFFLED ? shuffled.uv : corner_uvs(slot) * point.weights, width);
}

#define SLOT_TEXEL(slot) slot_texel(slot)
#define IS_BACK (!point.is_front)
#include "../surface/slots.glsl"

vec4 base_color() {
    vec4 texel = base_color_texel();
    if (IS_SHUFFLED) texel.rgb = min(texel.rgb * shuffled.tone, 1.0);
    return material.base_color * texel * (HAS_COLORS ? v_color : vec4(1.0));
}

// How much of a surface is there.
float coverage(float alpha) {
    return is_cut_out(alpha) ? 0.0 : IS_BLENDED ? saturate(alpha) : 1.0;
}

// Toward the ray that met it.
vec3 emission() {
    bool shines = !IS_UNLIT && (point.is_front || IS_DOUBLE_SIDED);
    return shines ? material.emissive * emissive_texel().rgb * frame.exposure : vec3(0.0);
}

// A ray may leave from here in `direction` without meeting the same triangle.
vec3 start_toward(vec3 position, vec3 normal, float rounding, vec3 direction) {
    return position + normal * (dot(normal, direction) < 0.0 ? -rounding : rounding);
}
