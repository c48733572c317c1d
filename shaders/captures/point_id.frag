#version 450
// Which cloud a point is of.
#include "point.glsl"

layout(location = 2) flat in uint v_id;

layout(location = 0) out uint out_id;

void main() {
    if (is_outside_point()) discard;
    out_id = v_id;
}
