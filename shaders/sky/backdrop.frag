#version 450
// The sky, wherever nothing else was drawn.
#include "../include/features.glsl"
#include "../include/fog.glsl"
#include "radiance.glsl"

layout(set = 0, binding = 14) uniform sampler2D sky_picture;

layout(push_constant) uniform Clouds { vec3 lit; vec3 shaded; } cloud;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
    vec3 ray = ray_through(uv), d = to_sky(ray);
    vec3 color = frame.backdrop_scale;
    if (HAS_SKY_PICTURE) color *= textureLod(sky_picture, equirectangular(d), 0.0).rgb;
    if (HAS_STARS) color += starfield(d, frame.pixel_angle) * frame.stars;
    for (uint i = 0u; i < SUN_COUNT; i++) {
        Sun sun = frame.suns[i];
        float inside = (sun.angular_radius - distance(ray, sun.toward)) / frame.pixel_angle;
        color += min(sun.disc_radiance, brightest()) * saturate(inside + 0.5);
    }
    if (HAS_CLOUDS) {
        vec4 layer = clouds(d, to_sky(frame.suns[0].toward), frame.cloud_cover, cloud.lit, cloud.shaded, IS_CHEAP ? 4 : 7);
        color = mix(color, layer.rgb, layer.a);
    }
    if (HAS_FOG) {
        vec4 fog = fog_along(ray, 1e9);
        color = mix(color, fog.rgb, fog.a * frame.fog_over_backdrop);
    }
    out_color = vec4(min(color, brightest()), 1.0);
}
