// Light that bounces between surfaces, for accumulated pictures: a ray is followed across the depth buffer,
// and takes the light that the samples so far found where it lands. What is out of sight cannot be hit.

// The mean of the earlier samples, with this sample's depth in alpha.
layout(set = 0, binding = 15) uniform sampler2D history;

const int TRACE_STEPS = 20;
// A highlight is bright only toward the eye, and would scatter sparks. White is 1.
const float BRIGHTEST_BOUNCE = 8.0;

// The light from the surface that a ray meets, and 1; or zeroes. `noise` shifts the steps.
vec4 trace(Surface s, vec3 direction, float noise) {
    if (frame.sample_index == 0u || frame.perspective == 0.0) return vec4(0.0);
    float depth = dot(s.position, frame.forward), pixel = depth * frame.pixel_angle;
    // Toward the eye, the ray ends well before it.
    float span = depth * min(2.0, 0.8 / max(-dot(direction, frame.forward), 1e-3));
    vec3 origin = s.position + s.smooth_normal * pixel;
    vec4 first = frame.clip_from_relative * vec4(origin, 1.0);
    vec4 last = frame.clip_from_relative * vec4(origin + direction * span, 1.0);
    vec3 start = first.xyz / first.w, way = last.xyz / last.w - start;
    vec2 to_edge = (1.0 - start.xy * sign(way.xy)) / max(abs(way.xy), 1e-6);
    way *= min(1.0, min(to_edge.x, to_edge.y));
    start.xy = start.xy * 0.5 + 0.5;
    way.xy *= 0.5;
    // The ray's length across and into the picture, as parts of its distance from the eye.
    vec2 reach = vec2(length(way.xy / frame.pixel_size) * frame.pixel_angle, abs(way.z));

    ivec2 corner = textureSize(history, 0) - 1;
    float before = 0.0;
    for (int i = 0; i < TRACE_STEPS; i++) {
        float along = square((float(i) + noise) / float(TRACE_STEPS));
        vec3 at = start + way * along;
        vec4 seen = texelFetch(history, clamp(ivec2(at.xy / frame.pixel_size), ivec2(0), corner), 0);
        float behind = seen.a / at.z - 1.0;
        float thickness = (reach.x + reach.y / at.z) * (along - before) * 2.0 + 3.0 * frame.pixel_angle;
        // The surface that the ray left, seen at a slant, is not in its way.
        if (behind > 0.0 && behind < thickness
            && dot(position_at(at.xy, seen.a) - s.position, s.smooth_normal) > 1.5 * pixel) {
            return vec4(seen.rgb / max(max3(seen.rgb) / BRIGHTEST_BOUNCE, 1.0), 1.0);
        }
        before = along;
    }
    return vec4(0.0);
}

// Three numbers that cover the unit cube evenly over a pixel's rays in all samples.
vec3 ray_noise(uint ray, uint rays, int purpose) {
    float index = float(frame.sample_index * rays + ray);
    return fract(hash3(ivec3(gl_FragCoord.xy, purpose)) + index * vec3(0.7548777, 0.5698403, 0.6180340));
}

// The mean of `trace` over the hemisphere, weighted by the cosine.
vec4 traced_diffuse(Surface s) {
    const uint RAYS = 3u;
    mat3 axes = frame_around(s.normal);
    vec4 sum = vec4(0.0);
    for (uint i = 0u; i < RAYS; i++) {
        vec3 random = ray_noise(i, RAYS, 1);
        float angle = 2.0 * PI * random.y;
        vec3 local = vec3(sqrt(random.x) * vec2(cos(angle), sin(angle)), sqrt(1.0 - random.x));
        sum += trace(s, axes * local, random.z);
    }
    return sum / float(RAYS);
}
