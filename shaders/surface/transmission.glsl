// Refraction: looks up the picture of all that is behind, where the bent ray leaves the volume, blurred by roughness.

layout(set = 0, binding = 12) uniform sampler2D opaque_picture;
layout(set = 0, binding = 14) uniform sampler2D opaque_overview;

// The mean of about `width` texels across, round `uv`.
vec3 blurred(sampler2D picture, vec2 uv, float width) {
    // Four taps hide the squares of a coarse level.
    vec2 spread = width * 0.5 / vec2(textureSize(picture, 0));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        sum += textureLod(picture, uv + spread * vec2((i & 1) * 2 - 1, (i & 2) - 1), log2(1.0 + width)).rgb;
    }
    return sum * 0.25;
}

vec3 seen_through(Surface s, float ior, float thickness) {
    vec3 exit = s.position + (HAS_VOLUME ? refract(-s.to_eye, s.normal, 1.0 / ior) * thickness : vec3(0.0));
    vec4 clip = frame.clip_from_relative * vec4(exit, 1.0);
    // The lobe's width in pixels, seen at a typical gap behind the surface.
    float width = 0.15 * square(s.transmission_roughness) * frame.whole_size.y;
    vec2 uv = clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5, pixel = uv / frame.pixel_size;
    vec3 near = blurred(opaque_picture, uv, width);
    if (!IS_TILE) return near;
    float scale = float(textureSize(opaque_overview, 0).y) / frame.whole_size.y;
    vec3 far = blurred(opaque_overview, (pixel + frame.tile_origin) / frame.whole_size, width * scale);
    return mix(near, far, smoothstep(0.7, 1.0, (distance(pixel, gl_FragCoord.xy) + 3.0 * width) / tile_reach()));
}

void read_transmission(inout Surface s) {
    s.transmission = material.transmission * transmission_texel().r;
    s.transmission_roughness = s.roughness * saturate(material.ior * 2.0 - 2.0);
    float thickness = HAS_VOLUME ? material.thickness * thickness_texel().g * v_scale : 0.0;
    s.transmittance = exp(-material.absorption * thickness);
    s.behind = seen_through(s, material.ior, thickness);
    if (HAS_DISPERSION) {
        float spread = (material.ior - 1.0) * 0.025 * material.dispersion;
        s.behind.r = seen_through(s, material.ior - spread, thickness).r;
        s.behind.b = seen_through(s, material.ior + spread, thickness).b;
    }
    s.behind *= s.transmittance;
}
