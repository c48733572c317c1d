#version 450
// The motion of everything that stands still, from its depth.
#include "reprojection.glsl"

layout(set = 0, binding = 1) uniform sampler2D depth;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec2 out_motion;

void main() {
    vec4 drawn = vec4(uv * 2.0 - 1.0, texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r, 1.0);
    out_motion = motion_between(reprojection.clip_from_drawn * drawn, reprojection.earlier_from_drawn * drawn);
}
