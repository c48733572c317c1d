#version 450
// The motion of a mesh that may have moved or changed its pose.
#include "../post/reprojection.glsl"

#define MOTION
#define VARYING in
#include "varyings.glsl"

layout(location = 0) out vec2 out_motion;

void main() {
    vec4 earlier = reprojection.earlier_from_relative * vec4(v_earlier_position, 1.0);
    out_motion = motion_between(reprojection.clip_from_relative * vec4(v_position, 1.0), earlier);
}
