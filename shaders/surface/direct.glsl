// Light from suns and lamps.

layout(set = 0, binding = 15) readonly buffer Profiles { float profiles[]; };
#define PROFILE_VALUE(index) profiles[index]
#include "../include/lights.glsl"

#include "reflection.glsl"
#include "sphere_light.glsl"
#include "rectangle_light.glsl"
#include "shadows.glsl"

vec3 sun_light(Surface s, Response r) {
    vec3 color = vec3(0.0);
    for (uint i = 0u; i < SUN_COUNT; i++) {
        Sun sun = frame.suns[i];
        vec3 lit = light_through_air(i, s.position) * (HAS_SUN_SHADOWS ? sun_shadow(s, i) : 1.0);
        color += reflected(s, r, sun.toward, sun.angular_radius) * sun.illuminance * lit;
    }
    return color;
}

layout(set = 0, binding = 3) readonly buffer Lights { Light lights[]; };
// Where each cluster's list starts, one more entry to end the last, then the lists.
layout(set = 0, binding = 4) readonly buffer Clusters { uint clusters[]; };

// A rectangle whose area is less than this part of its squared distance is as good as a ball, and its edges' sum
// would be lost in rounding.
const float LEAST_RECTANGLE = 1e-4;

vec3 lamp_light(Surface s, Response r, Light light) {
    vec3 offset = light.inverse_range_squared == 0.0 ? -light.direction : light.position - s.position;
    float squared = max(dot(offset, offset), 1e-8);
    vec3 l = offset * inversesqrt(squared);
    float strength = range_window(light, squared) * cone_falloff(light, -l);
    bool is_rectangle = HAS_RECTANGLES && light.kind == LIGHT_RECTANGLE;
    float facing = is_rectangle ? dot(-l, light.direction) : 1.0;
    if (facing <= 0.0) strength = 0.0;
    if (HAS_PROFILES) strength *= profile_falloff(light, -l);
    if (HAS_LOCAL_SHADOWS && light.shadow != NO_SHADOW && strength > 0.0) strength *= lamp_shadow(s, light, l);
    if (!HAS_SPHERES && !HAS_RECTANGLES) return reflected(s, r, l, 0.0) * light.intensity * (strength / squared);

    Lobes lobes;
    float area = rectangle_area(light);
    if (is_rectangle && strength > 0.0 && area > LEAST_RECTANGLE * squared) {
        lobes = rectangle_lobes(s, mat3(light.axis_x, light.axis_y, offset), l);
        strength /= area;
    } else {
        // Within a ball it gets no brighter.
        float radius2 = is_rectangle ? area * abs(facing) / PI : square(light.radius), beyond = max(squared, radius2);
        lobes = sphere_lobes(s, r, l, sqrt(radius2 / beyond));
        strength *= facing / beyond;
    }
    return layered(s, r, l, lobes) * light.intensity * strength;
}

vec3 local_light(Surface s, Response r) {
    float slice = log2(max(dot(s.position, frame.forward), 1e-9)) * frame.cluster_slicing.x + frame.cluster_slicing.y;
    uvec3 grid = frame.cluster_grid;
    vec3 place = vec3((gl_FragCoord.xy + frame.tile_origin) / frame.whole_size * vec2(grid.xy), slice);
    uvec3 cell = uvec3(clamp(place, vec3(0.0), vec3(grid - 1u)));
    uint cluster = (cell.z * grid.y + cell.y) * grid.x + cell.x;

    vec3 color = vec3(0.0);
    for (uint i = clusters[cluster], end = clusters[cluster + 1u]; i < end; i++) {
        color += lamp_light(s, r, lights[clusters[i]]);
    }
    return color;
}
