// A terrain's surface. Normals and layers are found for each pixel, so levels of detail leave no seam in them.
// Whoever includes this says how its images are read, and how much a value changes across a pixel.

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
    if (!HAS_IMAGE(4)) return weights;
    vec4 painted = PAINT_TEXEL(texel_of(at));
    weights = painted + weights * max(1.0 - dot(painted, vec4(1.0)), 0.0);
    return weights / dot(weights, vec4(1.0));
}

// A layer's colour and roughness. One without a picture is mottled, so that the ground shows its scale.
#define LAYER(n) vec4(terrain.layers[n].color * (HAS_IMAGE(n) \
    ? LAYER_TEXEL(n, terrain.layers[n].uv + from_anchor * terrain.layers[n].uv_step).rgb : vec3(mottle)), \
    terrain.layers[n].roughness)

// `from_anchor` is in samples.
Surface ground_at(vec3 position, vec2 from_anchor) {
    // Slopes are taken across at least a pixel, so that distant ground does not sparkle.
    vec2 last = vec2(terrain.last_sample), at = clamp(from_anchor + vec2(terrain.anchor), vec2(0.0), last);
    vec2 reach = max(PIXEL_WIDTH(from_anchor, 1.0 / terrain.spacing.x) * 0.5, 1.0);
    vec2 low = max(at - reach, 0.0), high = min(at + reach, last);
    vec4 around = vec4(height_at(vec2(low.x, at.y)), height_at(vec2(at.x, low.y)),
        height_at(vec2(high.x, at.y)), height_at(vec2(at.x, high.y)));
    vec2 rise = (around.zw - around.xy) * terrain.height / ((high - low) * terrain.spacing);
    vec3 normal = normalize(mat3(terrain.normal_matrix) * vec3(-rise.x, 1.0, -rise.y));
    vec2 ground = vec2(degrees(atan(length(rise))), dot(around, vec4(0.25)));

    vec2 metres = at * terrain.spacing;
    const mat2 TURN = mat2(0.8, 0.6, -0.6, 0.8);
    vec3 grain = HAS_GRAIN ? noise(metres, 13.0) + 0.8 * noise(TURN * metres, 2.3) : vec3(0.0);
    if (HAS_GRAIN && !IS_CHEAP) grain += 0.6 * noise(metres * TURN, 0.4);
    float mottle = 1.0 + 0.3 * grain.z;
    vec4 blend = mat4(LAYER(0), LAYER(1), LAYER(2), LAYER(3))
        * layer_weights(at, ground + grain.xy * terrain.softness * 1.5);

    Surface s = plain_surface(position, normal, min(blend.rgb, 1.0));
    s.roughness = blend.a;
    return s;
}
