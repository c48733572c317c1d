#version 450
// The sky, wherever nothing else was drawn.
#include "../include/features.glsl"
#include "../include/fog.glsl"
#include "picture.glsl"
#include "radiance.glsl"

#define VARYING in
#include "backdrop.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    vec3 d = normalize(v_ray);
    vec3 color = v_scale;
    if (HAS_SKY_PICTURE) color *= textureLod(sky_picture, equirectangular(d), 0.0).rgb;
    if (HAS_STARS) color += starfield(d, frame.pixel_angle) * frame.stars;
    color += v_disc.rgb * saturate((v_sun.w - distance(d, v_sun.xyz)) * v_disc.w + 0.5);
    if (HAS_CLOUDS) {
        vec4 layer = clouds(d, v_sun.xyz, frame.cloud_cover, sky.cloud_lit, sky.cloud_shaded, IS_CHEAP ? 4 : 7);
        color = mix(color, layer.rgb, layer.a);
    }
    if (HAS_FOG) {
        vec4 fog = fog_along(ray_through(gl_FragCoord.xy * frame.pixel_size), 1e9);
        color = mix(color, fog.rgb, fog.a * frame.fog_over_backdrop);
    }
    out_color = vec4(min(color, brightest()), 1.0);
}
