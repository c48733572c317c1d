// The sky as rays see it, and directions toward its brighter parts.
#include "../air/sky.glsl"

layout(set = 0, binding = 2) uniform sampler2D sky_light;

// Mirrors `rays/sky.rs`: a quadtree over the picture, whose texels each hold the chances of four children.
const uint SKY_LEVELS = 7u, SKY_SIDE = 1u << SKY_LEVELS;

// What lights the scene. It lacks the sun, which is a light of its own.
vec3 sky_radiance(vec3 direction) {
    return mix(textureLod(sky_light, equirectangular(to_sky(direction)), 0.0).rgb * frame.sky_scale, far_sky.rgb, far_sky.a);
}

// What the eye sees, `is_direct` or in a mirror. `light` is the sky's radiance there.
vec3 backdrop(vec3 origin, vec3 direction, vec3 light, bool is_direct) {
    if (HAS_AIR) return is_direct ? air_backdrop(origin * (1.0 - frame.perspective), direction, 1e30) : light;
    vec3 d = to_sky(direction), color = light;
    if (is_direct) {
        color = frame.backdrop_scale;
        if (HAS_SKY_PICTURE) color *= textureLod(sky_picture, equirectangular(d), 0.0).rgb;
        if (distance(direction, trace.to_disc) < trace.disc_radius) color += trace.disc_radiance;
    }
    if (HAS_STARS) color += starfield(d, frame.pixel_angle) * frame.stars;
    if (HAS_CLOUDS && frame.cloud_cover * trace.weight > 0.0) {
        vec4 layer = clouds(d, to_sky(trace.to_disc), frame.cloud_cover, trace.cloud_lit, trace.cloud_shaded, 7);
        color = mix(color, layer.rgb, layer.a);
    }
    return color;
}

float cell_density(float chance, float height) {
    return chance * float(SKY_SIDE * SKY_SIDE) / (2.0 * PI * PI * sqrt(max(1.0 - height * height, 1e-8)));
}

// Of `toward_sky` choosing a direction.
float sky_density(vec3 direction) {
    if (trace.sky == NONE) return 0.0;
    uvec2 cell = min(uvec2(equirectangular(to_sky(direction)) * float(SKY_SIDE)), SKY_SIDE - 1u);
    vec4 chances = FLOATS(rays, trace.sky + (SKY_SIDE * SKY_SIDE / 4u - 1u) / 3u + interleaved(cell >> 1));
    vec2 row = (cell.y & 1u) != 0u ? chances.zw : chances.xy;
    return cell_density((cell.x & 1u) != 0u ? row.y : row.x, direction.y);
}

vec3 toward_sky(vec2 random, out float density) {
    uint node = 0u;
    vec2 cell = vec2(0.0);
    float chance = 0.0;
    for (uint level = 0u; level < SKY_LEVELS; level++) {
        vec4 chances = FLOATS(rays, trace.sky + node);
        bool is_upper = takes_first(random.y, (chances.x + chances.y) / dot(chances, vec4(1.0)));
        vec2 row = is_upper ? chances.xy : chances.zw;
        bool is_left = takes_first(random.x, row.x / (row.x + row.y));
        chance = is_left ? row.x : row.y;
        cell = cell * 2.0 + vec2(!is_left, !is_upper);
        node = node * 4u + 1u + uint(!is_left) + 2u * uint(!is_upper);
    }
    vec2 uv = (cell + random) / float(SKY_SIDE), level = around(uv.x - 0.5) * sin(uv.y * PI), turn = frame.sky_turn;
    density = cell_density(chance, cos(uv.y * PI));
    return vec3(turn.x * level.x + turn.y * level.y, cos(uv.y * PI), turn.x * level.y - turn.y * level.x);
}
