#version 450
// Places one vertex of a drawable's piece.
#include "bound.glsl"
#include "paint.glsl"

#include "../surface/eye.glsl"

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
// Of the map from the piece's frame to positions relative to the eye.
layout(location = 3) in vec4 in_rows[3];
layout(location = 6) in vec4 in_own;

#define VARYING out
#include "varyings.glsl"

// The colour pass tests against the depth of the prepass, which is another pipeline.
invariant gl_Position;

void main() {
    Vertex vertex = Vertex(in_position, in_normal, in_uv, in_own, thing.time);
    run_displace(KIND, vertex);
    mat3x4 rows = mat3x4(in_rows[0], in_rows[1], in_rows[2]);
    precise vec3 relative = vec4(vertex.position, 1.0) * rows;
    precise vec4 clip = eye.clip_from_relative * vec4(relative, 1.0);
    gl_Position = clip;
    gl_ClipDistance[0] = dot(eye.kept_side, vec4(relative, 1.0));

    v_axes = transpose(mat3(rows));
    mat3 m = v_axes * (1.0 / max(max3(abs(v_axes[0]) + abs(v_axes[1]) + abs(v_axes[2])), 1e-30));
    v_normal = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * vertex.normal * sign(determinant(m));
    v_position = relative;
    v_local = vertex.position;
    v_uv = vertex.uv;
    v_own = in_own;
}
