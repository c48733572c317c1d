#version 450
// Writes which thing is seen, plus one.
#include "bound.glsl"

layout(location = 0) out uint out_id;

void main() {
    out_id = thing.id + 1u;
}
