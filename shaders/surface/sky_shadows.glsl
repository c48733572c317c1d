// True sky occlusion, for accumulated pictures. Each sample lights the scene from a few more directions
// of the sky, each with a shadow map. The diffuse light is their plain sum. A reflection is too narrow
// for so few directions: it is sampled from its own lobe, and scaled by how many of them near it are open.

layout(set = 0, binding = 10) uniform sampler2DShadow sky_shadows;
layout(set = 0, binding = 13) uniform samplerCube sky_radiance;

#include "bounce.glsl"

// The mean radiance in the reflection's lobe, of which a part `open` sees the sky. Of the rest, what
// no ray lands on has the radiance `unseen`.
vec3 sampled_reflection(Surface s, float open, vec3 unseen) {
    const uint RAYS = 4u;
    mat3 axes = frame_around(reflecting_normal(s));
    vec3 v = s.to_eye * axes;
    v = normalize(vec3(v.xy, max(v.z, 0.01)));
    float alpha = max(s.roughness * s.roughness, 1e-3);
    float texel_angle = 1.5 / float(textureSize(sky_radiance, 0).x);
    vec4 missed = vec4(0.0, 0.0, 0.0, 1e-9), landed = vec4(0.0);
    for (uint i = 0u; i < RAYS; i++) {
        vec3 random = ray_noise(i, RAYS, 0);
        vec3 h = ggx_visible_normal(v, alpha, random.xy), l = reflect(-v, h);
        float weight = ggx_sample_weight(l.z, v.z, alpha) + 1e-4;
        // A level as coarse as the gaps between all of the picture's samples.
        float density = ggx_distribution(h.z, alpha) * 0.25;
        float level = log2(inversesqrt(128.0 * density) / texel_angle);
        vec3 direction = axes * l;
        vec3 sky = textureLod(sky_radiance, to_sky(direction), level).rgb * frame.sky_scale;
        vec4 hit = trace(s, direction, random.z);
        landed += hit * weight;
        missed += vec4(over_ground(sky, direction, 1e-3), 1.0) * (weight * (1.0 - hit.a));
    }
    float total = missed.a + landed.a;
    return (landed.rgb + mix(unseen * missed.a, missed.rgb, saturate(open * total / missed.a))) / total;
}

SkyLight sampled_sky_light(Surface s, Response r, SkyLight beyond) {
    vec3 mirror = reflect(-s.to_eye, s.normal);
    float alpha = s.roughness * s.roughness;
    vec3 axis = normalize(mix(mirror, s.normal, alpha));
    float sharpness = 1.0 / (2.0 * alpha * alpha + 0.06);

    vec3 diffuse = vec3(0.0);
    // Each is (open, all).
    vec2 hemisphere = vec2(1e-9), lobe = vec2(0.0, 1e-30);
    for (int i = 0; i < SKY_SAMPLES; i++) {
        SkySample sky = frame.sky_samples[i];
        float n_l = saturate(dot(s.normal, sky.toward));
        float slope = sqrt(saturate(1.0 - square(dot(s.smooth_normal, sky.toward))));
        vec3 at = on_map(sky.shadow, s.position + s.smooth_normal * (sky.shadow.texel * (0.3 + 0.7 * slope)));
        vec2 uv = sky.shadow.corner + clamp(at.xy, 0.002, 0.998) * sky.shadow.side;
        float open = textureLod(sky_shadows, vec3(uv, max(at.z, 1e-6)), 0.0);
        diffuse += sky.illuminance * (n_l * open / PI);
        float above = saturate(dot(s.smooth_normal, sky.toward));
        hemisphere += vec2(open, 1.0) * (above * sky.solid_angle);
        float weight = exp(sharpness * (dot(axis, sky.toward) - 1.0)) * min(above * 4.0, 1.0);
        lobe += vec2(open, 1.0) * (weight * (luminance(sky.illuminance) + 1e-9));
    }
    float open = hemisphere.x / hemisphere.y;
    vec3 albedo = r.base + r.specular;
    // What hides the sky, where no ray lands on it, is taken to look like this surface.
    vec3 unseen = sky_diffuse(s.normal) * albedo * with_bounces(open, albedo);
    vec4 bounced = traced_diffuse(s);

    SkyLight sky;
    sky.open = lobe.y > 1e-29 ? lobe.x / lobe.y : open;
    sky.diffuse = diffuse + bounced.rgb + unseen * (1.0 - open - bounced.a);
    sky.specular = sampled_reflection(s, sky.open, unseen);

    vec4 sphere = frame.sky_shadow_sphere;
    float outside = smoothstep(0.9, 1.0, distance(s.position, sphere.xyz) / sphere.w);
    return SkyLight(mix(sky.diffuse, beyond.diffuse, outside), mix(sky.specular, beyond.specular, outside),
        mix(sky.open, beyond.open, outside));
}
