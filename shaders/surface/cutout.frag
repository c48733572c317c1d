#version 450
// Depth only, for materials with holes.
#include "material.glsl"

void main() {
    load_material(v_entry.y);
    // A hair stricter than the colour pass, which must fill every pixel kept here however it rounds.
    float cutoff = min(material.alpha_cutoff * 1.00001, max(material.alpha_cutoff, 1.0));
    // A shadow map cannot be partly clear, so a blended surface casts where it is mostly solid.
    if (base_color().a < (IS_MASKED ? cutoff : 0.5)) discard;
}
