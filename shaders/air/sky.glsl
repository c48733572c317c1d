// What a ray sees that meets nothing: the air, and behind it the bare planet or the sun, the moon and the stars.
#include "view.glsl"
#include "../sky/radiance.glsl"

// The sky's map has more rows near the horizon, and more columns near the sun.
vec3 sky_map_direction(vec2 at) {
    float around = PI * (2.0 * at.x - 1.0) * abs(2.0 * at.x - 1.0), above = AIR.sky_span * at.y * at.y;
    vec2 horizon = AIR.horizon, from_nadir = mat2(horizon, -horizon.y, horizon.x) * vec2(cos(above), sin(above));
    return (AIR.sunward * cos(around) + cross(AIR.sunward, AIR.up) * sin(around)) * from_nadir.y - AIR.up * from_nadir.x;
}

// The sine and the cosine of the angle from the horizon up to a direction.
vec2 above_horizon(vec3 direction) {
    vec2 from_nadir = vec2(-dot(direction, AIR.up), length(cross(direction, AIR.up))), horizon = AIR.horizon;
    return vec2(from_nadir.y * horizon.x - from_nadir.x * horizon.y, dot(from_nadir, horizon));
}

vec3 mapped_sky(vec3 direction) {
    vec2 above = above_horizon(direction);
    float around = atan(dot(direction, cross(AIR.sunward, AIR.up)), dot(direction, AIR.sunward) + 1e-20);
    float height = atan(max(above.x, 0.0), above.y) / AIR.sky_span;
    return read_map(SKY_MAP, vec2(0.5 + 0.5 * sign(around) * sqrt(abs(around) / PI), sqrt(height)));
}

// The planet as a matte ball, with the air before it.
vec3 bare_planet(Sight sight, float most_steps) {
    float end = max(-half_chord(sight, 0.0), sight.start);
    vec3 up = normalize(sight.nearest + sight.direction * end), lux = skylight_at(0.0, up);
    float rise = dot(up, AIR.to_sun), shade = 1.0;
    if (HAS_CLOUD_LAYER) shade = mix(0.3, 1.0, cloud_shadow(up * AIR.radius, AIR.to_sun, cloud_blur(end - sight.start)));
    lux += AIR.sun_lux * direct_through_air(0.0, rise) * (max(rise, 0.0) * shade);
    rise = dot(up, AIR.to_moon);
    if (HAS_MOON) lux += AIR.moon_lux * direct_through_air(0.0, rise) * max(rise, 0.0);
    Veil veil = air_until(sight, end, most_steps);
    return veil.glow + veil.left * AIR.ground_color * lux / PI;
}

// How much of a pixel a disc covers.
float disc_cover(vec3 direction, vec3 centre, float radius) {
    return saturate((radius - distance(direction, centre)) / AIR.pixel_angle + 0.5);
}

// Its dust is as bright at the limb as in the middle, wherever the sun is well up.
vec3 moon_face(vec3 direction) {
    const float ALBEDO = 0.11, EARTHSHINE = 1e-4;
    vec3 across = (direction - AIR.to_moon) / max(AIR.moon_radius, 1e-9);
    float facing = sqrt(max(1.0 - dot(across, across), 0.02));
    vec3 normal = normalize(across - AIR.to_moon * facing);
    float lit = max(dot(normal, AIR.to_sun), 0.0);
    vec2 face = (across * frame_around(AIR.to_moon)).xy;
    float seas = smoothstep(0.42, 0.58, cloud_noise(face * 1.9 + 7.0, 4));
    return AIR.sun_lux * (ALBEDO / PI * mix(1.15, 0.62, seas) * (2.0 * lit / (lit + facing) + EARTHSHINE));
}

// Exposed. The sun's disc is drawn no brighter than `brightest_disc`.
vec3 air_backdrop(vec3 origin, vec3 direction, float brightest_disc) {
    Sight sight = sight_along(in_air(origin), direction);
    // Near the ground the eye's height has digits that its position has lost.
    float under = (square(sight.start) - AIR.height * (2.0 * AIR.radius + AIR.height)) / (2.0 * AIR.radius - sight.under);
    sight.under = mix(sight.under, under, frame.perspective * step(AIR.height, 1.0));
    Veil veil = Veil(vec3(0.0), vec3(0.0));
    vec3 beyond = vec3(0.0);
    if (sinks_to(sight, 0.0)) {
        veil.glow = bare_planet(sight, IS_CHEAP ? 8.0 : 14.0);
    } else {
        veil = Veil(mapped_sky(direction), air_transmittance(AIR.height, dot(direction, AIR.up)));
        if (HAS_STARS) beyond = starfield(turned_by(AIR.to_stars, direction), AIR.pixel_angle) * frame.stars;
        float moon = disc_cover(direction, AIR.to_moon, AIR.moon_radius) * sign(AIR.moon_radius);
        if (moon > 0.0) beyond = mix(beyond, moon_face(direction) * frame.exposure, moon);
    }
    if (HAS_CLOUD_LAYER) veil = behind_clouds(veil, origin + direction * (1e4 / AIR.per_metre), 1e30);
    vec3 disc = AIR.sun_lux * veil.left * (AIR.sun_disc * frame.exposure);
    disc *= disc_cover(direction, AIR.to_sun, AIR.sun_radius) / max(max3(disc) / brightest_disc, 1.0);
    return veil.glow * frame.exposure + beyond * veil.left + disc;
}
