#version 450
// A point's plain colour.
#include "point.glsl"

layout(location = 0) flat in vec4 v_color;

layout(location = 0) out vec4 out_color;

void main() {
    if (is_outside_point()) discard;
    out_color = v_color;
}
