#version 450
// Gives a view's atlas the tables and the noise.
#include "kernel.glsl"

layout(set = 0, binding = 2, rgba32f) writeonly uniform image2D atlas;

void main() {
    ivec2 texel;
    if (take_texel(texel)) imageStore(atlas, texel, texelFetch(sky_picture, texel, 0));
}
