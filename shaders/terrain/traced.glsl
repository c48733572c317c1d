// A terrain where a ray meets it. A patch's corners are in samples from its first, which is the piece's own number.
#include "terrain.glsl"

Terrain terrain;

const uint PAINT = 12u, HEIGHTS = 13u;

vec4 terrain_texel(uint slot, vec2 uv, float width) {
    return ray_texel(point.first_texture + bitCount(surface_textures & (1u << slot) - 1u), uv, width);
}

// Of the triangle's plane, which is enough for probes.
vec4 flat_height(vec2 uv) {
    vec3 normal = point.normal * point.linear;
    vec2 along = uv * vec2(terrain.last_sample + 1) - 0.5 - vec2(point.own & 0xffffu, point.own >> 16) - point.local.xz;
    return vec4((point.local.y - dot(along, normal.xz) / normal.y) * terrain.spacing.x / max(terrain.height, 1e-9));
}

#define HEIGHT_TEXEL(uv) (IS_PROBING ? flat_height(uv) : terrain_texel(HEIGHTS, uv, 0.0))
#define HAS_GRAIN !IS_PROBING
#define PAINT_TEXEL(uv) terrain_texel(PAINT, uv, 0.0)
#define PICTURE uint
#define PICTURE_TEXEL(slot, uv, steps) terrain_texel(slot, uv, max(length(steps[0]), length(steps[1])))
// A loop keeps the shader short.
#define EACH_LAYER(DO) for (int nth = 0; nth < 4; nth++) \
    DO(nth, layer_at(point.material + 11u + 8u * uint(nth)), COLORS + nth, NORMALS + nth, GLOSS + nth)
#define SWITCHES terrain.switches
#define PIXEL_WIDTH(value, per_metre) vec2(point.width * (per_metre))
#define PIXEL_STEPS(metres, normal) (mat2x3(frame_around(normal)) * point.width)

Layer layer_at(uint at) {
    vec4 color = FLOATS(rays, at), origins = FLOATS(rays, at + 3u), more = FLOATS(rays, at + 4u);
    vec4 mean = FLOATS(rays, at + 6u), echo = FLOATS(rays, at + 7u);
    return Layer(color.rgb, color.a, FLOATS(rays, at + 1u), FLOATS(rays, at + 2u), origins.xy, origins.zw, more.xy,
        more.z, more.w, FLOATS(rays, at + 5u), mean.rgb, mean.a, echo.xy, echo.z, echo.w);
}

#include "ground.glsl"

Surface terrain_surface() {
    uint at = point.material;
    vec4 sizes = FLOATS(rays, at + 9u);
    uvec4 rest = TEXEL(rays, at + 10u);
    terrain = Terrain(mat4(1.0), mat4(FLOATS(rays, at + 4u), FLOATS(rays, at + 5u), FLOATS(rays, at + 6u), vec4(0.0)),
        ivec2(0), ivec2(TEXEL(rays, at + 8u).zw), sizes.xy, sizes.zw, uintBitsToFloat(rest.x), 0u, rest.z,
        uintBitsToFloat(rest.w), Layer[](layer_at(at + 11u), layer_at(at + 19u), layer_at(at + 27u), layer_at(at + 35u)));
    vec2 samples = vec2(point.own & 0xffffu, point.own >> 16) + point.local.xz;
    return ground_at(v_position, samples, point.local.y * terrain.spacing.x);
}
