// What the air and the clouds put before a surface, whose position is in metres from the eye.
#ifndef AIR_VIEW_GLSL
#define AIR_VIEW_GLSL

#include "light.glsl"

// Puts the clouds of the view's own picture before a veil that ends at `position`.
Veil behind_clouds(Veil veil, vec3 position, float distance) {
    vec4 clip = AIR.clouds_from_relative * vec4(position, 1.0);
    vec2 size = AIR.clouds_size, at = clamp((clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5) * size - 0.5, vec2(0.0), size - 1.0);
    vec4 cloud = atlas_texel(CLOUDS_CORNER + at);
    vec2 reach = atlas_texel(CLOUDS_CORNER + vec2(size.x, 0.0) + at).xy / max(cloud.a, 1e-6);
    cloud *= saturate(0.5 + 0.5 * (distance - reach.x) / max(reach.y, 1e-9));
    return Veil(veil.glow * (1.0 - cloud.a) + cloud.rgb, veil.left * (1.0 - cloud.a));
}

// Exposed. Only what is seen `is_direct` has clouds before it.
Veil veil_between(vec3 origin, vec3 direction, float metres, bool is_direct) {
    // Nearby land may lie under sea level. From above, what does is the planet's own coarse triangles.
    float deepest = mix(-0.15, 0.0, saturate(AIR.height - 0.2));
    Sight sight = sight_along(in_air(origin), direction);
    float distance = max(metres, 0.0) * AIR.per_metre, end = sight.start + distance;
    if (sinks_to(sight, deepest)) end = min(end, -half_chord(sight, deepest));
    Veil veil = air_until(sight, end, IS_CHEAP ? 8.0 : 14.0);
    if (HAS_CLOUD_LAYER && is_direct) veil = behind_clouds(veil, origin + direction * metres, distance);
    return Veil(veil.glow * frame.exposure, veil.left);
}

// `color` at a position, as the eye sees it.
vec3 seen_through_air(vec3 color, vec3 position) {
    vec3 direction = -toward_eye(position);
    float metres = dot(position, direction);
    Veil veil = veil_between((position - direction * metres) * (1.0 - frame.perspective), direction, metres, true);
    return color * veil.left + veil.glow;
}

#endif
