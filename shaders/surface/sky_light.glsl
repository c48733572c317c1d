// The sky as a surface reflects it, with nothing in the way.

// Each level is the sky as a rougher surface reflects it.
layout(set = 0, binding = 7) uniform samplerCube sky_reflection;

// Hides the sky under the horizon with the ground, over an edge `blur` wide.
vec3 over_ground(vec3 sky, vec3 direction, float blur) {
    return HAS_GROUND ? mix(frame.ground_radiance, sky, smoothstep(-blur, blur, direction.y)) : sky;
}

vec3 sky_specular(vec3 normal, vec3 to_eye, float roughness) {
    // A rough lobe leans from the mirror direction toward the normal.
    float alpha = roughness * roughness;
    vec3 direction = mix(normal, reflect(-to_eye, normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha));
    vec3 sky = textureLod(sky_reflection, to_sky(direction), roughness * frame.sky_last_level).rgb;
    return over_ground(mix(sky * frame.sky_scale, far_sky.rgb, far_sky.a), direction, alpha + 0.01);
}
