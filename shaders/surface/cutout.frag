#version 450
// Depth only, for materials with holes.
#include "material.glsl"

void main() {
    // A shadow map cannot be partly clear, so a blended surface casts where it is mostly solid.
    if (base_color().a < (IS_MASKED ? material.alpha_cutoff : 0.5)) discard;
}
