// Reads a vertex from the tables, and places it relative to the eye.
#include "../include/features.glsl"
#include "../include/math.glsl"
#include "tables.glsl"
#include "eye.glsl"
#include "deform.glsl"
#include "unpack.glsl"

layout(location = 0) in uvec4 in_entry;

// The colour pass tests against the depth of the prepass, which is another pipeline.
invariant gl_Position;

#define VARYING out
#include "varyings.glsl"

vec3 placed(Instance instance, vec3 position) {
    precise vec3 relative = linear_of(instance) * position + origin_from(instance, eye.cell, eye.offset);
    return relative;
}

void main() {
    Entry entry = Entry(in_entry.x, in_entry.y, in_entry.z, in_entry.w);
    Part part = part_at(entry.part);
    uint vertex = IS_GATHERED ? entry.own : uint(gl_VertexIndex);
    uvec4 first = TEXEL(vertices, vertex), second = HAS_TANGENTS ? TEXEL(vertices, vertex + 1u) : uvec4(0);
    vec3 position = uintBitsToFloat(first.xyz), normal = from_octahedron(unpackSnorm2x16(first.w));
    vec4 tangent = tangent_of(second);
    if (IS_DEFORMED) {
        normal = normalize(normal);
        deform(poses, entry.own, part, vertex, position, normal, tangent.xyz);
    }
    Instance instance = INSTANCE(instances, entry.slot);
    vec3 relative = placed(instance, position);
    precise vec4 clip = eye.clip_from_relative * vec4(relative, 1.0);
    gl_Position = clip;
#ifdef CUT
    gl_ClipDistance[0] = dot(eye.kept_side, vec4(relative, 1.0));
#endif
    if (IS_POINTS) gl_PointSize = eye.point_size;

#ifdef MOTION
    vec3 earlier = uintBitsToFloat(first.xyz);
    if (IS_DEFORMED) deform(earlier_poses, entry.own, part, vertex, earlier, normal, tangent.xyz);
    v_position = relative;
    v_earlier_position = placed(INSTANCE(earlier_instances, entry.slot), earlier);
#else
    mat3 linear = linear_of(instance);
    if (IS_PAINTED) v_local = position * scales_of(linear);
    if (TEXTURES != 0u || IS_PAINTED) v_uvs = vec4(first_uvs_of(vertex, part, linear), uvs_of(vertex, part, HAS_SECOND_UVS ? 1 : 0));
    if (HAS_MORE_UVS) {
        v_uvs23 = vec4(uvs_of(vertex, part, 2), uvs_of(vertex, part, 3));
        v_uvs45 = vec4(uvs_of(vertex, part, 4), uvs_of(vertex, part, 5));
        v_uvs67 = vec4(uvs_of(vertex, part, 6), uvs_of(vertex, part, 7));
    }
    if (HAS_COLORS) v_color = FLOATS(vertices, vertex + part.color_place);
    float handedness;
    normal = normalize_or(normal_matrix(linear, handedness) * normal, vec3(0, 1, 0));
#ifdef MATTE
    load_material(entry.material);
    v_front = matte_light(normal);
    if (IS_DOUBLE_SIDED) v_back = matte_light(-normal);
    if (uint(HAS_FOG) + uint(HAS_LOCAL_LIGHTS) + uint(IS_MASKED) + TEXTURES == 0u) return;
#endif
    v_position = relative;
    v_entry = uvec2(entry.slot, entry.material);
    if (HAS_NORMALS) {
        v_normal = normal;
        v_coarse = float(first.w & 1u);
        if (HAS_TANGENTS) v_tangent = vec4(normalize_or(linear * tangent.xyz, vec3(0)), tangent.w * handedness);
    }
    if (HAS_VOLUME) v_scale = IS_IN_METRES ? 1.0 : (length(linear[0]) + length(linear[1]) + length(linear[2])) / 3.0;
#endif
}
