#version 450
// Writes which instance is seen, plus one.
#include "material.glsl"

layout(location = 0) out uint out_id;

void main() {
    load_material(v_entry.y);
    if (is_cut_out(base_color().a)) discard;
    out_id = v_entry.x + 1u;
}
