// How much light gets along a ray. Suns and lamps shine straight through solid glass, which is exact for a pane;
// no path could find them through it otherwise. Other light is left to the paths that the glass bends.

const int MOST_CROSSINGS = 256;

vec3 light_along(vec3 origin, LightSample light) {
    vec3 direction = light.ray.direction, left = vec3(to_ground(origin, direction) >= light.ray.distance);
    Hit passed = nothing_at(0.0);
    for (int crossings = 0; max3(left) > 0.0; crossings++) {
        Hit hit = first_hit(origin, direction, passed, light.ray.distance, true);
        if (hit.triangle == NONE) break;
        vec3 through = vec3(0.0);
        if (((SURFACE & SEEN_THROUGH_FEATURES) != 0u || HAS_SHADERS) && hit.is_seen_through && crossings < MOST_CROSSINGS) {
            locate(hit, direction);
            vec4 base = base_color();
            float there = is_shaded_piece() ? 0.0 : coverage(base.a);
            through = vec3(1.0 - there);
            if (HAS_TRANSMISSION) {
                bool is_clear;
                vec3 clear = clear_part(base.rgb, direction, is_clear);
                // A solid tints light once, and absorbs it on the way.
                if (HAS_VOLUME && !point.is_front) {
                    clear *= exp(-material.absorption * (hit.t - passed.t)) / max(base.rgb, 1e-4);
                }
                through += clear * (there * float(HAS_VOLUME ? light.is_unseen : is_clear));
            }
        }
        left *= through;
        passed = hit;
    }
    return left;
}
