// The lobes of a glowing rectangle, for each nit.
//
// Lambert's formula gives a polygon's form factor exactly, as a sum over its edges. The highlight is the same sum:
// stretched by 1 / alpha, the GGX normals that the eye sees are spread as a cosine round it (Heitz, 2018). So the
// outline is carried to the normals that reflect it, in short pieces, since its edges bend there.

// The normal of the plane through two unit vectors, as long as the angle between them.
vec3 edge_vector(vec3 from, vec3 to) {
    float cosine = dot(from, to), x = 1.0 - min(abs(cosine), 1.0);
    // The angle over its sine, to a few parts in a million: a driver's own acos is too coarse for a far light.
    float ratio = 1.0 + x * (1.0 / 12.0 + x * (0.0185948 + x * (0.00661259 + x * (-0.00037223 + x * 0.00254904))));
    ratio *= inversesqrt(1.0 - 0.5 * x);
    vec3 normal = cross(from, to - from);
    return normal * (cosine >= 0.0 ? ratio : PI * inversesqrt(max(dot(normal, normal), 1e-14)) - ratio);
}

// The stretched normal that reflects `l` to `v`.
vec3 reflecting_facet(vec3 l, vec3 v, vec2 alpha) {
    vec3 h = l + v;
    return normalize(vec3(h.xy / alpha, h.z));
}

// The sum for the normals that reflect one edge. It is cut where it passes nearest to the mirror direction.
vec3 reflected_edge(vec3 from, vec3 to, vec3 v, vec2 alpha) {
    vec3 mirror = vec3(-v.xy, v.z);
    vec2 along = vec2(dot(mirror, from), dot(mirror, to));
    vec2 weights = along - dot(from, to) * along.yx;
    // Past the ends it goes back to the middle, without a jump.
    weights = abs(weights.x) + abs(weights.y) < 1e-9 ? vec2(1.0) : abs(weights);
    vec3 cut = normalize_or(mix(from, to, weights.y / (weights.x + weights.y)), vec3(0, 0, 1));
    vec3 first = reflecting_facet(from, v, alpha), middle = reflecting_facet(cut, v, alpha);
    vec3 last = reflecting_facet(to, v, alpha);
    if (IS_CHEAP) return edge_vector(first, middle) + edge_vector(middle, last);
    vec3 early = reflecting_facet(normalize_or(from + cut, cut), v, alpha);
    vec3 late = reflecting_facet(normalize_or(cut + to, cut), v, alpha);
    return edge_vector(first, early) + edge_vector(early, middle) + edge_vector(middle, late) + edge_vector(late, last);
}

// What a lobe takes from the part of a rectangle that is above the horizon.
struct Taken {
    float matte;
    float gloss;
    // Where the highlight's light mostly comes from.
    vec3 toward;
};

// `shape` is the rectangle's half sides and its centre. `axes` are the lobe's, the last of them its normal.
Taken take_rectangle(mat3 shape, mat3 axes, vec3 to_eye, vec2 alpha) {
    vec3 x = shape[0] * axes, y = shape[1] * axes, centre = shape[2] * axes;
    vec3 v = to_eye * axes;
    v.z = max(v.z, 1e-4);
    // Where the outline sets and rises. The fifth edge joins those along the horizon.
    vec3 sets = vec3(0, 0, 1), rises = sets, matte = vec3(0.0), gloss = vec3(0.0), corner = centre - x + y;
    for (int i = 0; i < 5; i++) {
        vec3 from = corner, to = centre + (i == 1 || i == 2 ? x : -x) + (i < 2 ? -y : y);
        corner = to;
        if (i == 4) {
            if (sets == rises) break;
            from = sets;
            to = rises;
        } else if (from.z <= 0.0 && to.z <= 0.0) {
            continue;
        } else if (from.z <= 0.0 || to.z <= 0.0) {
            vec3 crossing = vec3(mix(from.xy, to.xy, from.z / (from.z - to.z)), 0.0);
            if (from.z <= 0.0) from = rises = crossing; else to = sets = crossing;
        }
        from = normalize_or(from, vec3(0, 0, 1));
        to = normalize_or(to, vec3(0, 0, 1));
        matte += edge_vector(from, to);
        gloss += reflected_edge(from, to, v, alpha);
    }
    float winding = dot(cross(x, y), centre) < 0.0 ? -0.5 : 0.5;
    matte *= winding;
    gloss *= winding;

    vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
    float share = max(dot(gloss, stretched), 0.0) / (PI * 0.5 * (1.0 + stretched.z));
    vec3 facet = normalize_or(vec3(gloss.xy * alpha, gloss.z), vec3(0, 0, 1));
    float rough = sqrt(alpha.x * alpha.y);
    vec3 l = normalize_or(mix(reflect(-v, facet), normalize_or(matte, vec3(0, 0, 1)), rough), vec3(0, 0, 1));
    return Taken(max(matte.z, 0.0), share * ggx_sample_weight(max(l.z, 1e-3), v.z, rough), axes * l);
}

vec2 even_alpha(float roughness) {
    return vec2(max(roughness * roughness, LEAST_ALPHA));
}

// `l` receives the direction that stands for the whole.
Lobes rectangle_lobes(Surface s, mat3 shape, out vec3 l) {
    mat3 axes = frame_around(s.normal);
    vec2 alpha = even_alpha(s.roughness);
    if (HAS_ANISOTROPY) {
        axes = mat3(s.anisotropy_tangent, cross(s.normal, s.anisotropy_tangent), s.normal);
        alpha.x = mix(alpha.x, 1.0, square(s.anisotropy));
    }
    Taken base = take_rectangle(shape, axes, s.to_eye, alpha);
    l = base.toward;
    Lobes lobes = Lobes(base.matte, base.gloss, 0.0, 0.0);
    if (HAS_TRANSMISSION) {
        mat3 mirrored = mat3(reflect(shape[0], s.normal), reflect(shape[1], s.normal), reflect(shape[2], s.normal));
        lobes.through = take_rectangle(mirrored, axes, s.to_eye, even_alpha(s.transmission_roughness)).gloss;
    }
    if (HAS_CLEARCOAT) {
        lobes.coat = take_rectangle(shape, frame_around(s.clearcoat_normal), s.to_eye, even_alpha(s.clearcoat_roughness)).gloss;
    }
    return lobes;
}
