#version 450
// Paints the air's glow in every direction from the eye that passes over the planet.
#include "kernel.glsl"

layout(set = 0, binding = 2, rgba32f) writeonly uniform image2D atlas;

void main() {
    ivec2 texel;
    if (!take_texel(texel)) return;
    Sight sight = sight_along(in_air(vec3(0.0)), sky_map_direction(vec2(texel) / vec2(SKY_MAP.zw - 1)));
    imageStore(atlas, SKY_MAP.xy + texel, vec4(air_until(sight, 1e30, 28.0).glow, 0.0));
}
