#version 450
// Shades an opaque piece, or any piece in a debug view.
#include "fragment.glsl"

void main() {
    Place at = place_here();
    Paint paint = painted(KIND, at, clay(at.normal));
    Surface s = piece_surface(at, paint, vec3(0.0));
    out_color = DEBUG_VIEW == 0u
        ? vec4(clamp(through_fog(shade(s, paint.emission * frame.exposure), v_position), 0.0, brightest()), albedo_mark(s.base_color))
        : debug_color(v_position, s.normal, s.base_color);
}
