// The shadows of what is too small or too near for a shadow map, by a short march through the picture's depth.

layout(set = 0, binding = 16) uniform sampler2D contact_depth;

// What a pixel's centre shows.
vec3 position_seen(vec2 pixel) {
    ivec2 at = clamp(ivec2(pixel), ivec2(0), textureSize(contact_depth, 0) - 1);
    return position_at((vec2(at) + 0.5) * frame.pixel_size, max(texelFetch(contact_depth, at, 0).r, 1e-20));
}

// A multisampled pixel is shaded at its centre, which for a floor may be beyond the wall that hides the rest, and in
// the sun. Then this is the place of a neighbour that shows the same surface, or else one nearer to the eye.
vec3 uncovered(Surface s) {
    float pixel = pixel_width(s.position), footprint = pixel / max(abs(dot(s.smooth_normal, s.to_eye)), 0.05);
    float gap = dot(position_seen(gl_FragCoord.xy) - s.position, s.to_eye), best = 0.2 * pixel + 0.03 * footprint;
    if (!(gap > 0.02 * footprint)) return s.position;
    vec3 position = s.position + s.to_eye * min(gap, footprint);
    for (int i = 0; i < 9; i++) {
        vec3 beside = position_seen(gl_FragCoord.xy + vec2(i % 3 - 1, i / 3 - 1));
        float miss = abs(dot(beside - s.position, s.smooth_normal)) + 0.02 * distance(beside, s.position);
        if (i != 4 && miss < best) {
            position = beside;
            best = miss;
        }
    }
    return position;
}

// `texel` is the map's width here in metres, and `size` the light's angular radius.
float contact_shadow(Surface s, vec3 l, float texel, float size, float noise) {
    float pixel = pixel_width(s.position);
    // It ends where the map can take over, or a hard edge would be wrong.
    float reach = min(texel * min(12.0, 2.0 / max(size, 1e-3)), pixel * 0.8 * tile_reach());
    int count = reach > 2.0 * pixel && dot(s.smooth_normal, l) > 0.0 ? clamp(int(reach / pixel * 0.7), 2, 12) : 0;
    vec4 start = frame.clip_from_relative * vec4(s.position, 1.0), way = frame.clip_from_relative * vec4(l * reach, 0.0);
    for (int i = 0; i < count; i++) {
        float along = (float(i) + noise) / float(count);
        vec4 clip = start + way * along;
        vec2 uv = clip.xy / clip.w * 0.5 + 0.5;
        if (any(greaterThanEqual(abs(uv - 0.5), vec2(0.5)))) break;
        vec3 seen = position_seen(uv / frame.pixel_size) - s.position;
        // Only the front of a thing is known, so it is taken to be thin. The receiver's own plane hides nothing.
        float behind = dot(l * (reach * along) - seen, frame.forward);
        bool is_raised = dot(seen, s.smooth_normal) > 0.3 * pixel + 0.05 * length(seen);
        if (is_raised && behind > 0.3 * pixel && behind < 0.3 * reach + pixel) return smoothstep(0.6, 1.0, along);
    }
    return 1.0;
}
