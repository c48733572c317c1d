// A planet where a ray meets it; mirrors `planet/traced.rs`. A piece's own number is where its tile's numbers start.
#include "planet.glsl"

Shape planet_shape;
Nature planet_cover;
#define shape planet_shape
#define cover planet_cover

#define HAS_COLOR_MAP HAS(surface_textures, 0)
#define HAS_HEIGHT_MAP HAS(surface_textures, 1)
#define IS_ROUGH IS_PROBING
#define HAS_CRATERS (!IS_PROBING && shape.craters > 0.0)
#define COLOR_MAP(uv, width) ray_texel(point.first_texture, uv, 1.4 * width).rgb
#define HEIGHT_MAP(uv, width) ray_texel(point.first_texture + (surface_textures & 1u), uv, 1.4 * width).r
#include "cover.glsl"

Surface planet_surface() {
    uint at = point.material, tile = at + point.own;
    vec4 a = FLOATS(rays, at), b = FLOATS(rays, at + 1u), d = FLOATS(rays, at + 3u), e = FLOATS(rays, at + 4u);
    uvec4 c = TEXEL(rays, at + 2u), cell = TEXEL(rays, tile);
    shape = Shape(a.xyz, a.w, b.xyz, b.w, c.x, int(c.y), int(c.z), uintBitsToFloat(c.w), d.x, d.y, d.z, d.w,
        e.xy, e.z, e.w);
    vec4 soil = FLOATS(rays, at + 5u), climate = FLOATS(rays, at + 6u), from_home = FLOATS(rays, tile + 2u);
    cover = Nature(soil.rgb, soil.a, climate.x, climate.y, vec2(0.0));

    vec3 normal = normalize(point.normal * point.linear);
    vec4 site = vec4(0.0);
    // Only a tile that a site has bent keeps its vertices' normals and colours.
    if (cell.w != 0u) {
        uvec3 v = tile + 3u + point.vertices;
        uvec2 p = TEXEL(rays, v.x).xy, q = TEXEL(rays, v.y).xy, r = TEXEL(rays, v.z).xy;
        normal = normalize(mat3(unpackSnorm4x8(p.x).xyz, unpackSnorm4x8(q.x).xyz, unpackSnorm4x8(r.x).xyz) * point.weights);
        site = mat3x4(unpackUnorm4x8(p.y), unpackUnorm4x8(q.y), unpackUnorm4x8(r.y)) * point.weights;
    }
    // Light that has bounced shows only the broad colours.
    float broad = shape.radius / float(1 << shape.first + (IS_PROBING ? 0 : 4));
    float width = point.width > 0.0 ? 1.5 * point.width / length(point.linear[0]) : broad;
    Origin origin = Origin(ivec3(cell.xyz), FLOATS(rays, tile + 1u).xyz, from_home.xyz, from_home.w);
    float handedness;
    Surface s = planet_at(v_position, origin, point.local, normal_matrix(point.linear, handedness), width, normal, site);
    s.smooth_normal = s.normal;
    return s;
}

#undef shape
#undef cover
