#version 450
// The air's sky, wherever nothing else was drawn.
#include "../include/fog.glsl"
#include "sky.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
    vec3 direction = ray_through(uv);
    vec3 color = air_backdrop(position_at_depth(uv, 0.0), direction, 0.45 * brightest());
    if (HAS_FOG) {
        vec4 fog = fog_along(direction, 1e9);
        color = mix(color, fog.rgb, fog.a * frame.fog_over_backdrop);
    }
    out_color = vec4(min(color, brightest()), 1.0);
}
