// True sky occlusion, for accumulated pictures. Each sample lights the scene from a few more directions
// of the sky, each with a shadow map. The diffuse light is their plain sum. A reflection may be too
// narrow for so few directions, so it is also sampled from its own lobe, each way counting where it is denser.

layout(set = 0, binding = 10) uniform sampler2DShadow sky_shadows;
layout(set = 0, binding = 13) uniform samplerCube sky_radiance;

#include "bounce.glsl"

const uint REFLECTION_RAYS = 2u;

// A reflection's lobe, in its own frame.
struct Lobe {
    mat3 axes;
    vec3 v;
    float alpha;
};

// How densely a sample's rays fall round the reflection off the microfacet `h`, per steradian.
float ray_density(Lobe lobe, vec3 h) {
    float seen = lobe.v.z + sqrt(mix(square(lobe.v.z), 1.0, square(lobe.alpha)));
    return float(REFLECTION_RAYS) * ggx_distribution(saturate(h.z), lobe.alpha) * 0.5 / seen;
}

// How densely a sample's sky directions fall where the sky has this radiance; mirrors `Sky::samples`.
float sky_density(vec3 radiance) {
    return float(SKY_SAMPLES) * (0.25 + 0.75 * luminance(radiance) / max(frame.irradiance[0].w, 1e-20)) / (4.0 * PI);
}

// The share of one way of sampling, by the power heuristic.
float share(float own, float other) {
    return 1.0 / (1.0 + square(min(other / own, 1e6)));
}

// The rays' part of the mean radiance in the lobe, of which a part `open` sees the sky. Of the rest, what
// no ray lands on has the radiance `unseen`.
vec3 traced_reflection(Tracer tracer, Lobe lobe, float open, vec3 unseen) {
    float texel_angle = 1.5 / float(textureSize(sky_radiance, 0).x);
    vec4 missed = vec4(0.0, 0.0, 0.0, 1e-9), landed = vec4(0.0);
    for (uint i = 0u; i < REFLECTION_RAYS; i++) {
        vec3 random = ray_noise(i, REFLECTION_RAYS, 0);
        vec3 h = ggx_visible_normal(lobe.v, lobe.alpha, random.xy), l = reflect(-lobe.v, h), direction = lobe.axes * l;
        float weight = ggx_sample_weight(l.z, lobe.v.z, lobe.alpha) + 1e-4, density = ray_density(lobe, h);
        // A level somewhat finer than the gaps between the rays of all samples.
        float level = min(log2(inversesqrt(32.0 * density) / texel_angle), 2.0);
        vec3 sky = textureLod(sky_radiance, to_sky(direction), level).rgb * frame.sky_scale;
        sky = over_ground(sky, direction, 1e-3) * share(density, sky_density(sky));
        vec4 hit = trace(tracer, direction, random.z, mix(BRIGHTEST_REFLECTED, BRIGHTEST_SCATTERED, sqrt(lobe.alpha)));
        landed += hit * weight;
        missed += vec4(sky, 1.0) * (weight * (1.0 - hit.a));
    }
    float total = missed.a + landed.a;
    return (landed.rgb + mix(unseen * missed.a, missed.rgb, saturate(open * total / missed.a))) / total;
}

// The part of one of the sky's directions that reaches the surface.
float sky_shadow(Surface s, SkySample sky) {
    float slope = sqrt(saturate(1.0 - square(dot(s.smooth_normal, sky.toward))));
    vec3 at = on_map(sky.shadow, s.position + s.smooth_normal * (sky.shadow.texel * (0.2 + 0.6 * slope)));
    vec2 uv = sky.shadow.corner + clamp(at.xy, 0.002, 0.998) * sky.shadow.side;
    return textureLod(sky_shadows, vec3(uv, max(at.z, 1e-6)), 0.0);
}

SkyLight sampled_sky_light(Surface s, Response r, SkyLight beyond) {
    Lobe lobe = Lobe(frame_around(reflecting_normal(s)), s.to_eye, max(square(s.roughness), 1e-3));
    lobe.v = s.to_eye * lobe.axes;
    lobe.v = normalize(vec3(lobe.v.xy, max(lobe.v.z, 0.01)));
    // A lobe wide enough to hold some of the sky's directions, to tell how open the reflection is.
    vec3 axis = normalize(mix(reflect(-s.to_eye, s.normal), s.normal, lobe.alpha));
    float sharpness = 1.0 / (2.0 * square(lobe.alpha) + 0.06);

    vec3 diffuse = vec3(0.0), reflection = vec3(0.0);
    // Each is (open, all).
    vec2 hemisphere = vec2(1e-9), near_axis = vec2(1e-20);
    for (int i = 0; i < SKY_SAMPLES; i++) {
        SkySample sky = frame.sky_samples[i];
        float open = sky_shadow(s, sky), above = saturate(dot(s.smooth_normal, sky.toward));
        diffuse += sky.illuminance * (saturate(dot(s.normal, sky.toward)) * open / PI);
        hemisphere += vec2(open, 1.0) * (above * sky.solid_angle);
        near_axis += vec2(open, 1.0) * (exp(sharpness * (dot(axis, sky.toward) - 1.0)) * min(above * 4.0, 1.0) * sky.solid_angle);

        vec3 l = sky.toward * lobe.axes;
        float density = ray_density(lobe, normalize_or(l + lobe.v, vec3(0, 0, 1)));
        float reflected = density / float(REFLECTION_RAYS) * ggx_sample_weight(l.z, lobe.v.z, lobe.alpha);
        reflection += sky.illuminance * (reflected * open * share(1.0 / sky.solid_angle, density));
    }
    float open = hemisphere.x / hemisphere.y;
    vec3 albedo = r.base + r.specular, total = lobe_albedo(lobe.v.z, s.roughness);
    // What hides the sky, where no ray lands on it, is taken to look like this surface.
    vec3 unseen = sky_diffuse(s.normal) * albedo * with_bounces(open, albedo);
    Tracer tracer = tracer_at(s);
    vec4 bounced = traced_diffuse(s, tracer);

    SkyLight sky;
    sky.open = near_axis.x / near_axis.y;
    sky.diffuse = diffuse + bounced.rgb + unseen * (1.0 - open - bounced.a);
    sky.specular = reflection / (total.x + total.y) + traced_reflection(tracer, lobe, sky.open, unseen);

    vec4 sphere = frame.sky_shadow_sphere;
    float outside = smoothstep(0.9, 1.0, distance(s.position, sphere.xyz) / sphere.w);
    return SkyLight(mix(sky.diffuse, beyond.diffuse, outside), mix(sky.specular, beyond.specular, outside),
        mix(sky.open, beyond.open, outside));
}
