// Height fog: even up to a height and thinning exponentially above, integrated exactly along the ray.
#include "frame.glsl"

// The fog above a height, in metres of ground layer.
float fog_column(float height) {
    return frame.fog_falloff * exp(-max(height, 0.0) / frame.fog_falloff) - min(height, 0.0);
}

// The fog along `span` metres of a ray from a height, in metres of ground layer.
float fog_thickness(float height, vec3 direction, float span) {
    float rise = direction.y * span;
    // The difference of two columns loses its digits on a level ray.
    return abs(rise) > 0.01 * frame.fog_falloff
        ? (fog_column(height) - fog_column(height + rise)) / direction.y
        : span * exp(-max(height + 0.5 * rise, 0.0) / frame.fog_falloff);
}

// How much the fog hides of what is `distance` away.
float fog_hidden(vec3 direction, float distance) {
    float height = frame.fog_eye_height + direction.y * frame.fog_start, span = max(distance - frame.fog_start, 0.0);
    return frame.fog_opacity * (1.0 - exp(-frame.fog_density * fog_thickness(height, direction, span)));
}

// Henyey-Greenstein scattering, by the cosine from a ray to the light.
float fog_phase(float cosine) {
    const float G = 0.7;
    float spread = 1.0 + G * G - 2.0 * G * cosine;
    return (1.0 - G * G) / (4.0 * PI * spread * sqrt(spread));
}

// The fog's radiance along a ray from the eye, and how much it hides of what is `distance` away.
vec4 fog_along(vec3 direction, float distance) {
    vec3 radiance = frame.fog_radiance + frame.fog_sun * fog_phase(dot(direction, frame.suns[0].toward));
    return vec4(radiance, fog_hidden(direction, distance));
}
