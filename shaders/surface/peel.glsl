// Depth only: the nearest surface behind the layer before.
#include "layer.glsl"
#include "material.glsl"

void main() {
    load_material(v_entry.y);
    float alpha = base_color().a;
    keep_layer();
    if (is_cut_out(alpha)) discard;
}
