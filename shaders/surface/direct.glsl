// Light from suns, points and spots, through glTF's BRDF.

// Keeps a mirror's highlight wide enough to be seen.
const float LEAST_ALPHA = 0.002;

// The radiance toward the eye for each lux from `l`, a light whose angular radius is `size`.
vec3 reflected(Surface s, Response r, vec3 l, float size) {
    vec3 v = s.to_eye, h = normalize_or(l + v, s.normal);
    float n_l = saturate(dot(s.normal, l)), n_h = saturate(dot(s.normal, h)), v_h = saturate(dot(v, h));
    float least = max(0.5 * size, LEAST_ALPHA);
    float alpha = max(s.roughness * s.roughness, least);

    float lobe;
    if (HAS_ANISOTROPY) {
        mat3 axes = mat3(s.anisotropy_tangent, cross(s.normal, s.anisotropy_tangent), s.normal);
        vec2 alphas = vec2(mix(alpha, 1.0, square(s.anisotropy)), alpha);
        lobe = ggx_anisotropic(vec3((l * axes).xy, n_l), vec3((v * axes).xy, r.n_v), h * axes, alphas);
    } else {
        lobe = ggx_distribution(n_h, alpha) * ggx_visibility(n_l, r.n_v, alpha);
    }
    vec3 dielectric = fresnel(s.f0, s.f90, v_h), metal = fresnel(s.base_color, 1.0, v_h);
    if (HAS_IRIDESCENCE) {
        dielectric = mix(dielectric, s.film_dielectric, s.iridescence);
        metal = mix(metal, s.film_metal, s.iridescence);
    }
    vec3 diffuse = s.base_color * ((1.0 - s.metallic) * (1.0 - max3(dielectric)) * (1.0 - s.transmission) / PI);
    vec3 color = (diffuse + mix(dielectric, metal, s.metallic) * r.bounces * lobe) * n_l;

    if (HAS_TRANSMISSION) {
        // A light behind is seen as the reflection of its mirror image.
        float behind = saturate(-dot(s.normal, l));
        vec3 mirrored = normalize_or(reflect(l, s.normal) + v, s.normal);
        float through = max(square(s.transmission_roughness), least);
        float spread = ggx_distribution(saturate(dot(s.normal, mirrored)), through);
        color += r.base * s.transmittance * (s.transmission * spread * ggx_visibility(behind, r.n_v, through) * behind);
    }
    if (HAS_SHEEN) {
        color = color * r.under_sheen + s.sheen_color * (sheen_lobe(n_l, r.n_v, n_h, square(s.sheen_roughness)) * n_l);
    }
    if (HAS_CLEARCOAT) {
        vec3 n = s.clearcoat_normal;
        float coat = max(square(s.clearcoat_roughness), least), coat_l = saturate(dot(n, l));
        float spread = ggx_distribution(saturate(dot(n, h)), coat);
        color = mix(color, vec3(spread * ggx_visibility(coat_l, saturate(dot(n, v)), coat) * coat_l), r.clearcoat);
    }
    return color;
}

vec3 sun_light(Surface s, Response r) {
    vec3 color = vec3(0.0);
    for (uint i = 0u; i < SUN_COUNT; i++) {
        Sun sun = frame.suns[i];
        float lit = HAS_SUN_SHADOWS ? sun_shadow(s, i) : 1.0;
        color += reflected(s, r, sun.toward, sun.angular_radius) * sun.illuminance * lit;
    }
    return color;
}

const uint NO_SHADOW = ~0u, CUBE_SHADOW = 1u << 30;

struct LocalLight {
    vec3 position;
    // Zero for a directional light, of which there were too many to be suns.
    float inverse_range_squared;
    vec3 intensity;
    // The cone's falloff is saturate(cosine * cone_scale + cone_offset) squared.
    float cone_scale;
    vec3 direction;
    float cone_offset;
    uint shadow;
};

layout(set = 0, binding = 3) readonly buffer LocalLights { LocalLight lights[]; };
// Where each cluster's list starts, one more entry to end the last, then the lists.
layout(set = 0, binding = 4) readonly buffer Clusters { uint clusters[]; };

vec3 local_light(Surface s, Response r) {
    float slice = log2(max(dot(s.position, frame.forward), 1e-9)) * frame.cluster_slicing.x + frame.cluster_slicing.y;
    uvec3 grid = frame.cluster_grid;
    vec3 place = vec3((gl_FragCoord.xy + frame.tile_origin) / frame.whole_size * vec2(grid.xy), slice);
    uvec3 cell = uvec3(clamp(place, vec3(0.0), vec3(grid - 1u)));
    uint cluster = (cell.z * grid.y + cell.y) * grid.x + cell.x;

    vec3 color = vec3(0.0);
    for (uint i = clusters[cluster], end = clusters[cluster + 1u]; i < end; i++) {
        LocalLight light = lights[clusters[i]];
        bool distant = light.inverse_range_squared == 0.0;
        vec3 offset = distant ? -light.direction : light.position - s.position;
        float squared = max(dot(offset, offset), 1e-8);
        vec3 l = offset * inversesqrt(squared);
        float window = saturate(1.0 - square(squared * light.inverse_range_squared));
        float cone = square(saturate(dot(-l, light.direction) * light.cone_scale + light.cone_offset));
        float strength = window * cone / squared;
        if (HAS_LOCAL_SHADOWS && light.shadow != NO_SHADOW && strength > 0.0) {
            strength *= local_shadow(s, light.position, l, light.shadow & ~CUBE_SHADOW, light.shadow >= CUBE_SHADOW);
        }
        color += reflected(s, r, l, 0.0) * light.intensity * strength;
    }
    return color;
}
