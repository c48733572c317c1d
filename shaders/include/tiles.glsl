// Lets a custom filter take a tile for the whole picture. Its images all hold that tile, and places in them are
// given as in the whole. `pass.glsl` includes this where it is needed.

vec4 longshot_whole_coord = gl_FragCoord + vec4(frame.tile_origin, 0.0, 0.0);
vec2 uv = longshot_whole_coord.xy / pass.size;

vec2 longshot_in_tile(sampler2D image, vec2 at) {
    return (at * pass.size - frame.tile_origin) / vec2(textureSize(image, 0));
}

vec4 longshot_texture(sampler2D image, vec2 at) { return textureLod(image, longshot_in_tile(image, at), 0.0); }
vec4 longshot_texture(sampler2D image, vec2 at, float level) { return longshot_texture(image, at); }
vec4 longshot_texture(sampler2D image, vec2 at, vec2 across, vec2 down) { return longshot_texture(image, at); }
vec4 longshot_offset(sampler2D image, vec2 at, ivec2 by) { return longshot_texture(image, at + vec2(by) / pass.size); }
vec4 longshot_offset(sampler2D image, vec2 at, float level, ivec2 by) { return longshot_offset(image, at, by); }
vec4 longshot_fetch(sampler2D image, ivec2 at, int level) {
    return texelFetch(image, clamp(at - ivec2(frame.tile_origin), ivec2(0), textureSize(image, 0) - 1), 0);
}
vec4 longshot_fetch(sampler2D image, ivec2 at, int level, ivec2 by) { return longshot_fetch(image, at + by, level); }
vec4 longshot_gather(sampler2D image, vec2 at, int channel) {
    ivec2 first = ivec2(floor(at * pass.size - 0.5));
    return vec4(longshot_fetch(image, first + ivec2(0, 1), 0)[channel], longshot_fetch(image, first + 1, 0)[channel],
        longshot_fetch(image, first + ivec2(1, 0), 0)[channel], longshot_fetch(image, first, 0)[channel]);
}
vec4 longshot_gather(sampler2D image, vec2 at) { return longshot_gather(image, at, 0); }
ivec2 longshot_size(sampler2D image, int level) { return ivec2(pass.size); }

#define gl_FragCoord longshot_whole_coord
#define texture longshot_texture
#define textureLod longshot_texture
#define textureGrad longshot_texture
#define textureOffset longshot_offset
#define textureLodOffset longshot_offset
#define texelFetch longshot_fetch
#define texelFetchOffset longshot_fetch
#define textureGather longshot_gather
#define textureSize longshot_size
