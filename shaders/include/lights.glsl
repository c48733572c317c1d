// What a lamp is, and what it sends each way. Define PROFILE_VALUE(index) first, to read the buffer of profiles.
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "math.glsl"

// A sphere is a point or a spot, and may have no radius.
const uint LIGHT_DISTANT = 0u, LIGHT_SPHERE = 1u, LIGHT_RECTANGLE = 2u;
const uint NO_SHADOW = ~0u, NO_PROFILE = ~0u;

// Mirrors `lights/record.rs`.
struct Light {
    // Relative to the eye.
    vec3 position;
    // Zero for a distant light.
    float inverse_range_squared;
    // The greatest candela, or a distant light's lux, times the exposure.
    vec3 intensity;
    // The cone's falloff is saturate(cosine * cone_scale + cone_offset) squared.
    float cone_scale;
    // The way that it shines.
    vec3 direction;
    float cone_offset;
    // From a rectangle's centre to the middles of two sides. For the others, their unit X and Y.
    vec3 axis_x;
    // The first of its shadow maps.
    uint shadow;
    vec3 axis_y;
    // Where its profile starts.
    uint profile;
    uint kind;
    float radius;
    uint casts_shadows;
};

// glTF's fade toward the range, by the squared distance from the light's centre.
float range_window(Light light, float squared) {
    return saturate(1.0 - square(squared * light.inverse_range_squared));
}

// `away` is a unit vector from the light, here and below.
float cone_falloff(Light light, vec3 away) {
    return square(saturate(dot(away, light.direction) * light.cone_scale + light.cone_offset));
}

// A profile is its counts of rows and columns, then the table that `asset/profile.rs` describes.
float profile_falloff(Light light, vec3 away) {
    if (light.profile == NO_PROFILE) return 1.0;
    uint rows = uint(PROFILE_VALUE(light.profile)), columns = uint(PROFILE_VALUE(light.profile + 1u));
    vec2 aside = vec2(dot(away, light.axis_x), dot(away, light.axis_y));
    float down = saturate(atan(length(aside), dot(away, light.direction)) / PI) * float(rows - 1u);
    float around = fract(atan(aside.y, aside.x == 0.0 ? 1e-20 : aside.x) / (2.0 * PI)) * float(columns);
    uint row = min(uint(down), rows - 2u), column = min(uint(around), columns - 1u);
    uint start = light.profile + 2u + row * columns;
    uint here = start + column, next = column + 1u == columns ? start : here + 1u;
    vec2 pair = mix(
        vec2(PROFILE_VALUE(here), PROFILE_VALUE(here + columns)),
        vec2(PROFILE_VALUE(next), PROFILE_VALUE(next + columns)),
        around - float(column));
    return mix(pair.x, pair.y, down - float(row));
}

// The candela of the whole lamp, as it is from afar.
vec3 light_intensity(Light light, vec3 away) {
    float facing = light.kind == LIGHT_RECTANGLE ? max(dot(away, light.direction), 0.0) : 1.0;
    return light.intensity * (facing * cone_falloff(light, away) * profile_falloff(light, away));
}

float rectangle_area(Light light) {
    return 4.0 * max(abs(dot(cross(light.axis_x, light.axis_y), light.direction)), 1e-20);
}

// The same in every direction on the side that shines.
vec3 rectangle_radiance(Light light) {
    return light.intensity / rectangle_area(light);
}

#endif
