#version 450
// Depth only, for materials with holes.
#include "material.glsl"

void main() {
    if (is_cut_out(base_color().a)) discard;
}
