// The lobes of a glowing ball, for each lux. `size` is the sine of its angular radius.

// Exact while the whole ball is above the horizon, and fades as it sets.
float sphere_cosine(float n_l, float size) {
    return n_l >= size ? n_l : square(max(n_l + size, 0.0)) / (4.0 * size);
}

// The microfacets that reflect the ball have slopes within about a disc, and GGX has a closed mean over one: it is
// the form factor of a disc, seen off its axis from a height of alpha.
float sphere_gloss(vec3 n, vec3 v, vec3 l, float alpha, float size) {
    vec3 h = normalize_or(l + v, n), tilt = cross(n, h), miss = l - reflect(-v, n);
    float sine2 = min(dot(tilt, tilt), 0.9999), cosine2 = 1.0 - sine2;
    // It is really an ellipse, wider across the plane of incidence. This is its radius toward the peak.
    float narrow = 0.5 * size, wide = narrow / max(dot(v, h), 0.05);
    float radius2 = clamp(square(size) * sine2 / max(dot(miss, miss), 1e-20), square(narrow), square(wide));
    // A lobe that is wider than the ellipse takes it for a circle.
    float alpha2 = alpha * alpha, area = narrow * wide;
    radius2 = mix(area, radius2, area / (area + alpha2));

    float outside = alpha2 * cosine2 + sine2 - radius2;
    float root = sqrt(square(outside) + 4.0 * alpha2 * cosine2 * radius2);
    float mean = outside > 0.0 ? 2.0 * alpha2 / (root + outside) : (root - outside) / (2.0 * cosine2 * radius2);
    mean *= mix(1.0, radius2 / area, radius2 / (radius2 + alpha2)) / (PI * root);
    float n_l = sphere_cosine(dot(n, l), size);
    return mean * ggx_visibility(n_l, clamp(dot(n, v), 1e-4, 1.0), alpha) * n_l;
}

Lobes sphere_lobes(Surface s, Response r, vec3 l, float size) {
    size = max(size, 1e-5);
    vec3 v = s.to_eye, n = s.normal;
    Lobes lobes = Lobes(sphere_cosine(dot(n, l), size), 0.0, 0.0, 0.0);
    lobes.gloss = HAS_ANISOTROPY
        ? point_lobes(s, r, l, size).gloss
        : sphere_gloss(n, v, l, max(square(s.roughness), LEAST_ALPHA), size);
    if (HAS_TRANSMISSION) {
        lobes.through = sphere_gloss(n, v, reflect(l, n), max(square(s.transmission_roughness), LEAST_ALPHA), size);
    }
    if (HAS_CLEARCOAT) {
        lobes.coat = sphere_gloss(s.clearcoat_normal, v, l, max(square(s.clearcoat_roughness), LEAST_ALPHA), size);
    }
    return lobes;
}
