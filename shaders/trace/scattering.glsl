// The material model of `surface/`, drawn from at random: a lobe is chosen by its albedo, and the direction is
// weighed against all of them.

// Without derivatives there is nothing to filter, and the samples of a pixel cover it anyway.
float filtered_roughness(float roughness, vec3 normal) { return roughness; }

bool is_smooth(float roughness) { return square(roughness) <= LEAST_ALPHA; }

float transmission_roughness(float roughness) { return roughness * saturate(material.ior * 2.0 - 2.0); }

// Only rough, thin glass has a lobe of `reflected`. Rays go straight through smooth glass, and are bent by solid.
void read_transmission(inout Surface s) {
    s.transmission = material.transmission * transmission_texel().r;
    s.transmission_roughness = transmission_roughness(s.roughness);
    s.transmittance = vec3(!HAS_VOLUME && !is_smooth(s.transmission_roughness));
}

#include "../surface/read_surface.glsl"

// The part of the light that goes straight through the glass at `point`, or would if it were thin and smooth.
vec3 clear_part(vec3 color, vec3 direction, out bool is_clear) {
    vec4 texel = metallic_roughness_texel();
    is_clear = is_smooth(transmission_roughness(material.roughness * texel.g));
    float n_v = abs(dot(point.normal, direction));
    float left = 1.0 - max3(fresnel(min(material.dielectric_f0, 1.0), 1.0, n_v)) * material.specular;
    if (HAS_CLEARCOAT) left *= 1.0 - material.clearcoat * fresnel(vec3(0.04), 1.0, n_v).x;
    return color * (left * (1.0 - material.metallic * texel.b) * material.transmission * transmission_texel().r);
}

struct Mixture {
    vec3 diffuse_albedo;
    vec3 other_albedo;
    // Of light that enters a solid.
    vec3 refracted;
    // Of choosing each: diffuse with sheen, specular, clearcoat, rough and thin glass. The rest is refraction.
    vec4 chances;
    // Their third axis is the normal.
    mat3 axes;
    vec2 alpha;
};

// `gloss` makes the reflections that many times likelier.
Mixture mixture_of(Surface s, Response r, bool is_solid, float gloss) {
    Mixture mixture;
    float under = r.under_sheen * (1.0 - r.clearcoat);
    vec3 through = r.base * (s.transmission * under), sheen = r.sheen * (1.0 - r.clearcoat);
    mixture.diffuse_albedo = r.base * ((1.0 - s.transmission) * under);
    mixture.other_albedo = r.specular * under + sheen + r.clearcoat + through * s.transmittance;
    mixture.refracted = is_solid ? through : vec3(0.0);
    mixture.chances = vec4(max3(mixture.diffuse_albedo + sheen), max3(r.specular) * under * gloss, r.clearcoat * gloss,
        max3(through * s.transmittance));
    mixture.chances /= max(dot(mixture.chances, vec4(1.0)) + max3(mixture.refracted), 1e-20);
    mixture.axes = frame_around(s.normal);
    mixture.alpha = vec2(max(square(s.roughness), LEAST_ALPHA));
    if (HAS_ANISOTROPY) {
        mixture.axes = mat3(s.anisotropy_tangent, cross(s.normal, s.anisotropy_tangent), s.normal);
        mixture.alpha.x = mix(mixture.alpha.x, 1.0, square(s.anisotropy));
    }
    return mixture;
}

// Of `v` reflected to `l` in a normal from `ggx_visible_normal`. It rounds as `reflected` does, so that the two cancel.
float reflection_density(vec3 normal, vec3 v, vec3 l, float alpha) {
    float n_v = clamp(dot(normal, v), 1e-4, 1.0), n_h = saturate(dot(normal, normalize_or(l + v, normal)));
    return ggx_distribution(n_h, alpha) * 0.5 / (n_v + sqrt(mix(n_v * n_v, 1.0, alpha * alpha)));
}

// A 1 for each lobe, in the order of `chances`, that is not a perfect mirror.
vec4 rough_lobes(Surface s, Mixture mixture) {
    return vec4(1.0, mixture.alpha.x > LEAST_ALPHA, !is_smooth(s.clearcoat_roughness), 1.0);
}

