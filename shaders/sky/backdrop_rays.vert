#version 450
// Covers the picture with rays. It also hands on what every pixel needs, since a software driver reads a
// uniform anew for each pixel.
#include "../include/frame.glsl"

#define VARYING out
#include "backdrop.glsl"

void main() {
    gl_Position = vec4(vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2) * 2.0 - 1.0, 0.0, 1.0);
    v_ray = to_sky(choose(frame.perspective > 0.0, (frame.relative_from_clip * gl_Position).xyz, frame.forward));
    v_sun = vec4(to_sky(sky.to_sun), sky.disc_radius);
    v_disc = vec4(sky.disc_radiance, 1.0 / frame.pixel_angle);
    v_scale = frame.backdrop_scale;
}
