#version 450
// The sky, wherever nothing else was drawn.
#include "../include/features.glsl"
#include "../include/fog.glsl"
#include "radiance.glsl"

layout(set = 0, binding = 14) uniform sampler2D sky_picture;

layout(push_constant) uniform Backdrop {
    vec3 to_sun;
    float disc_radius;
    vec3 disc_radiance;
    vec3 cloud_lit;
    vec3 cloud_shaded;
} sky;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
    vec3 ray = ray_through(uv), d = to_sky(ray);
    vec3 color = frame.backdrop_scale;
    if (HAS_SKY_PICTURE) color *= textureLod(sky_picture, equirectangular(d), 0.0).rgb;
    if (HAS_STARS) color += starfield(d, frame.pixel_angle) * frame.stars;
    color += sky.disc_radiance * saturate((sky.disc_radius - distance(ray, sky.to_sun)) / frame.pixel_angle + 0.5);
    if (HAS_CLOUDS) {
        vec4 layer = clouds(d, to_sky(sky.to_sun), frame.cloud_cover, sky.cloud_lit, sky.cloud_shaded, IS_CHEAP ? 4 : 7);
        color = mix(color, layer.rgb, layer.a);
    }
    if (HAS_FOG) {
        vec4 fog = fog_along(ray, 1e9);
        color = mix(color, fog.rgb, fog.a * frame.fog_over_backdrop);
    }
    out_color = vec4(min(color, brightest()), 1.0);
}
