// Finds in the picture what lies under a clear surface.

// How far under the surface a pixel's contents lie; less than 0 if they are above it.
float depth_under(Place at, vec2 pixel, float stored) {
    vec3 seen = position_at((floor(pixel) + 0.5) * frame.pixel_size, max(stored, 1e-30));
    return stored > 0.0 ? min(dot(at.position - seen, at.normal), BOTTOMLESS) : BOTTOMLESS;
}

float depth_under(Place at, vec2 pixel) { return depth_under(at, pixel, depth_at(pixel)); }

// At the edge of something nearer, this pixel's centre may show that; then a neighbour stands for it.
vec2 uncovered_pixel() {
    vec2 best = gl_FragCoord.xy;
    float farthest = depth_at(best);
    if (farthest <= gl_FragCoord.z) return best;
    for (int i = 0; i < 9; i++) {
        vec2 beside = gl_FragCoord.xy + vec2(i % 3 - 1, i / 3 - 1);
        float stored = depth_at(beside);
        best = stored < farthest ? beside : best;
        farthest = min(farthest, stored);
    }
    return best;
}

// Where the ray that a level surface of water bends meets something. `own` is where the straight one does.
vec2 refracted_pixel(Place at, vec2 own) {
    const int STEPS = IS_CHEAP ? 4 : 6, HALVINGS = IS_CHEAP ? 3 : 5;
    float depth = depth_under(at, own), away = length(at.position);
    if (depth <= 0.0) return own;
    vec3 ray = refract(-at.to_eye, at.normal, 0.75);
    float facing = max(dot(at.normal, at.to_eye), 0.01), near = min(depth, 0.3 * away) / -dot(ray, at.normal);
    // Toward the picture's edge it is bent less, and so stays within it.
    vec2 first = in_whole(own * frame.pixel_size), across = in_whole(projected(at.position + ray * near).xy) - first;
    vec2 room = abs(step(0.0, across) - first) / max(abs(across), 1e-9);
    ray = mix(-at.to_eye, ray, 1.0 - exp(-0.8 * min(room.x, room.y)));
    // It meets a level bed at the straight one's depth, and a wall as far along.
    near = 0.6 * min(depth, 0.3 * away) / max(-dot(ray, at.normal), 0.01);
    float far = clamp(1.5 * depth / facing, 2.0 * near, max(0.6 * away, 2.0 * near)), growth = pow(far / near, 1.0 / float(STEPS - 1));

    vec2 best = own, start = projected(at.position).xy / frame.pixel_size;
    float clear = 0.0, met = -1.0, t = near;
    for (int i = 0, halvings = 0; i < STEPS + HALVINGS && halvings <= HALVINGS && (met > 0.0 || i < STEPS); i++) {
        vec3 point = projected(at.position + ray * t);
        vec2 pixel = own + point.xy / frame.pixel_size - start;
        float stored = depth_at(pixel);
        // What stands in front hides where the ray goes, but does not stop it.
        bool is_under = stored < gl_FragCoord.z * 1.01 && depth_under(at, pixel, stored) > 0.0;
        if (is_under && stored > point.z) met = t;
        else clear = t;
        best = is_under && (met < 0.0 || met == t) ? pixel : best;
        halvings += int(met > 0.0);
        t = met > 0.0 ? 0.5 * (clear + met) : t * growth;
    }
    return best;
}

// The light under the surface round `pixel`, which the paint's normal moves; and the part of it that is `seen`.
vec3 light_under(Place at, Paint paint, vec2 pixel, out vec3 seen) {
    vec3 lean = refract(-at.to_eye, paint.normal, 1.0 / paint.ior) - refract(-at.to_eye, at.normal, 1.0 / paint.ior);
    vec3 moved = at.position + lean * min(at.depth * 1.3, 0.5 * length(at.position));
    vec2 shift = (projected(moved).xy - projected(at.position).xy) / frame.pixel_size;
    vec2 bent = pixel + shift / (1.0 + length(shift) / (frame.whole_size.y / 20.0));
    // Each of the four texels that are blended must lie under the surface, and has a depth of its own.
    vec2 corner = floor(bent - 0.5) + 0.5, share = bent - corner;
    vec3 light = vec3(0.0);
    float total = 0.0;
    seen = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 step = vec2(i & 1, i >> 1), nearness = 1.0 - abs(step - share);
        float depth = depth_under(at, corner + step), weight = nearness.x * nearness.y * float(depth > 0.0);
        vec3 own = seen_under(paint, at, max(depth, 0.0)) * weight;
        light += own * light_at(corner + step);
        seen += own;
        total += weight;
    }
    light /= max(seen, 1e-9);
    seen = total > 0.01 ? seen / total : seen_under(paint, at, at.depth);
    return total > 0.01 ? light : light_at(pixel);
}
