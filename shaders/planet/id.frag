#version 450
// Writes which planet is seen, plus one.
#include "bound.glsl"

layout(location = 0) out uint out_id;

void main() {
    out_id = id + 1u;
}
