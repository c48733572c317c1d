// What the backdrop's two shaders share.

layout(push_constant) uniform Backdrop {
    vec3 to_sun;
    float disc_radius;
    vec3 disc_radiance;
    vec3 cloud_lit;
    vec3 cloud_shaded;
} sky;

// Directions are in the sky's own axes.
layout(location = 0) VARYING vec3 v_ray;
// Toward the sun, and its angular radius.
layout(location = 1) flat VARYING vec4 v_sun;
// The disc's radiance, and pixels to a radian.
layout(location = 2) flat VARYING vec4 v_disc;
layout(location = 3) flat VARYING vec3 v_scale;
