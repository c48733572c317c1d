// How the air changes the light that falls on a surface, whose position is in metres from the eye.
#ifndef AIR_LIGHT_GLSL
#define AIR_LIGHT_GLSL

#include "medium.glsl"
#include "cloud_shape.glsl"

// The width of a pixel at a distance from the eye, in clouds.
float cloud_blur(float distance) {
    return frame.pixel_angle * mix(AIR.per_metre, distance, frame.perspective) / AIR.cloud_size;
}

// For `far_sky`. The eye's sky does not hold for a place much higher or lower, or far round the planet.
vec4 sky_far_from_eye(vec3 position) {
    vec3 point = in_air(position);
    float height = max(length(point) - AIR.radius, 0.0);
    float apart = abs(min(height, AIR_TOP) - min(AIR.height, AIR_TOP)) + 0.03 * length(position) * AIR.per_metre;
    float weight = smoothstep(0.3, 1.5, apart);
    return weight > 0.0 ? vec4(skylight_at(height, normalize(point)) * (frame.exposure / PI), weight) : vec4(0.0);
}

// The part of the sun's or the moon's light that reaches a position.
vec3 through_air(vec3 position, vec3 toward) {
    vec3 point = in_air(position);
    float distance = length(point);
    vec3 left = direct_through_air(max(distance - AIR.radius, 0.0), dot(point, toward) / distance);
    if (HAS_CLOUD_LAYER && left.r > 0.0) {
        // A far sky has no clouds in it, so there this stands for the light that they pass on.
        left *= mix(0.3 * far_sky.a, 1.0, cloud_shadow(point, toward, cloud_blur(length(position) * AIR.per_metre)));
    }
    return left;
}

// The same for one of the frame's suns. Those after the sun and the moon are lamps, which the air leaves alone.
vec3 light_through_air(uint sun, vec3 position) {
    return HAS_AIR && sun <= uint(HAS_MOON) ? through_air(position, frame.suns[sun].toward) : vec3(1.0);
}

#endif
