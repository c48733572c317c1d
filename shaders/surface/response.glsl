// How much of the light from all round a surface returns, in each lobe. Light that bounces between
// microfacets is put back, and the diffuse base gets what the reflection leaves, so no energy is lost.

layout(set = 0, binding = 6) uniform sampler2D albedo_table;

struct Response {
    float n_v;
    vec3 specular;
    // Of the diffuse or transmitting base.
    vec3 base;
    // Scales a single-scattering reflection up to all bounces.
    vec3 bounces;
    vec3 sheen;
    // What the sheen leaves for the layers under it.
    float under_sheen;
    float clearcoat;
};

// The reflection's albedo is f0 * x + f90 * y; z is the sheen's.
vec3 lobe_albedo(float n_v, float roughness) {
    float size = float(textureSize(albedo_table, 0).x);
    return textureLod(albedo_table, (vec2(sqrt(n_v), roughness) * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// A fit to the table's first two columns, for pixels that cannot afford a lookup.
vec2 fitted_albedo(float n_v, float roughness) {
    float alpha = roughness * roughness;
    float total = 1.0 - alpha * (0.25 + 0.45 * n_v);
    float grazing = pow5(1.0 - n_v) / (1.0 + 12.0 * alpha);
    return total * vec2(1.0 - grazing, grazing);
}

Response response_of(Surface s) {
    Response r;
    r.n_v = clamp(dot(s.normal, s.to_eye), 1e-4, 1.0);
    vec2 albedo = IS_CHEAP ? fitted_albedo(r.n_v, s.roughness) : lobe_albedo(r.n_v, s.roughness).xy;
    float total = albedo.x + albedo.y;
    vec3 dielectric = s.f0 * albedo.x + s.f90 * albedo.y;
    vec3 metal = s.base_color * albedo.x + albedo.y;
    if (HAS_IRIDESCENCE) {
        dielectric = mix(dielectric, s.film_dielectric * total, s.iridescence);
        metal = mix(metal, s.film_metal * total, s.iridescence);
    }
    float lost = 1.0 / total - 1.0;
    dielectric *= 1.0 + s.f0 * lost;
    r.specular = mix(dielectric, metal * (1.0 + s.base_color * lost), s.metallic);
    r.bounces = 1.0 + mix(s.f0, s.base_color, s.metallic) * lost;
    r.base = s.base_color * ((1.0 - s.metallic) * (1.0 - max3(dielectric)));

    r.sheen = HAS_SHEEN ? s.sheen_color * lobe_albedo(r.n_v, s.sheen_roughness).z : vec3(0.0);
    r.under_sheen = 1.0 - max3(r.sheen);
    float coat_n_v = saturate(dot(s.clearcoat_normal, s.to_eye));
    r.clearcoat = HAS_CLEARCOAT ? s.clearcoat * fresnel(vec3(0.04), 1.0, coat_n_v).x : 0.0;
    return r;
}
