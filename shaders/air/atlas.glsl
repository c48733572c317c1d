// Where each of the air's maps lies in its one image; mirrors `passes/air.rs`. The lit pass has no binding to spare.
#include "../sky/picture.glsl"

// The first texel, and the size.
const ivec4 TRANSMITTANCE_MAP = ivec4(0, 0, 128, 48);
const ivec4 SCATTERED_MAP = ivec4(0, 48, 40, 12);
const ivec4 SKYLIGHT_MAP = ivec4(40, 48, 40, 12);
const ivec4 SKY_MAP = ivec4(128, 0, 192, 128);
// Eight by eight slices of a cube that repeats, each with its first row and column again at its end.
const vec2 NOISE_CORNER = vec2(0.0, 128.0);
const float NOISE_SIDE = 64.0, NOISE_CELLS = 8.0;
// The clouds as the view sees them, and to the right of that their distances.
const vec2 CLOUDS_CORNER = vec2(0.0, 648.0);

vec4 atlas_texel(vec2 texel) {
    return textureLod(sky_picture, (texel + 0.5) / vec2(textureSize(sky_picture, 0)), 0.0);
}

// A map's corner texels lie on the corners of its 0..1 square.
vec3 read_map(ivec4 map, vec2 at) {
    return atlas_texel(vec2(map.xy) + saturate(at) * vec2(map.zw - 1)).rgb;
}
