#version 450
// Places one vertex of a tile, between where it is and the triangles of the tile's parent.
#include "../include/math.glsl"
#include "bound.glsl"

const int VERTICES = 17 * 17;

// Three texels for each vertex; mirrors `Vertex` in `engine/globe/src/mesh.rs`.
layout(set = 1, binding = 1) uniform usamplerBuffer tiles;
#include "../surface/eye.glsl"

// Mirrors `Record` in `planet/draw.rs`.
layout(location = 0) in ivec4 in_cell_and_address;
layout(location = 1) in vec4 in_offset_and_skirt;
layout(location = 2) in vec4 in_from_home_and_radius;
// The origin from this view's eye, in the world; its point of sea level from that under the camera; and the distances
// between which vertices slide.
layout(location = 3) in vec4 in_relative_and_start;
layout(location = 4) in vec4 in_from_foot_and_end;

layout(location = 0) out vec3 v_position;
layout(location = 1) out vec3 v_local;
layout(location = 2) out vec3 v_normal;
layout(location = 3) out vec4 v_site;
layout(location = 4) flat out ivec3 v_cell;
layout(location = 5) flat out vec3 v_offset;
layout(location = 6) flat out vec4 v_from_home_and_radius;

// The colour pass tests against the depth of the prepass, which is another pipeline.
invariant gl_Position;

void main() {
    int address = in_cell_and_address.w + 3 * (gl_VertexIndex % VERTICES);
    uvec4 a = texelFetch(tiles, address), b = texelFetch(tiles, address + 1), c = texelFetch(tiles, address + 2);
    vec3 own = uintBitsToFloat(a.xyz), parents = uintBitsToFloat(uvec3(b.zw, c.x));
    vec3 up = shape.home + in_from_home_and_radius.xyz;
    vec3 from_foot = in_from_foot_and_end.xyz + turn_from(up, in_from_home_and_radius.w, own) * shape.radius;
    float start = in_relative_and_start.w;
    float slid = saturate((length(vec4(from_foot, eye_height)) - start) / (in_from_foot_and_end.w - start));

    v_local = mix(own, parents, slid);
    v_normal = mix(unpackSnorm4x8(a.w), unpackSnorm4x8(c.y), slid).xyz;
    v_site = mix(unpackUnorm4x8(b.x), unpackUnorm4x8(c.z), slid);
    v_cell = in_cell_and_address.xyz;
    v_offset = in_offset_and_skirt.xyz;
    v_from_home_and_radius = in_from_home_and_radius;
    v_position = in_relative_and_start.xyz + mat3(placement) * v_local;
    // A skirt is shaded as the edge that it hangs from.
    vec3 down = mat3(placement) * up * (in_offset_and_skirt.w * float(gl_VertexIndex / VERTICES));
    gl_Position = eye.clip_from_relative * vec4(v_position - down, 1.0);
    gl_ClipDistance[0] = dot(eye.kept_side, vec4(v_position - down, 1.0));
}
