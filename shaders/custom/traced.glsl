// A surface shader where a ray meets it.

const uint FIRST_SHADER = 8u;
#define HAS_SHADERS (TRACING >> (8u + FIRST_SHADER) != 0u)

// `custom/things.rs` lays out a thing's numbers.
#define WORDS(index) (HAS_KIND(FIRST_OUTSIDE) && point.drawable == 0u ? PAINTER_WORDS(index) : TEXEL(rays, point.material + 1u + (index)))
#define IS_KIND(kind, wanted) (HAS_KIND(wanted) && kind == wanted)
#include "paint.glsl"
#include "lit.glsl"

bool is_shaded_piece() { return HAS_SHADERS && point.drawable >= FIRST_SHADER; }
bool is_clear_piece() { return is_shaded_piece() && TEXEL(rays, point.material).x != 0u; }

// `width` is for a ray that has lost the sharpness of the eye's.
Place piece_place(vec3 direction, float width) {
    uvec4 header = TEXEL(rays, point.material);
    uint record = point.material + header.z + 2u * point.own;
    Place at = Place(v_position, point.local, point.normal, -direction, vec2(0.0), point.width > 0.0 ? point.width : width,
        uintBitsToFloat(header.y), point.linear, FLOATS(rays, record), BOTTOMLESS);
    uint corners = TEXEL(rays, record + 1u).x;
    if (!IS_PROBING && corners != 0u) {
        uvec3 v = point.material + corners + point.vertices;
        uvec4 a = TEXEL(rays, v.x), b = TEXEL(rays, v.y), c = TEXEL(rays, v.z);
        vec3 normal = mat3(vec3(unpackSnorm2x16(a.x), unpackSnorm2x16(a.y).x), vec3(unpackSnorm2x16(b.x), unpackSnorm2x16(b.y).x),
            vec3(unpackSnorm2x16(c.x), unpackSnorm2x16(c.y).x)) * point.weights;
        float handedness;
        at.normal = normalize_or(normal_matrix(point.linear, handedness) * normal, point.normal);
        at.uv = mat3x2(uintBitsToFloat(a.zw), uintBitsToFloat(b.zw), uintBitsToFloat(c.zw)) * point.weights;
    }
    at.normal *= point.is_front ? 1.0 : -1.0;
    return at;
}

// For a mesh whose material has a surface shader.
vec3 repaint_mesh(inout Surface s, float width) {
    uvec3 v = point.vertices;
    mat3 linear = point.linear;
    mat3x2 uvs = mat3x2(first_uvs_of(v.x, point.part, linear), first_uvs_of(v.y, point.part, linear), first_uvs_of(v.z, point.part, linear));
    return repaint(s, material.painter, point.local * scales_of(linear), uvs * point.weights, point.width > 0.0 ? point.width : width);
}
