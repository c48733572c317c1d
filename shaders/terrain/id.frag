#version 450
// Writes which terrain is seen, plus one.
#include "bound.glsl"

layout(location = 0) out uint out_id;

void main() {
    out_id = terrain.id + 1u;
}
