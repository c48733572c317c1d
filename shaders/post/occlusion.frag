#version 450
// Ambient occlusion from depth: how high the neighbours rise over each pixel's tangent plane. The radius is a
// part of the picture, so it suits a coin and a mountain alike. Each pixel of a 4x4 block looks in other directions.
#include "../include/frame.glsl"

layout(set = 0, binding = 1) uniform sampler2D depth_buffer;
layout(set = 0, binding = 2) uniform sampler2D overview_depth;

layout(constant_id = 0) const uint DIRECTIONS = 4u;
layout(constant_id = 1) const uint IS_TILE = 0u;
const uint STEPS = 4u;
// As a part of the picture's height.
const float RADIUS = 0.09;

layout(location = 0) in vec2 uv;
layout(location = 0) out float out_open;

// Copied once, since a software driver reads a uniform anew at each use.
mat4 relative_from_clip;
vec2 pixel_size, tile_origin, whole_size;

vec3 unproject(vec2 pixel, float depth) {
    vec4 position = relative_from_clip * vec4(pixel * pixel_size * 2.0 - 1.0, max(depth, 1e-15), 1.0);
    return position.xyz / position.w;
}

vec3 position_of(ivec2 pixel) {
    float depth = texelFetch(depth_buffer, clamp(pixel, ivec2(0), textureSize(depth_buffer, 0) - 1), 0).r;
    return unproject(vec2(pixel) + 0.5, depth);
}

// For a place that may be beyond the tile.
vec3 far_position_of(vec2 at) {
    vec2 size = vec2(textureSize(overview_depth, 0));
    vec2 texel = clamp(floor((at + tile_origin) / whole_size * size), vec2(0.0), size - 1.0);
    return unproject((texel + 0.5) / size * whole_size - tile_origin, texelFetch(overview_depth, ivec2(texel), 0).r);
}

// The step to the neighbour that lies on the same surface: the nearer of the two.
vec3 along_surface(vec3 centre, ivec2 pixel, ivec2 axis) {
    vec3 after = position_of(pixel + axis) - centre, before = centre - position_of(pixel - axis);
    return dot(after, after) < dot(before, before) ? after : before;
}

void main() {
    relative_from_clip = frame.relative_from_clip;
    pixel_size = frame.pixel_size;
    tile_origin = frame.tile_origin;
    whole_size = frame.whole_size;
    float radius = RADIUS * whole_size.y, near = tile_reach();
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(depth_buffer, pixel, 0).r;
    out_open = 1.0;
    if (depth < 1e-15) return;
    vec3 centre = position_at(uv, depth);
    float reach = distance(centre, position_at(uv + vec2(0.0, radius * pixel_size.y), depth));
    vec3 across = along_surface(centre, pixel, ivec2(1, 0)) / reach, down = along_surface(centre, pixel, ivec2(0, 1)) / reach;
    vec3 normal = normalize_or(cross(down, across), -frame.forward);

    uint turn = uint((pixel.x & 3) + (pixel.y & 3) * 4);
    vec2 random = fract(hammersley(turn, 16u) + float(frame.sample_index) * vec2(0.7548777, 0.5698403));
    float hidden = 0.0;
    for (uint i = 0u; i < DIRECTIONS; i++) {
        float angle = (float(i) + random.x) * (2.0 * PI / float(DIRECTIONS));
        vec2 direction = vec2(cos(angle), sin(angle));
        float horizon = 0.0;
        for (uint j = 0u; j < STEPS; j++) {
            float pixels = 1.5 + square((float(j) + random.y) / float(STEPS)) * radius;
            vec2 at = gl_FragCoord.xy + direction * pixels;
            vec3 other = position_of(ivec2(at));
            if (IS_TILE != 0u) other = choose(pixels > near, far_position_of(at), other);
            vec3 offset = (other - centre) / reach;
            float squared = dot(offset, offset);
            bool seen = at + tile_origin == clamp(at + tile_origin, vec2(0.0), whole_size);
            float rise = saturate(dot(offset, normal) * inversesqrt(squared) * 1.1 - 0.1);
            // A horizon at elevation e hides sin(e) squared of the cosine-weighted sky.
            horizon = max(horizon, seen ? rise * rise * saturate(1.5 - 0.25 * squared) : 0.0);
        }
        hidden += horizon;
    }
    out_open = saturate(1.0 - frame.ambient_occlusion * 1.3 * hidden / float(DIRECTIONS));
}
