// A terrain's surface. Normals and layers are found for each pixel, so levels of detail leave no seam in them.
// Whoever includes this says how its images are read, and how much a value changes across a pixel.
#include "cover.glsl"

vec2 texel_of(vec2 at) { return (at + 0.5) / vec2(terrain.last_sample + 1); }
float height_at(vec2 at) { return HEIGHT_TEXEL(texel_of(at)).r; }

// Three smooth noises in -0.5..0.5, which fade to nothing before their cells shrink to a pixel.
vec3 noise(vec2 metres, float size) {
    vec2 at = metres / size;
    ivec3 cell = ivec3(floor(at), 0);
    vec2 t = smoothstep(0.0, 1.0, fract(at));
    vec3 near = mix(hash3(cell), hash3(cell + ivec3(1, 0, 0)), t.x);
    vec3 far = mix(hash3(cell + ivec3(0, 1, 0)), hash3(cell + ivec3(1, 1, 0)), t.x);
    return (mix(near, far, t.y) - 0.5) * saturate(1.5 - 2.0 * length(PIXEL_WIDTH(at, 1.0 / size)));
}

// How much of each layer shows; mirrors `Land::weights`.
vec4 layer_weights(vec2 at, vec2 ground) {
    vec4 weights = vec4(1, 0, 0, 0);
    vec2 softness = max(terrain.softness, PIXEL_WIDTH(ground, 0.0));
    for (int layer = 1; layer < 4; layer++) {
        vec4 limits = terrain.layers[layer].limits;
        vec2 inside = saturate(min(ground - limits.xy, limits.zw - ground) / softness * 0.5 + 0.5);
        weights = mix(weights, vec4(equal(ivec4(layer), ivec4(0, 1, 2, 3))), inside.x * inside.y);
    }
    if (!HAS(SWITCHES, PAINTED)) return weights;
    vec4 painted = PAINT_TEXEL(texel_of(at));
    weights = painted + weights * max(1.0 - dot(painted, vec4(1.0)), 0.0);
    return weights / dot(weights, vec4(1.0));
}

// Where textured layers meet, one gives way to the other in patches, which merge into a blend with distance.
vec4 in_patches(vec4 weights, vec3 patches) {
    weights *= exp2(2.2 * vec4(patches, -patches.x));
    weights *= weights;
    return weights / dot(weights, vec4(1.0));
}

#define ADD_LAYER(nth, layer, colors, normals, gloss) if (weights[nth] > 0.001) { \
    Cover own = cover_at(site, nth, layer, colors, normals, gloss); \
    float part = weights[nth]; \
    sum = Cover(sum.color + own.color * part, sum.roughness + own.roughness * part, \
        sum.metallic + own.metallic * part, sum.lean + own.lean * part); \
}

// `from_anchor` is in samples, and `height` in metres.
Surface ground_at(vec3 position, vec2 from_anchor, float height) {
    // Slopes are taken across at least a pixel, so that distant ground does not sparkle.
    vec2 last = vec2(terrain.last_sample), at = clamp(from_anchor + vec2(terrain.anchor), vec2(0.0), last);
    vec2 reach = max(PIXEL_WIDTH(from_anchor, 1.0 / terrain.spacing.x) * 0.5, 1.0);
    vec2 low = max(at - reach, 0.0), high = min(at + reach, last);
    vec4 around = vec4(height_at(vec2(low.x, at.y)), height_at(vec2(at.x, low.y)),
        height_at(vec2(high.x, at.y)), height_at(vec2(at.x, high.y)));
    vec2 rise = (around.zw - around.xy) * terrain.height / ((high - low) * terrain.spacing);
    vec3 up = normalize(vec3(-rise.x, 1.0, -rise.y));
    vec2 ground = vec2(degrees(atan(length(rise))), dot(around, vec4(0.25)));

    vec2 metres = at * terrain.spacing;
    const mat2 TURN = mat2(0.8, 0.6, -0.6, 0.8);
    vec3 grain = HAS_GRAIN ? noise(metres, 13.0) + 0.8 * noise(TURN * metres, 2.3) : vec3(0.0);
    if (HAS_GRAIN && !IS_CHEAP) grain += 0.6 * noise(metres * TURN, 0.4);
    vec4 weights = layer_weights(at, ground + grain.xy * terrain.softness * 1.5);

    vec3 near = vec3(from_anchor * terrain.spacing, height).xzy;
    Site site = Site(near, vec3(metres, height).xzy, PIXEL_STEPS(near, up), 0, 1.0 + 0.3 * grain.z);
    if ((SWITCHES >> WRAPPED & 15u) != 0u) {
        // Sheared by the height, so that it varies up a cliff too.
        vec2 sheared = metres + height * vec2(0.8, -0.6);
        vec3 patches = HAS_GRAIN ? noise(TURN * sheared, 1.1) + noise(sheared, 0.23) + noise(sheared * TURN, 0.05) : vec3(0.0);
        vec3 tracts = HAS_GRAIN && !IS_CHEAP ? noise(sheared, 5.0) + noise(sheared * TURN, 37.0) : vec3(0.0);
        vec3 facing = abs(up) * (1.0 + 0.25 * patches);
        site.side = facing.y >= max(facing.x, facing.z) ? 0 : facing.z > facing.x ? 1 : 2;
        weights = in_patches(weights, patches + tracts);
    }
    Cover sum = Cover(vec3(0.0), 0.0, 0.0, vec3(0.0));
    EACH_LAYER(ADD_LAYER)

    mat3 turn = mat3(terrain.normal_matrix);
    Surface s = plain_surface(position, normalize(turn * up), min(sum.color, 1.0));
    s.normal = normalize(turn * (up + sum.lean - up * dot(up, sum.lean)));
    s.roughness = sum.roughness;
    s.metallic = sum.metallic;
    // Blades and crumbs shade one another's gloss, which would otherwise grey the distance.
    float wrapped = 0.0;
    for (int layer = 0; layer < 4; layer++) wrapped += HAS(SWITCHES, WRAPPED + layer) ? weights[layer] : 0.0;
    s.f90 = 1.0 - 0.7 * wrapped * smoothstep(0.6, 0.8, sum.roughness);
    s.f0 *= s.f90;
    return s;
}
