// Light from the sky: spherical harmonics for the diffuse base, a prefiltered cube for reflections.
#include "../include/brdf.glsl"
#include "sky_light.glsl"

layout(set = 0, binding = 11) uniform sampler2D ambient_occlusion;

// The light that arrives for each lobe, after occlusion.
struct SkyLight {
    vec3 diffuse;
    vec3 specular;
    // The part of the reflection that sees the sky.
    float open;
    // What a clearcoat reflects in place of the rest.
    vec3 bounced;
};

// The normal bent so that an isotropic reflection looks stretched along the anisotropy.
vec3 reflecting_normal(Surface s) {
    if (!HAS_ANISOTROPY) return s.normal;
    vec3 across = cross(s.normal, s.anisotropy_tangent);
    vec3 bent = normalize_or(cross(cross(across, s.to_eye), across), s.normal);
    return normalize(mix(bent, s.normal, square(square(1.0 - s.anisotropy * (1.0 - s.roughness)))));
}

// What hides the sky is itself lit, and taken to have this surface's colour: the sum of all those bounces.
vec3 with_bounces(float open, vec3 albedo) {
    return open / max(1.0 - albedo * (1.0 - open), 1e-3);
}

SkyLight filtered_sky_light(Surface s, Response r) {
    float open = s.occlusion;
    if (HAS_AMBIENT_OCCLUSION) open = min(open, texelFetch(ambient_occlusion, ivec2(gl_FragCoord.xy), 0).r);
    SkyLight sky;
    sky.diffuse = sky_diffuse(s.normal);
    sky.specular = sky_specular(reflecting_normal(s), s.to_eye, s.roughness);
    sky.open = 1.0;
    sky.bounced = vec3(0.0);
    if (HAS_AMBIENT_OCCLUSION || HAS(TEXTURES, 3)) {
        // A narrow lobe that looks straight out escapes a crease more easily.
        sky.open = mix(saturate(open * (1.0 + r.n_v * open)), open, s.roughness);
        sky.diffuse *= with_bounces(open, r.base);
        sky.specular *= with_bounces(sky.open, r.specular + r.base);
    }
    return sky;
}

#include "probes.glsl"

vec3 sky_light(Surface s, Response r) {
    SkyLight sky = HAS_PROBES ? probed_light(s) : filtered_sky_light(s, r);
    vec3 color = r.base * (HAS_TRANSMISSION ? mix(sky.diffuse, s.behind, s.transmission) : sky.diffuse);
    color += r.specular * sky.specular;
    if (HAS_SHEEN) color = color * r.under_sheen + r.sheen * sky.diffuse;
    if (HAS_CLEARCOAT) {
        vec3 reflection = sky_specular(s.clearcoat_normal, s.to_eye, s.clearcoat_roughness) * sky.open + sky.bounced;
        color = mix(color, max(reflection, 0.0), r.clearcoat);
    }
    return color;
}
