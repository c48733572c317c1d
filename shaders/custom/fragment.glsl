// What the two shaders of a piece's pixels share.
#include "../surface/lighting.glsl"
#include "bound.glsl"
#include "paint.glsl"
#include "lit.glsl"

#define VARYING in
#include "varyings.glsl"

layout(location = 0) out vec4 out_color;

Place place_here() {
    float width = pixel_width(v_position);
    return Place(v_position, v_local, normalize_or(v_normal, vec3(0, 1, 0)), toward_eye(v_position), v_uv, width, thing.time,
        v_axes, v_own, BOTTOMLESS);
}
