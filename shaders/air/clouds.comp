#version 450
// Paints the clouds as the whole picture sees them, with nothing in their way.
#include "kernel.glsl"
#include "clouds.glsl"

layout(set = 0, binding = 2, rgba32f) writeonly uniform image2D atlas;

void main() {
    ivec2 texel;
    if (!take_texel(texel)) return;
    vec2 uv = (vec2(texel) + 0.5) / vec2(area.size);
    Sight sight = sight_along(in_air(position_at_depth(uv, 0.0)), ray_through(uv));
    float pixel = frame.pixel_angle * frame.whole_size.y / float(area.size.y);
    CloudsSeen seen = clouds_along(sight, pixel_noise(vec2(texel)), pixel, CLOUD_STEPS);
    texel += ivec2(CLOUDS_CORNER);
    imageStore(atlas, texel, vec4(seen.radiance, seen.opacity));
    imageStore(atlas, texel + ivec2(area.size.x, 0), vec4(seen.distance, seen.spread, 0.0, 0.0) * seen.opacity);
}
