// Light from all round, as the probes of `passes/probes.rs` near this pixel have traced it. Each holds how much
// of the sky it sees, which keeps the sky's own detail, and in RGB all else that arrives.

layout(set = 0, binding = 2) uniform sampler2D probe_guides;
layout(set = 0, binding = 10) uniform sampler2D probe_diffuse;
layout(set = 0, binding = 13) uniform sampler2D probe_specular;

// How much of the sky the surface that was last shaded sees.
float probed_openness = 1.0;

SkyLight probed_light(Surface s) {
    vec2 at = (gl_FragCoord.xy + frame.tile_origin) / frame.probe_stride - 0.5, corner = floor(at);
    ivec2 last = textureSize(probe_guides, 0) - 1;
    float own_depth = dot(s.position, frame.forward);
    float spacing = frame.probe_stride * frame.pixel_angle * mix(1.0, own_depth, frame.perspective);
    vec4 diffuse = vec4(0.0), specular = diffuse;
    float total = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 place = corner + vec2(i & 1, i >> 1), nearness = 1.02 - abs(place - at);
        ivec2 texel = clamp(ivec2(place), ivec2(0), last);
        vec4 guide = texelFetch(probe_guides, texel, 0);
        vec2 uv = ((vec2(texel) + 0.5) * frame.probe_stride - frame.tile_origin) * frame.pixel_size;
        float off_plane = dot(position_at_depth(uv, guide.w) - s.position, s.smooth_normal) / spacing;
        float alike = 0.01 + square(square(square(saturate(dot(guide.xyz, s.smooth_normal)))));
        float weight = nearness.x * nearness.y * alike * dot(guide.xyz, guide.xyz) / (1.0 + min(4.0 * off_plane * off_plane, 1e12));
        diffuse += texelFetch(probe_diffuse, texel, 0) * weight;
        specular += texelFetch(probe_specular, texel, 0) * weight;
        total += weight;
    }
    // With no surface near, as for glass before the sky, all is open.
    diffuse = total > 0.0 ? diffuse / total : vec4(0, 0, 0, 1);
    specular = total > 0.0 ? specular / total : vec4(0, 0, 0, 1);
    probed_openness = diffuse.a;
    SkyLight sky;
    // A material's own occlusion has creases that are too fine for probes.
    sky.diffuse = max(sky_diffuse(s.normal) * min(diffuse.a, s.occlusion) + diffuse.rgb * frame.exposure, 0.0);
    sky.open = min(specular.a, s.occlusion);
    sky.bounced = specular.rgb * frame.exposure;
    sky.specular = max(sky_specular(reflecting_normal(s), s.to_eye, s.roughness) * sky.open + sky.bounced, 0.0);
    return sky;
}
