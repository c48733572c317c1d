#version 450
// Paints all that lights the eye's surroundings but the sun and the moon themselves.
#include "kernel.glsl"
#include "clouds.glsl"

layout(set = 0, binding = 2, rgba16f) writeonly uniform image2D panorama;

void main() {
    ivec2 texel;
    if (!take_texel(texel)) return;
    vec2 angles = (vec2(texel) + 0.5) / vec2(area.size) * vec2(2.0 * PI, PI) - vec2(PI, 0.0);
    vec3 direction = vec3(cos(angles.x) * sin(angles.y), cos(angles.y), sin(angles.x) * sin(angles.y));
    Sight sight = sight_along(in_air(vec3(0.0)), direction);
    vec3 radiance = above_horizon(direction).x < 0.0 ? bare_planet(sight, 8.0) : air_until(sight, 1e30, 14.0).glow;
    if (HAS_CLOUD_LAYER) {
        CloudsSeen seen = clouds_along(sight, 0.5, PI / float(area.size.y), CLOUD_STEPS);
        radiance = radiance * (1.0 - seen.opacity) + seen.radiance;
    }
    imageStore(panorama, texel, vec4(min(radiance / AIR.panorama_unit, 65000.0), 1.0));
}