// What some of the lobes send to the viewer for each lux from `l`.
vec3 value_of(Surface s, Response r, vec4 kept, vec3 l, bool is_surrounding) {
    Lobes all = point_lobes(s, r, l, 0.0);
    return layered(s, r, l, Lobes(all.matte * kept.x, all.gloss * kept.y, all.through * kept.w, all.coat * kept.z), is_surrounding);
}

// Of `scattered` choosing `l` by some of the lobes, for each steradian.
float density_of(Surface s, Mixture mixture, vec4 kept, vec3 l) {
    mixture.chances *= kept;
    float n_l = dot(s.normal, l), specular = reflection_density(s.normal, s.to_eye, l, mixture.alpha.y);
    if (HAS_ANISOTROPY) {
        vec3 v = s.to_eye * mixture.axes, h = normalize_or(l + s.to_eye, s.normal) * mixture.axes;
        specular = ggx_anisotropic_distribution(h, mixture.alpha) * 0.5 / (v.z + length(v * vec3(mixture.alpha, 1.0)));
    }
    float density = n_l > 0.0 ? mixture.chances.x * n_l / PI + mixture.chances.y * specular : 0.0;
    if (HAS_CLEARCOAT) {
        float alpha = max(square(s.clearcoat_roughness), LEAST_ALPHA);
        density += mixture.chances.z * reflection_density(s.clearcoat_normal, s.to_eye, l, alpha);
    }
    if (HAS_TRANSMISSION && n_l < 0.0) {
        float alpha = max(square(s.transmission_roughness), LEAST_ALPHA);
        density += mixture.chances.w * reflection_density(s.normal, s.to_eye, reflect(l, s.normal), alpha);
    }
    return density;
}

struct Scattered {
    // Zero if the light is lost among the microfacets.
    vec3 direction;
    // Of the lobe that was chosen: 1 for the diffuse one.
    float roughness;
    bool is_coat;
    bool is_reflected;
    bool is_refracted;
};

// `ior` is that of the far side over this side's. From within a solid, there is only its bare surface.
Scattered scattered(Surface s, Mixture mixture, bool is_within, float ior, float choice, vec2 random) {
    vec4 chances = mixture.chances;
    float sum = chances.x + chances.y;
    bool is_diffuse = choice < chances.x, is_specular = !is_diffuse && choice < sum;
    bool is_coat = HAS_CLEARCOAT && choice >= sum && choice < sum + chances.z;
    bool is_beyond = HAS_TRANSMISSION && choice >= sum + chances.z;
    bool is_refracted = HAS_VOLUME && (is_within || is_beyond && max3(mixture.refracted) > 0.0);
    if (is_diffuse && !is_within) return Scattered(mixture.axes * cosine_direction(random), 1.0, false, true, false);

    float roughness = is_beyond || is_within ? s.transmission_roughness : is_coat ? s.clearcoat_roughness : s.roughness;
    mat3 axes = is_coat ? frame_around(s.clearcoat_normal) : mixture.axes;
    vec2 alpha = is_specular && !is_within ? mixture.alpha : vec2(square(roughness));
    vec3 v = s.to_eye * axes;
    v.z = max(v.z, 1e-4);
    // A mirror's lobe is widened for points of light to be seen in, but its rays are exact.
    vec3 h = alpha.x <= LEAST_ALPHA ? vec3(0, 0, 1) : ggx_visible_normal(v, alpha, random), l = reflect(-v, h);
    bool is_reflected = !is_beyond;
    if (is_refracted) {
        vec3 bent = refract(-v, h, 1.0 / ior);
        float reflectance = bent == vec3(0.0) ? 1.0 : max3(fresnel(s.f0, s.f90, saturate(-dot(bent, h))));
        is_reflected = is_within && choice < reflectance;
        l = is_reflected ? l : bent;
        // What would meet a second microfacet leaves as it would after that.
        l.z = abs(l.z);
    }
    vec3 direction = axes * vec3(l.xy, is_reflected ? l.z : -l.z);
    return Scattered(l.z > 0.0 ? normalize(direction) : vec3(0.0), sqrt(alpha.x), is_coat, is_reflected, is_refracted);
}
