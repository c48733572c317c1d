// Marches a ray through the layer of clouds.

struct CloudsSeen {
    // With the air before them, and times their opacity.
    vec3 radiance;
    float opacity;
    // The mean of their distance, and how far they reach before and behind that.
    float distance;
    float spread;
};

// The optical depth from a point in a cloud toward a light.
float cloud_depth_toward(vec3 point, vec3 toward, float weather, float blur) {
    vec3 reach = toward * min(AIR.cloud_size, 2.0 * AIR.cloud_thickness);
    float near = cloud_density(cloud_depth(point + reach * 0.02, weather, blur, 2), blur);
    float middle = cloud_density(0.6 * cloud_depth(point + reach * 0.08, weather, blur, 1), blur);
    float far = cloud_density(0.3 * cloud_depth(point + reach * 0.2, weather, blur, 1), blur);
    // A low light has farther to go through the layer.
    float last = 0.3 / max(abs(dot(normalize(point), toward)), 0.25);
    float beyond = cloud_density(0.15 * cloud_depth(point + reach * last, weather, blur, 0), blur);
    return CLOUD_EXTINCTION * (0.035 * near + 0.1 * middle + 0.15 * far + 0.7 * last * beyond) * length(reach) / AIR.cloud_size;
}

// `jitter` is in 0..1, and `pixel` is the angle of one.
CloudsSeen clouds_along(Sight sight, float jitter, float pixel, int most_steps) {
    CloudsSeen seen = CloudsSeen(vec3(0.0), 0.0, 0.0, 0.0);
    float outer = half_chord(sight, AIR.cloud_base + AIR.cloud_thickness), inner = half_chord(sight, AIR.cloud_base);
    float from = max(sight.start, -outer), to = sinks_to(sight, 0.0) ? -inner : outer;
    if (abs(from) < inner) from = inner;
    if (to <= from) return seen;

    vec3 up = normalize(sight.nearest + sight.direction * from);
    bool is_moonlit = HAS_MOON && dot(up, AIR.to_sun) < -0.06;
    vec3 toward = is_moonlit ? AIR.to_moon : AIR.to_sun;
    float cosine = dot(sight.direction, toward);
    // Light that has been scattered once, a few times, and so often that it diffuses.
    vec3 phases = vec3(0.6 * henyey_greenstein(cosine, 0.82) + 0.4 * henyey_greenstein(cosine, 0.2),
        0.9 * henyey_greenstein(cosine, 0.45), 0.24);

    // Light that enters a cloud's side soon leaves by its top or its base.
    float leak = mix(1.0, 0.2, saturate(2.5 * dot(up, toward)));

    float weather = 0.0, weather_until = from, left = 1.0, lit = 0.0, open = 0.0, squares = 0.0, t = from;
    float last_depth = -1.0, last_density = 0.0, last_step = 0.0;
    for (int nth = 0; nth < most_steps && t < to && left > 0.004; nth++) {
        if (abs(t) < inner) t = inner;
        float width = pixel * mix(AIR.per_metre, t - sight.start, frame.perspective), blur = width / AIR.cloud_size;
        // Steps lengthen as they run out, so that the last still reaches the end.
        float spent = float(nth) / float(most_steps), least = max(0.008 * AIR.cloud_size, min(2.5 * width, 0.07 * (to - from)));
        least = max(least * 96.0 / float(most_steps), (to - t) * square(square(spent)) / float(most_steps - nth));
        t += nth == 0 ? jitter * least : 0.0;
        vec3 point = sight.nearest + sight.direction * t;
        if (t >= weather_until) {
            weather = weather_at(normalize(point));
            weather_until = t + 0.0004 * AIR.radius;
        }
        float depth = cloud_depth(point, weather, blur, 3), density = cloud_density(depth, blur);
        // Only the part of the last step that lay within the cloud counts, which keeps edges free of grain.
        float within = last_depth < 0.0 ? depth / (depth - last_depth) : depth < 0.0 ? last_depth / (last_depth - depth) : 1.0;
        float optical = 0.5 * (density + last_density) * saturate(within) * last_step * CLOUD_EXTINCTION / AIR.cloud_size;
        if (optical > 0.0) {
            // Light comes from about one optical depth in.
            float back = depth > 0.0 ? within * last_step * max(1.0 - inversesqrt(optical), 0.0) : last_step;
            float hidden = left * (1.0 - exp(-optical)), at = t - back - from;
            float shaded = cloud_depth_toward(point - sight.direction * back, toward, weather, blur);
            float level = saturate((length(point) - AIR.radius - AIR.cloud_base) / AIR.cloud_thickness);
            // Diffused light leaks out of a thin fringe, and builds up deeper in.
            float diffused = (1.0 - 0.45 * exp(-0.6 * shaded)) / (1.0 + leak * shaded);
            lit += hidden * dot(phases, vec3(exp(-shaded), exp(-0.25 * shaded), diffused));
            open += hidden * sqrt(level);
            seen.distance += hidden * at;
            squares += hidden * at * at;
            left -= hidden;
        }
        last_depth = depth;
        last_density = density;
        last_step = max(least, -0.6 * depth * AIR.cloud_size);
        t += last_step;
    }
    float found = 1.0 - left;
    if (found < 1e-4) return CloudsSeen(vec3(0.0), 0.0, 0.0, 0.0);
    // What is left where the march stopped is still far too much of the sun.
    seen.opacity = min(found / 0.996, 1.0);

    float beyond = seen.distance / found;
    seen.spread = 1.7 * sqrt(max(squares / found - beyond * beyond, 0.0)) + 0.01 * AIR.cloud_size;
    seen.distance = from + beyond - sight.start;
    vec3 middle = sight.nearest + sight.direction * (from + beyond);
    float height = length(middle) - AIR.radius;
    up = normalize(middle);
    float rise = dot(up, toward);
    vec3 lux = is_moonlit ? AIR.moon_lux : AIR.sun_lux, direct = lux * direct_through_air(height, rise);
    // From afar they are a level sheet, on which a low sun falls thinly.
    float sheet = saturate(pixel * seen.distance / AIR.cloud_size) * 0.6 + 0.4 * AIR.overcast;
    direct *= mix(1.0, 0.1 + 1.3 * max(rise, 0.0), sheet);
    vec3 sky = skylight_at(height, up), ground = AIR.ground_color * (direct * max(rise, 0.0) * (1.0 - AIR.overcast) + sky);
    vec3 radiance = direct * lit + (sky * mix(0.4 * found, 0.8 * found, open / found) + ground * 0.4 * (found - open)) / PI;
    Veil veil = air_until(sight, from + beyond, 10.0);
    seen.radiance = (radiance / found * veil.left + veil.glow) * seen.opacity;
    return seen;
}
