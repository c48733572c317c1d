// How much nearer `p` is to one of many scattered points than to the next: 0 on the borders of their cells.
float from_border(vec3 p) {
    vec2 nearest = vec2(9.0);
    for (int i = 0; i < 27; i++) {
        ivec3 cell = ivec3(floor(p)) + ivec3(i % 3, i / 3 % 3, i / 9) - 1;
        float away = distance(p, vec3(cell) + hash3(cell));
        nearest = vec2(min(nearest.x, away), clamp(away, nearest.x, nearest.y));
    }
    return nearest.y - nearest.x;
}

void surface(Place at, inout Paint paint) {
    vec3 p = at.local / params.plate;
    float molten = saturate((params.crack - from_border(p)) / max(params.crack, 1e-4));
    // Cracks that are thinner than a pixel give way to their mean, and so do not sparkle.
    molten = mix(molten, 2.0 * params.crack, saturate(at.width / (params.plate * max(params.crack, 1e-4)) - 1.0));
    float pulse = 0.75 + 0.25 * sin(2.0 * at.time + p.x + p.z);
    paint.color *= saturate(1.0 - 4.0 * molten);
    paint.emission = params.color * (params.glow * pulse * molten);
}
