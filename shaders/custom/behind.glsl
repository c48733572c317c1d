// The picture of all that is opaque: of the images drawn, and of the whole picture, which for a tile is the overview.
layout(set = 1, binding = 1) uniform sampler2D light_behind;
layout(set = 1, binding = 2) uniform sampler2D depth_behind;
layout(set = 1, binding = 3) uniform sampler2D whole_light;
layout(set = 1, binding = 4) uniform sampler2D whole_depth;

// A point of the images drawn, from 0 to 1, and its depth.
vec3 projected(vec3 position) {
    vec4 clip = frame.clip_from_relative * vec4(position, 1.0);
    return vec3(clip.xy / clip.w * 0.5 + 0.5, clip.z / clip.w);
}

vec2 in_whole(vec2 uv) { return (uv / frame.pixel_size + frame.tile_origin) / frame.whole_size; }
float depth_in_whole(vec2 uv) { return textureLod(whole_depth, in_whole(uv), 0.0).r; }

// From 0 at this pixel to 1 at one so far off that a tile may not hold it.
float beyond_tile(vec2 pixel) {
    return IS_TILE ? smoothstep(0.6, 0.9, distance(pixel, gl_FragCoord.xy) / tile_reach()) : 0.0;
}

float depth_at(vec2 pixel) {
    vec2 uv = pixel * frame.pixel_size;
    return beyond_tile(pixel) > 0.0 ? depth_in_whole(uv) : textureLod(depth_behind, uv, 0.0).r;
}

vec3 light_at(vec2 pixel) {
    vec2 uv = pixel * frame.pixel_size;
    vec3 near = textureLod(light_behind, uv, 0.0).rgb;
    return IS_TILE ? mix(near, textureLod(whole_light, in_whole(uv), 0.0).rgb, beyond_tile(pixel)) : near;
}
