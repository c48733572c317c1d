// Shades a mesh. The result is premultiplied by its alpha.
#include "material.glsl"
#include "lighting.glsl"
#include "fragment.glsl"
#include "read_surface.glsl"

#define WORDS(index) PAINTER_WORDS(index)
#define IS_KIND(kind, wanted) (wanted >= FIRST_OUTSIDE && kind == wanted)
#include "../custom/paint.glsl"
#include "../custom/lit.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    load_material(v_entry.y);
    vec4 base = base_color();
    vec3 color = base.rgb, normal = vec3(0, 0, 1);
    if (!IS_UNLIT || DEBUG_VIEW == DEBUG_WORLD_NORMALS) {
        Surface s = read_surface(base.rgb);
        s.stray = saturate(v_coarse * 4.0);
        vec3 emission = material.emissive * emissive_texel().rgb;
        if (IS_PAINTED) {
            emission += repaint(s, material.painter, v_local, v_uvs.xy, pixel_width(v_position));
            base.rgb = s.base_color;
        }
        normal = s.normal;
        if (DEBUG_VIEW == 0u) color = shade(s, emission * frame.exposure);
    }
    // Last, because derivatives need the neighbouring pixels alive.
#ifdef LAYER_GLSL
    keep_layer();
#endif
    if (is_cut_out(base.a)) discard;
    float alpha = IS_BLENDED ? base.a : 1.0;
    color = clamp(through_fog(color, v_position), 0.0, brightest());
    float mark = IS_UNLIT ? 0.0 : albedo_mark(base.rgb);
    out_color = DEBUG_VIEW == 0u ? vec4(color * alpha, IS_BLENDED ? alpha : mark) : debug_color(v_position, normal, base.rgb);
}
