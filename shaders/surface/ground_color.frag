#version 450
// Shades the ground.
#include "ground.glsl"
#include "lighting.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    vec3 position = meet_ground(), up = vec3(0, 1, 0);
    Surface s = plain_surface(position, up, frame.ground_color);
    // Without gloss, so that it has the one colour that reflections take it to have.
    s.f0 = vec3(0.0);
    s.f90 = 0.0;
    out_color = DEBUG_VIEW == 0u
        ? vec4(min(through_fog(shade(s, vec3(0.0)), position), brightest()), albedo_mark(frame.ground_color))
        : debug_color(position, up, frame.ground_color);
}
