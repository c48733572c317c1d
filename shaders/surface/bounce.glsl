// Light that bounces between surfaces, for accumulated pictures: a ray is followed across the depth buffer,
// and takes the light that the samples so far found where it lands. What is out of sight cannot be hit.

// The mean of the earlier samples, with this sample's depth in alpha.
layout(set = 0, binding = 2) uniform sampler2D history;

const int TRACE_STEPS = 14;
// A highlight is bright only toward the eye, and would scatter sparks: the more, the wider the rays spread. White is 1.
const float BRIGHTEST_REFLECTED = 8.0, BRIGHTEST_SCATTERED = 1.5;

// What all the rays of one pixel share. Picture space is x and y in pixels, and the depth buffer's value.
struct Tracer {
    // Where the rays start, and the map of a direction, in homogeneous picture space.
    vec4 origin;
    mat3x4 along;
    // Positive in picture space for what stands clear of the surface: itself, seen at a slant, is not in the way.
    vec4 clear;
    vec2 size;
    float pixel_angle;
    int steps;
};

Tracer tracer_at(Surface s) {
    // A tile is given the history of its overview.
    vec2 size = vec2(textureSize(history, 0)), scale = size / frame.whole_size;
    vec2 half_size = 0.5 * scale / frame.pixel_size, centre = half_size + frame.tile_origin * scale;
    float pixel_angle = frame.pixel_angle / scale.y;
    mat4 picture_from_relative = mat4(half_size.x, 0, 0, 0, 0, half_size.y, 0, 0, 0, 0, 1, 0, centre, 0, 1) * frame.clip_from_relative;
    float pixel = dot(s.position, frame.forward) * pixel_angle;
    vec4 clear = vec4(s.smooth_normal, -dot(s.smooth_normal, s.position) - 1.5 * pixel) * frame.relative_from_clip;
    clear = vec4(clear.xy / half_size, clear.z, clear.w - dot(clear.xy, centre / half_size));
    // The first sample has no history, and an orthographic depth gives no sense of thickness.
    int steps = TRACE_STEPS * int(frame.sample_index > 0u) * int(frame.perspective);
    vec4 origin = picture_from_relative * vec4(s.position + s.smooth_normal * pixel, 1.0);
    return Tracer(origin, mat3x4(picture_from_relative), clear, size, pixel_angle, steps);
}

// The light from the surface that a ray meets, and 1; or zeroes. `noise` shifts the steps.
vec4 trace(Tracer tracer, vec3 direction, float noise, float brightest) {
    vec4 heading = tracer.along * direction;
    // Toward the eye, the ray ends well before it.
    vec4 last = tracer.origin + heading * (tracer.origin.w * min(1.0, 0.8 / max(-heading.w, 1e-3)));
    vec3 start = tracer.origin.xyz / tracer.origin.w, way = last.xyz / last.w - start;
    vec2 room = mix(start.xy, tracer.size - start.xy, greaterThan(way.xy, vec2(0.0))) / max(abs(way.xy), 1e-6);
    way *= saturate(min(room.x, room.y));
    // The ray's length across and into the picture, as a part of its distance from the eye.
    float reach = length(vec2(length(way.xy) * tracer.pixel_angle, way.z / start.z));

    vec4 hit = vec4(0.0);
    float before = 0.0;
    for (int i = 0; i < tracer.steps && hit.a == 0.0; i++) {
        float along = square((float(i) + noise) / float(TRACE_STEPS));
        vec3 at = start + way * along;
        vec4 seen = texelFetch(history, ivec2(clamp(at.xy, vec2(0.0), tracer.size - 1.0)), 0);
        // A surface is taken to be as thick as the step is long.
        float thickness = reach * (along - before) + 2.0 * tracer.pixel_angle;
        bool inside = seen.a > at.z && seen.a < at.z * (1.0 + thickness);
        hit = inside && dot(tracer.clear, vec4(at.xy, seen.a, 1.0)) > 0.0 ? vec4(seen.rgb, 1.0) : hit;
        before = along;
    }
    return vec4(hit.rgb / max(max3(hit.rgb) / brightest, 1.0), hit.a);
}

// Three numbers that cover the unit cube evenly over a pixel's rays in all samples.
vec3 ray_noise(uint ray, uint rays, int purpose) {
    float index = float(frame.sample_index * rays + ray);
    return fract(hash3(ivec3(gl_FragCoord.xy + frame.tile_origin, purpose)) + index * vec3(0.7548777, 0.5698403, 0.6180340));
}

// The mean of `trace` over the hemisphere, weighted by the cosine.
vec4 traced_diffuse(Surface s, Tracer tracer) {
    const uint RAYS = 2u;
    if (s.metallic > 0.99) tracer.steps = 0;
    mat3 axes = frame_around(s.normal);
    vec4 sum = vec4(0.0);
    for (uint i = 0u; i < RAYS; i++) {
        vec3 random = ray_noise(i, RAYS, 1);
        float angle = 2.0 * PI * random.y;
        vec3 local = vec3(sqrt(random.x) * vec2(cos(angle), sin(angle)), sqrt(1.0 - random.x));
        sum += trace(tracer, axes * local, random.z, BRIGHTEST_SCATTERED);
    }
    return sum / float(RAYS);
}
