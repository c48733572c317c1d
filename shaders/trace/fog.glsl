// Light that the fog scatters toward the eye. In the open it comes to what `include/fog.glsl` draws; here each
// light must also reach the place, which gives shafts.
#include "../include/fog.glsl"

// How far along a ray from a height the fog has hidden `part` of all that it hides in an optical depth of `whole`.
float fog_distance(float height, vec3 direction, float whole, float part) {
    float thickness = (whole < 1e-3 ? part * whole : -log(1.0 - part * (1.0 - exp(-whole)))) / frame.fog_density;
    float falloff = frame.fog_falloff;
    float level = thickness * exp(min(max(height, 0.0) / falloff, 80.0));
    float column = fog_column(height) - thickness * direction.y;
    float reached = column < falloff ? -falloff * log(max(column / falloff, 1e-37)) : falloff - column;
    return abs(level * direction.y) > 0.01 * falloff ? (reached - height) / direction.y : level;
}

// The radiance along a ray for each lux from `l`. Only a sun is weighed by its height.
float fog_scattering(vec3 ray, vec3 l, bool is_sun) {
    return (is_sun ? max(l.y, 0.0) : 1.0) / (4.0 * PI) + trace.fog_sun_scattering * fog_phase(dot(ray, l));
}
