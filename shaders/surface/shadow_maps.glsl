// Reads the shadow maps of suns and lamps in one way.

layout(set = 0, binding = 8) uniform texture2D sun_atlas;
layout(set = 0, binding = 9) uniform texture2D lamp_atlas;
// Apart from the images, whose depths are also read as they are.
layout(set = 0, binding = 17) uniform samplerShadow comparison;
#define COMPARED(atlas) sampler2DShadow(atlas, comparison)
#define UNCOMPARED(atlas) sampler2D(atlas, comparison)

// One perspective map of a lamp; mirrors `local_shadows.rs`, which lists the faces.
struct LocalShadow {
    // The X and Z of the frame that the lamp's faces look along.
    vec3 across;
    float near;
    vec3 ahead;
    // From a slope to the tile's 0..1 square.
    float zoom;
    vec2 corner;
    float side;
    // A texel's width at one metre.
    float texel;
    uint faces;
};

layout(set = 0, binding = 5) readonly buffer LocalShadows { LocalShadow local_maps[]; };

// The maps of one light. Points are relative to the eye for a sun, and to the light for a lamp.
struct Maps {
    bool is_sun;
    ShadowMap cascade;
    LocalShadow first;
    uint first_index;
};

// A point in a tile's 0..1 square with its depth, and that tile.
struct Lookup {
    vec3 at;
    vec2 corner;
    float side;
};

vec3 on_map(ShadowMap map, vec3 position) {
    return vec4(position, 1.0) * mat3x4(map.rows[0], map.rows[1], map.rows[2]);
}

Lookup look_up(Maps maps, vec3 point) {
    if (maps.is_sun) return Lookup(on_map(maps.cascade, point), maps.cascade.corner, maps.cascade.side);
    LocalShadow first = maps.first;
    vec3 own = point * mat3(first.across, cross(first.ahead, first.across), first.ahead), size = abs(own);
    bool along_z = first.faces == 1u || (first.faces == 6u ? size.z : own.z) >= max(size.x, size.y);
    bool along_x = size.x >= size.y;
    vec3 turned = along_z ? own : along_x ? own.yzx : own.zxy;
    uint behind = uint(turned.z < 0.0), face = along_z ? behind * 5u : behind + (along_x ? 1u : 3u);
    float nearness = 1.0 / max(abs(turned.z), 1e-20);
    vec2 slope = vec2(turned.x, turned.z < 0.0 ? -turned.y : turned.y) * nearness;
    vec2 corner = local_maps[maps.first_index + min(face, first.faces - 1u)].corner;
    return Lookup(vec3(0.5 + slope * first.zoom, first.near * nearness), corner, first.side);
}

vec2 atlas_size(Maps maps) {
    return vec2(maps.is_sun ? textureSize(UNCOMPARED(sun_atlas), 0) : textureSize(UNCOMPARED(lamp_atlas), 0));
}

// The place in the atlas, far enough inside the tile for a filter.
vec2 in_atlas(Maps maps, Lookup lookup) {
    vec2 texel = 1.0 / atlas_size(maps), scale = lookup.side * vec2(1.0, texel.y / texel.x);
    return lookup.corner + clamp(lookup.at.xy * scale, 3.0 * texel, scale - 3.0 * texel);
}

// A bilinear comparison. Past a sun's depth lies only ground, which whatever was drawn still shades.
float compare(Maps maps, vec2 uv, float depth) {
    if (maps.is_sun) return textureLod(COMPARED(sun_atlas), vec3(uv, max(depth, 1e-9)), 0.0);
    return textureLod(COMPARED(lamp_atlas), vec3(uv, depth), 0.0);
}

// 0 where nothing was drawn.
float stored_depth(Maps maps, Lookup lookup) {
    ivec2 texel = ivec2(in_atlas(maps, lookup) * atlas_size(maps));
    return maps.is_sun ? texelFetch(UNCOMPARED(sun_atlas), texel, 0).r : texelFetch(UNCOMPARED(lamp_atlas), texel, 0).r;
}

// A tent filter, from so many comparisons each way, a texel apart.
float tent(Maps maps, vec3 point, const int taps) {
    Lookup lookup = look_up(maps, point);
    vec2 uv = in_atlas(maps, lookup), texel = 1.0 / atlas_size(maps);
    float sum = 0.0;
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            sum += compare(maps, uv + (vec2(x, y) - 0.5 * float(taps - 1)) * texel, lookup.at.z);
        }
    }
    return sum / float(taps * taps);
}
