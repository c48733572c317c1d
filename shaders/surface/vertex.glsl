// Places a vertex relative to the eye. Instances are stored as a 64 m cell and an offset in it; the eye's
// cell is subtracted as integers, so precision is the same everywhere and a moving eye uploads nothing.
#include "../include/features.glsl"
#include "../include/math.glsl"

const float CELL_SIZE = 64.0;

struct Instance {
    // The transform's rows, with the offset from the cell's centre in `w`.
    vec4 rows[3];
    // The low 32 bits of each axis, and in `w` the next 10 bits of each.
    uvec4 cell;
};

// Texels, because a device binds many more of them than bytes of storage, and a software driver reads them faster.
layout(set = 0, binding = 1) uniform usamplerBuffer instances;

Instance instance_at(uint slot) {
    int first = int(slot) * 4;
    Instance instance;
    instance.rows[0] = uintBitsToFloat(texelFetch(instances, first));
    instance.rows[1] = uintBitsToFloat(texelFetch(instances, first + 1));
    instance.rows[2] = uintBitsToFloat(texelFetch(instances, first + 2));
    instance.cell = texelFetch(instances, first + 3);
    return instance;
}

layout(push_constant) uniform Eye {
    mat4 clip_from_relative;
    uvec4 cell;
    vec3 offset;
    float point_size;
    // Where this draw's morph targets and joints start in `poses`.
    uint first_morph;
    uint first_joint;
} eye;

layout(location = 0) in uint in_instance;
layout(location = 1) in vec3 in_position;
layout(location = 2) in vec3 in_normal;
layout(location = 3) in vec4 in_tangent;
layout(location = 4) in vec2 in_uv0;
layout(location = 5) in vec2 in_uv1;
layout(location = 6) in vec4 in_color;
layout(location = 9) in vec2 in_uv2;
layout(location = 10) in vec2 in_uv3;
layout(location = 11) in vec2 in_uv4;
layout(location = 12) in vec2 in_uv5;
layout(location = 13) in vec2 in_uv6;
layout(location = 14) in vec2 in_uv7;

// The colour pass tests against the depth of the prepass, which is another pipeline.
invariant gl_Position;

#define VARYING out
#include "varyings.glsl"

#ifdef DEFORMED
#include "deform.glsl"
#endif

vec3 cells_from_eye(uvec4 cell) {
    const uvec3 SHIFTS = uvec3(0, 10, 20);
    uvec3 borrow;
    uvec3 low = usubBorrow(cell.xyz, eye.cell.xyz, borrow);
    // `low` is read as signed, so that small negative differences stay exact; its sign carries upward.
    uvec3 high = (uvec3(cell.w) >> SHIFTS) - (uvec3(eye.cell.w) >> SHIFTS) - borrow + (low >> 31u);
    return vec3(ivec3(high << 22u) >> 22) * exp2(32.0) + vec3(ivec3(low));
}

// Turns normals as `linear` turns surfaces, up to a positive scale. Defined for flattened shapes too.
mat3 normal_matrix(mat3 linear, out float handedness) {
    linear /= max(max3(abs(linear[0]) + abs(linear[1]) + abs(linear[2])), 1e-30);
    mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    handedness = dot(linear[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    return cofactors * handedness;
}

void main() {
    vec3 position = in_position, normal = in_normal, tangent = in_tangent.xyz;
#ifdef DEFORMED
    deform(position, normal, tangent);
#endif
    Instance instance = instance_at(in_instance);
    mat3 linear = transpose(mat3(instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz));
    vec3 offset = vec3(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w);
    // `precise` keeps the order of these sums, in which the large terms cancel first.
    precise vec3 origin = cells_from_eye(instance.cell) * CELL_SIZE + (offset - eye.offset);
    precise vec3 relative = linear * position + origin;
    precise vec4 clip = eye.clip_from_relative * vec4(relative, 1.0);
    gl_Position = clip;
    if (IS_POINTS) gl_PointSize = eye.point_size;

    if (TEXTURES != 0u) v_uvs = vec4(in_uv0, HAS_SECOND_UVS ? in_uv1 : in_uv0);
    if (HAS_MORE_UVS) {
        v_uvs23 = vec4(in_uv2, in_uv3);
        v_uvs45 = vec4(in_uv4, in_uv5);
        v_uvs67 = vec4(in_uv6, in_uv7);
    }
    if (HAS_COLORS) v_color = in_color;
    float handedness;
    normal = normalize_or(normal_matrix(linear, handedness) * normal, vec3(0, 1, 0));
#ifdef MATTE
    v_front = matte_light(normal);
    if (IS_DOUBLE_SIDED) v_back = matte_light(-normal);
    if (!HAS_FOG && !HAS_LOCAL_LIGHTS) return;
#endif
    v_position = relative;
    v_instance = in_instance;
    if (HAS_NORMALS) {
        v_normal = normal;
        if (HAS_TANGENTS) v_tangent = vec4(normalize_or(linear * tangent, vec3(0)), in_tangent.w * handedness);
    }
    if (HAS_VOLUME) v_scale = (length(linear[0]) + length(linear[1]) + length(linear[2])) / 3.0;
}
