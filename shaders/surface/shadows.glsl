// How much of a light reaches a surface. The receiver is lifted along its normal by about a texel, so the bias
// scales with the map.
#include "shadow_maps.glsl"
#include "penumbra.glsl"
#include "contact.glsl"

float shadow_noise() {
    return pixel_noise(gl_FragCoord.xy + frame.tile_origin + 5.588238 * float(frame.sample_index));
}

// Light that comes through a surface meets its far side.
vec3 lit_side(Surface s, vec3 l) {
    return HAS_TRANSMISSION && dot(s.smooth_normal, l) < 0.0 ? -s.smooth_normal : s.smooth_normal;
}

vec3 lifted(Surface s, vec3 l, float texel) {
    float slope = sqrt(saturate(1.0 - square(dot(s.smooth_normal, l))));
    return s.position + lit_side(s, l) * (texel * (0.4 + slope * (HAS_WIDE_PENUMBRAS ? 1.6 : 1.1)) + s.stray * pixel_width(s.position));
}

// With its penumbra, and the contact that the map misses. `size` is the light's angular radius.
float fine_shadow(Surface s, Maps maps, Receiver r, float size, float most) {
    vec3 l = normalize(r.to_light);
    if (!HAS_TRANSMISSION && max(dot(s.smooth_normal, l), dot(s.normal, l)) < -size) return 0.0;
    float noise = shadow_noise(), lit = soft_shadow(maps, r, most, noise);
    if (!HAS_TRANSMISSION && lit > 0.0) lit = min(lit, contact_shadow(s, l, r.texel, size, noise));
    return lit;
}

float sun_shadow(Surface s, uint index) {
    Sun sun = frame.suns[index];
    float depth = dot(s.position, frame.forward);
    // Noise in the choice blends one cascade into the next.
    float noisy = depth + abs(depth) * 0.08 * shadow_noise();
    vec4 passed = step(frame.cascade_ends[0], vec4(noisy)) + step(frame.cascade_ends[1], vec4(noisy));
    uint last = max(sun.cascade_count, 1u) - 1u;
    ShadowMap map = frame.cascades[index * MAX_CASCADES + min(uint(dot(passed, vec4(1.0))), last)];
    Maps maps;
    maps.is_sun = true;
    maps.cascade = map;
    if (HAS_WIDE_PENUMBRAS) s.position = uncovered(s);
    vec3 point = lifted(s, sun.toward, map.texel), at = on_map(map, point);

    float lit;
    if (HAS_WIDE_PENUMBRAS) {
        float size = tan(sun.angular_radius);
        Receiver r = Receiver(point, lit_side(s, sun.toward), sun.toward, mat2x3(frame_around(sun.toward)) * size, false, map.texel);
        // No blocker is before the map's near plane, and no penumbra is wider than the map.
        float most = min((1.0 - at.z) / length(map.rows[2].xyz), 1.0 / (6.0 * length(map.rows[0].xyz) * max(size, 1e-6)));
        lit = fine_shadow(s, maps, r, size, most);
    } else {
        lit = tent(maps, point, 2);
    }
    float outward = max(abs(at.x - 0.5), abs(at.y - 0.5));
    return mix(mix(lit, 1.0, smoothstep(0.485, 0.5, outward)), 1.0, sun.cascade_count == 0u);
}

// `l` is the unit vector to the lamp.
float lamp_shadow(Surface s, Light light, vec3 l) {
    Maps maps;
    maps.is_sun = false;
    maps.first = local_maps[light.shadow];
    maps.first_index = light.shadow;
    float away = distance(s.position, light.position), texel = maps.first.texel * away;
    if (HAS_WIDE_PENUMBRAS) s.position = uncovered(s);
    vec3 point = lifted(s, l, texel) - light.position;
    if (!HAS_WIDE_PENUMBRAS) return tent(maps, point, 2);

    bool is_square = HAS_RECTANGLES && light.kind == LIGHT_RECTANGLE;
    mat2x3 extent = mat2x3(frame_around(l)) * (HAS_SPHERES ? min(light.radius, away) : 0.0);
    if (is_square) extent = mat2x3(light.axis_x, light.axis_y);
    float size = sqrt(dot(extent[0], extent[0]) + (is_square ? dot(extent[1], extent[1]) : 0.0)) / away;
    Receiver r = Receiver(point, lit_side(s, l), -point, extent, is_square, texel);
    return fine_shadow(s, maps, r, size, min(away / maps.first.near, 0.7 / max(size, 1e-6)));
}
