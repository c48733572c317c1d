// Shadow lookups. The receiver is lifted along its normal by about a texel, so the bias scales with the map.

layout(set = 0, binding = 8) uniform sampler2DShadow sun_shadows;
layout(set = 0, binding = 9) uniform sampler2DShadow local_shadows;

// A tent filter, three or five texels wide, from four or nine bilinear comparisons.
float filter_shadow(sampler2DShadow atlas, vec3 at, vec2 corner, float side) {
    vec2 texel = 1.0 / vec2(textureSize(atlas, 0));
    vec2 scale = side * vec2(1.0, texel.y / texel.x);
    vec2 uv = corner + clamp(at.xy * scale, 3.0 * texel, scale - 3.0 * texel);
    int taps = HAS_WIDE_PENUMBRAS ? 3 : 2;
    float sum = 0.0;
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            vec2 offset = vec2(x, y) - 0.5 * float(taps - 1);
            sum += textureLod(atlas, vec3(uv + offset * texel, at.z), 0.0);
        }
    }
    return sum / float(taps * taps);
}

vec3 lifted(Surface s, vec3 to_light, float texel) {
    float slope = sqrt(saturate(1.0 - square(dot(s.smooth_normal, to_light))));
    // Light that comes through a surface meets its far side.
    float side = HAS_TRANSMISSION && dot(s.smooth_normal, to_light) < 0.0 ? -1.0 : 1.0;
    return s.position + s.smooth_normal * (side * texel * (0.4 + slope * (HAS_WIDE_PENUMBRAS ? 1.6 : 1.1)));
}

vec3 on_map(ShadowMap map, vec3 position) {
    return vec4(position, 1.0) * mat3x4(map.rows[0], map.rows[1], map.rows[2]);
}

float sun_shadow(Surface s, uint index) {
    Sun sun = frame.suns[index];
    float depth = dot(s.position, frame.forward);
    // Noise in the choice blends one cascade into the next.
    float noisy = depth + abs(depth) * 0.08 * pixel_noise(gl_FragCoord.xy + frame.tile_origin + 5.588238 * float(frame.sample_index));
    vec4 passed = step(frame.cascade_ends[0], vec4(noisy)) + step(frame.cascade_ends[1], vec4(noisy));
    uint last = max(sun.cascade_count, 1u) - 1u;
    ShadowMap map = frame.cascades[index * MAX_CASCADES + min(uint(dot(passed, vec4(1.0))), last)];
    vec3 at = on_map(map, lifted(s, sun.toward, map.texel));
    // Past the map's depth lies only ground, which whatever was drawn still shades.
    float lit = filter_shadow(sun_shadows, vec3(at.xy, max(at.z, 1e-6)), map.corner, map.side);
    float outward = max(abs(at.x - 0.5), abs(at.y - 0.5));
    return mix(mix(lit, 1.0, smoothstep(0.485, 0.5, outward)), 1.0, sun.cascade_count == 0u);
}

// A perspective shadow map of a point or spot light.
struct LocalShadow {
    // From a position relative to the light, to the tile's 0..1 square and depth.
    mat4 tile_from_light;
    vec2 corner;
    float side;
    // A texel's width at one metre.
    float texel;
};

layout(set = 0, binding = 5) readonly buffer LocalShadows { LocalShadow local_maps[]; };

// `first` is the light's first map. A cube has six: +X, -X, +Y, -Y, +Z, -Z.
float local_shadow(Surface s, vec3 light, vec3 to_light, uint first, bool cube) {
    float texel = local_maps[first].texel * distance(s.position, light);
    vec3 away = lifted(s, to_light, texel) - light;
    vec3 size = abs(away);
    uint axis = size.x >= max(size.y, size.z) ? 0u : size.y >= size.z ? 1u : 2u;
    LocalShadow map = local_maps[first + (cube ? axis * 2u + uint(away[axis] < 0.0) : 0u)];
    vec4 at = map.tile_from_light * vec4(away, 1.0);
    return filter_shadow(local_shadows, at.xyz / at.w, map.corner, map.side);
}
