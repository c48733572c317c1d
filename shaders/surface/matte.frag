#version 450
// Finishes a surface that was lit at its vertices.
#define MATTE
#include "material.glsl"
#include "lighting.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    load_material(v_entry.y);
    vec4 pattern = base_pattern(), base = material.base_color * pattern;
    if (is_cut_out(base.a)) discard;
    bool back = IS_DOUBLE_SIDED && !gl_FrontFacing;
    vec3 color = (back ? v_back : v_front) * pattern.rgb;
    if (HAS_LOCAL_LIGHTS) {
        Surface s = plain_surface(v_position, normalize(back ? -v_normal : v_normal), base.rgb);
        s.roughness = material.roughness;
        s.f90 = material.specular;
        s.f0 *= s.f90;
        color += local_light(s, response_of(s));
    }
    out_color = vec4(min(through_fog(color, v_position), brightest()), albedo_mark(base.rgb));
}
