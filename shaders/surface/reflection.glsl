// What a surface sends to the eye of one light, by glTF's BRDF.

// Keeps a mirror's highlight wide enough to be seen.
const float LEAST_ALPHA = 0.002;

// The part of each lobe that depends on where a light is: for a point, the cosine times distribution and visibility.
struct Lobes {
    float matte;
    float gloss;
    float through;
    float coat;
};

// Colours the lobes and stacks the layers, for light that comes from about `l`. glTF's diffuse term, summed over all
// directions, loses or gains a few percent; so light that `is_surrounding` takes the one of `response.glsl`.
vec3 layered(Surface s, Response r, vec3 l, Lobes lobes, bool is_surrounding) {
    vec3 h = normalize_or(l + s.to_eye, s.normal);
    float v_h = saturate(dot(s.to_eye, h));
    vec3 dielectric = fresnel(s.f0, s.f90, v_h), metal = fresnel(s.base_color, 1.0, v_h);
    if (HAS_IRIDESCENCE) {
        dielectric = mix(dielectric, s.film_dielectric, s.iridescence);
        metal = mix(metal, s.film_metal, s.iridescence);
    }
    vec3 diffuse = s.base_color * ((1.0 - s.metallic) * (1.0 - max3(dielectric)) * (1.0 - s.transmission) / PI);
    if (is_surrounding) diffuse = r.base * ((1.0 - s.transmission) / PI);
    vec3 color = diffuse * lobes.matte + mix(dielectric, metal, s.metallic) * r.bounces * lobes.gloss;

    if (HAS_TRANSMISSION) color += r.base * s.transmittance * (s.transmission * lobes.through);
    if (HAS_SHEEN) {
        float n_l = saturate(dot(s.normal, l)), n_h = saturate(dot(s.normal, h));
        float sheen = sheen_lobe(n_l, r.n_v, n_h, square(s.sheen_roughness));
        color = color * r.under_sheen + s.sheen_color * (sheen * lobes.matte);
    }
    return HAS_CLEARCOAT ? mix(color, vec3(lobes.coat), r.clearcoat) : color;
}

vec3 layered(Surface s, Response r, vec3 l, Lobes lobes) { return layered(s, r, l, lobes, false); }

float point_gloss(vec3 n, float n_v, vec3 v, vec3 l, float alpha) {
    float n_l = saturate(dot(n, l)), n_h = saturate(dot(n, normalize_or(l + v, n)));
    return ggx_distribution(n_h, alpha) * ggx_visibility(n_l, n_v, alpha) * n_l;
}

// For a light whose angular radius is `size`, which only keeps its highlight from being narrower.
Lobes point_lobes(Surface s, Response r, vec3 l, float size) {
    vec3 v = s.to_eye;
    float least = max(0.5 * size, LEAST_ALPHA), alpha = max(s.roughness * s.roughness, least);
    Lobes lobes = Lobes(saturate(dot(s.normal, l)), 0.0, 0.0, 0.0);
    if (HAS_ANISOTROPY) {
        mat3 axes = mat3(s.anisotropy_tangent, cross(s.normal, s.anisotropy_tangent), s.normal);
        vec2 alphas = vec2(mix(alpha, 1.0, square(s.anisotropy)), alpha);
        vec3 h = normalize_or(l + v, s.normal) * axes;
        lobes.gloss = ggx_anisotropic(vec3((l * axes).xy, lobes.matte), vec3((v * axes).xy, r.n_v), h, alphas) * lobes.matte;
    } else {
        lobes.gloss = point_gloss(s.normal, r.n_v, v, l, alpha);
    }
    // A light behind is seen as the reflection of its mirror image.
    if (HAS_TRANSMISSION) {
        lobes.through = point_gloss(s.normal, r.n_v, v, reflect(l, s.normal), max(square(s.transmission_roughness), least));
    }
    if (HAS_CLEARCOAT) {
        vec3 n = s.clearcoat_normal;
        lobes.coat = point_gloss(n, saturate(dot(n, v)), v, l, max(square(s.clearcoat_roughness), least));
    }
    return lobes;
}

// The radiance toward the eye for each lux from `l`, a light whose angular radius is `size`.
vec3 reflected(Surface s, Response r, vec3 l, float size) {
    return layered(s, r, l, point_lobes(s, r, l, size));
}
