// Finds what a ray meets by marching it through the picture's depth, in which its own depth is linear.

// Suns are reflected as lights, so their discs must add next to nothing.
const float BRIGHTEST_MIRRORED = 24.0;

// The light along `ray` from a point of a surface, blurred over `spread` radians; and how sure that is.
vec4 mirrored(vec3 position, vec3 normal, vec3 ray, float spread) {
    const int STEPS = IS_CHEAP ? 12 : 28, HALVINGS = 5, TAPS = IS_CHEAP ? 3 : 7;
    float away = dot(position, frame.forward), onward = dot(ray, frame.forward);
    // As good as the vanishing point, or short of the eye's plane.
    float reach = onward < 0.0 ? 0.8 * away / max(-onward, 1e-4) : 1e5 * away;
    reach = mix(2.0 * frame.pixel_angle * length(frame.whole_size), reach, frame.perspective);
    vec3 start = projected(position), way = projected(position + ray * reach) - start;
    vec2 first = in_whole(start.xy), across = in_whole(start.xy + way.xy) - first;
    // A little past the picture's sides, what they show is a better guess than the sky.
    const vec2 PAST = vec2(0.15, 0.0);
    vec2 room = (abs(step(0.0, across) - first) + PAST) / max(abs(across), 1e-9);
    float end = min(min(room.x, room.y), 1.0);

    // The last part of the way at which the ray was seen, and the first at which it is within something.
    float clear = 0.0, met = -1.0;
    for (int i = 1; i <= STEPS; i++) {
        float part = float(i) / float(STEPS), t = end * part * (0.25 + 0.75 * part);
        vec3 at = start + way * t;
        float stored = depth_in_whole(at.xy), before = start.z + way.z * clear;
        if (stored <= at.z) {
            clear = t;
        } else if (stored < max(before, at.z) * 1.12) {
            met = t;
            break;
        }
    }
    bool is_met = met > 0.0;
    for (int i = 0; is_met && i < HALVINGS; i++) {
        float t = 0.5 * (clear + met);
        vec3 at = start + way * t;
        if (depth_in_whole(at.xy) <= at.z) clear = t;
        else met = t;
    }
    float t = is_met ? met : end;
    vec3 found = start + way * t;

    // What is near blurs least.
    vec2 along = normalize_or(vec3(way.xy / frame.pixel_size, 0.0), vec3(0, -1, 0)).xy * frame.pixel_size;
    vec2 blur = along * (spread * t / frame.pixel_angle * frame.perspective);
    float nearest = max(start.z, found.z) * 1.12, texels = length(blur / frame.pixel_size) * float(textureSize(whole_light, 0).y);
    float level = log2(max(2.0 * texels / (frame.whole_size.y * float(TAPS)), 1.0));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < TAPS; i++) {
        float offset = (float(i) + 0.5) / float(TAPS) * 2.0 - 1.0;
        vec2 uv = found.xy + blur * (offset * (0.9 + 1.3 * offset * offset));
        float stored = depth_in_whole(uv);
        vec3 from = stored > 0.0 ? position_at(uv, stored) - position : ray_through(uv);
        vec3 light = textureLod(whole_light, in_whole(uv), level).rgb;
        light *= min(BRIGHTEST_MIRRORED / max(max3(light), 1e-9), 1.0);
        sum += vec4(light, 1.0) * float(stored < nearest && dot(from, normal) > 0.0);
    }
    vec2 inside = smoothstep(0.0, 0.1, 0.5 + PAST - abs(in_whole(found.xy) - 0.5));
    float sure = inside.x * inside.y;
    sure *= float(is_met || onward > 0.0 && frame.perspective > 0.0) * min(sum.a, 1.0) * (1.0 - smoothstep(0.2, 0.45, spread));
    return vec4(sum.rgb / max(sum.a, 1.0), sure);
}
