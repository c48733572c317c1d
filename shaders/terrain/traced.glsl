// A terrain where a ray meets it. A patch's corners are in samples from its first, which is the piece's own number.
#include "terrain.glsl"

Terrain terrain;

const uint HEIGHTS = 5u, PAINT = 4u;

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
#define LAYER_TEXEL(n, uv) terrain_texel(n, uv, point.width / terrain.spacing.x * terrain.layers[n].uv_step.x)
#define HAS_IMAGE(slot) HAS(surface_textures, slot)
#define PIXEL_WIDTH(value, per_metre) vec2(point.width * (per_metre))
#include "ground.glsl"

Layer layer_at(uint at) {
    vec4 color = FLOATS(rays, at), uvs = FLOATS(rays, at + 2u);
    return Layer(color.rgb, color.a, FLOATS(rays, at + 1u), uvs.xy, uvs.zw);
}

Surface terrain_surface() {
    uint at = point.material;
    vec4 sizes = FLOATS(rays, at + 9u);
    terrain = Terrain(mat4(1.0), mat4(FLOATS(rays, at + 4u), FLOATS(rays, at + 5u), FLOATS(rays, at + 6u), vec4(0.0)),
        ivec2(0), ivec2(TEXEL(rays, at + 8u).zw), sizes.xy, sizes.zw, FLOATS(rays, at + 10u).x, 0u,
        Layer[](layer_at(at + 11u), layer_at(at + 14u), layer_at(at + 17u), layer_at(at + 20u)));
    return ground_at(v_position, vec2(point.own & 0xffffu, point.own >> 16) + point.local.xz);
}
