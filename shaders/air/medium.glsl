// Light in the air; mirrors `air/medium.rs` and `air/tables.rs` of the scene crate. Lengths are in scale heights,
// points count from the planet's centre, and light is in nits and lux, before the exposure.
#ifndef AIR_MEDIUM_GLSL
#define AIR_MEDIUM_GLSL

#include "../include/features.glsl"
#include "../include/frame.glsl"
#include "atlas.glsl"

#define AIR frame.air

const float AIR_TOP = 12.5, HAZE_HEIGHT = 0.15, OZONE_HEIGHT = 3.125, OZONE_REACH = 1.875;

vec3 in_air(vec3 position) {
    return AIR.up * (AIR.radius + AIR.height) + position * AIR.per_metre;
}

vec3 turned_by(vec4 quaternion, vec3 v) {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

// The sine of the angle by which the horizon lies under the level.
float dip_at(float height) {
    return sqrt(height * (2.0 * AIR.radius + height)) / (AIR.radius + height);
}

// A `rise` is the sine of a direction's elevation.
vec3 air_transmittance(float height, float rise) {
    float entering = -sqrt(max(1.0 - (1.0 - rise * rise) * square((AIR.radius + height) / (AIR.radius + AIR_TOP)), 0.0));
    rise = height > AIR_TOP ? max(entering, rise) : rise;
    height = min(height, AIR_TOP);
    float dip = dip_at(height);
    return exp(read_map(TRANSMITTANCE_MAP, sqrt(vec2(max(rise + dip, 0.0) / (1.0 + dip), height / AIR_TOP))));
}

// The part of a light as wide as the sun that reaches a height.
vec3 direct_through_air(float height, float rise) {
    float risen = saturate(0.5 + (rise + dip_at(height)) * (AIR.radius + height) / (2.0 * 0.0047 * AIR.radius));
    return air_transmittance(height, rise) * risen;
}

vec3 by_elevation(ivec4 map, float height, float rise) {
    return exp(read_map(map, vec2(0.5 + 0.5 * sign(rise) * sqrt(abs(rise)), sqrt(height / AIR_TOP))));
}

// What the sky alone gives a level surface.
vec3 skylight_at(float height, vec3 up) {
    vec3 lux = AIR.sun_lux * by_elevation(SKYLIGHT_MAP, height, dot(up, AIR.to_sun));
    if (HAS_MOON) lux += AIR.moon_lux * by_elevation(SKYLIGHT_MAP, height, dot(up, AIR.to_moon));
    return lux;
}

float henyey_greenstein(float cosine, float forward) {
    float spread = 1.0 + forward * forward - 2.0 * forward * cosine;
    return (1.0 - forward * forward) / (4.0 * PI * spread * sqrt(spread));
}

// Of gas and of haze.
vec2 air_phases(float cosine) {
    float haze = 0.85 * henyey_greenstein(cosine, 0.6) + 0.15 * henyey_greenstein(cosine, 0.88);
    return vec2(3.0 / (16.0 * PI) * (1.0 + cosine * cosine), haze);
}

// Distances along it count from where it passes nearest to the centre, which keeps their digits from afar.
struct Sight {
    vec3 nearest;
    vec3 direction;
    // How far that is under sea level.
    float under;
    float start;
};

Sight sight_along(vec3 origin, vec3 direction) {
    vec3 nearest = cross(direction, cross(origin, direction));
    return Sight(nearest, direction, AIR.radius - length(nearest), dot(origin, direction));
}

// Where it leaves the sphere at a height, having entered as far before zero.
float half_chord(Sight sight, float height) {
    return sqrt(max(sight.under + height, 0.0) * (2.0 * AIR.radius - sight.under + height));
}

bool sinks_to(Sight sight, float height) {
    return sight.start < 0.0 && sight.under > -height;
}

// What lies before the end of a ray: its radiance, and the part of the end's that it lets through.
struct Veil {
    vec3 glow;
    vec3 left;
};

// What gas and haze scatter of one light. `overcast` of it comes by way of clouds.
vec3 scattered_light(vec3 gas, vec3 haze, vec2 phases, float height, float rise, float overcast) {
    vec3 direct = direct_through_air(height, rise), again = by_elevation(SCATTERED_MAP, height, rise);
    vec3 clear = (gas * phases.x + haze * phases.y) * direct + (gas + haze) * again;
    return mix(clear, (gas + haze) * (0.06 * max(rise, 0.0) * direct + 0.4 * again), overcast);
}

// The air as far as `end`, in at most about `most` steps. They grow as squares from the ray's lowest point, and a
// short ray takes fewer of the same steps, so that neighbours differ smoothly.
Veil air_until(Sight sight, float end, float most) {
    float outer = half_chord(sight, AIR_TOP), from = max(sight.start, -outer), to = max(min(end, outer), from);
    float lowest = clamp(0.0, from, to), before = sqrt(lowest - from), after = sqrt(to - lowest);
    float stride = max((before + after) / most, 3.0 / most);
    vec2 sun = air_phases(dot(sight.direction, AIR.to_sun)), moon = air_phases(dot(sight.direction, AIR.to_moon));
    Veil veil = Veil(vec3(0.0), vec3(1.0));
    for (float nth = floor(-before / stride); nth * stride < after; nth++) {
        vec2 roots = clamp(vec2(nth, nth + 1.0) * stride, -before, after), ends = roots * abs(roots);
        vec3 point = sight.nearest + sight.direction * (lowest + 0.5 * (ends.x + ends.y));
        float span = ends.y - ends.x, distance = length(point), height = max(distance - AIR.radius, 0.0);
        vec3 gas = AIR.gas * exp(-height), haze = AIR.haze * exp(-height / HAZE_HEIGHT), up = point / distance;
        vec3 depth = (gas + haze + AIR.ozone * max(1.0 - abs(height - OZONE_HEIGHT) / OZONE_REACH, 0.0)) * span;
        vec3 left = exp(-depth), mean = mix((1.0 - left) / max(depth, 1e-2), 1.0 - 0.5 * depth, lessThan(depth, vec3(1e-2)));
        haze *= AIR.haze_color;
        float overcast = 0.0;
        if (HAS_CLOUD_LAYER) overcast = AIR.overcast * saturate(1.5 - (height - AIR.cloud_base) / AIR.cloud_thickness);
        vec3 light = AIR.sun_lux * scattered_light(gas, haze, sun, height, dot(up, AIR.to_sun), overcast);
        if (HAS_MOON) light += AIR.moon_lux * scattered_light(gas, haze, moon, height, dot(up, AIR.to_moon), overcast);
        veil.glow += veil.left * mean * span * light;
        veil.left *= left;
    }
    return veil;
}

#endif
