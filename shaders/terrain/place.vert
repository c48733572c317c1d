#version 450
// Places one vertex of a patch. Patches that share a vertex work it out from the same integers, so they
// agree to the last bit.
#include "bound.glsl"

const int PATCH = 32;

#include "../surface/eye.glsl"

layout(location = 0) in ivec3 in_first_sample_and_level;
// Toward -X, +X, -Z and +Z.
layout(location = 1) in uvec4 in_edge_levels;

layout(location = 0) out vec3 v_position;
layout(location = 1) out vec2 v_sample;
layout(location = 2) out float v_height;

// The colour pass tests against the depth of the prepass, which is another pipeline.
invariant gl_Position;

int edge_level(int across, uvec2 levels) {
    return across == 0 ? int(levels.x) : across == PATCH ? int(levels.y) : 0;
}

void main() {
    ivec2 local = ivec2(gl_VertexIndex % (PATCH + 1), gl_VertexIndex / (PATCH + 1));
    ivec2 at = in_first_sample_and_level.xy + (local << in_first_sample_and_level.z);
    // On an edge, slide onto the vertices of a coarser neighbour.
    ivec2 levels = ivec2(edge_level(local.y, in_edge_levels.zw), edge_level(local.x, in_edge_levels.xy));
    at = min(at >> levels << levels, terrain.last_sample);

    v_sample = vec2(at - terrain.anchor);
    float height = texelFetch(heights, at, 0).r;
    v_height = height * terrain.height;
    precise vec4 relative = terrain.placement * vec4(v_sample.x, height, v_sample.y, 1.0);
    v_position = relative.xyz;
    precise vec4 clip = eye.clip_from_relative * relative;
    gl_Position = clip;
    gl_ClipDistance[0] = dot(eye.kept_side, relative);
}
