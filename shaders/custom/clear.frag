#version 450
// Shades a clear piece over the picture of all that is opaque, in which it finds what it refracts and reflects.
#include "fragment.glsl"
#include "behind.glsl"
#include "mirrored.glsl"
#include "refracted.glsl"

SkyLight light_all_round(Surface s, Response r) {
    return HAS_PROBES ? probed_light(s) : filtered_sky_light(s, r);
}

// What the surface reflects. `air` is the light that the fog adds on the way to the eye, and `left` what it lets by.
vec3 reflection(Surface s, Response r, vec3 air, vec3 left) {
    // Of facets too small to see, those that lean toward the eye hide the others.
    float slope = square(s.roughness);
    vec3 lean = s.to_eye - s.smooth_normal * dot(s.to_eye, s.smooth_normal);
    vec3 ray = reflect(-s.to_eye, normalize(s.normal + lean * (slope * slope / (r.n_v + 0.9 * slope))));
    // What would meet the next wave is sent upward by that.
    float rise = dot(ray, s.smooth_normal);
    ray = normalize(ray + s.smooth_normal * (max(abs(rise), 1e-4) - rise));
    s.normal = normalize(ray + s.to_eye);
    // A lobe is drawn out toward the eye and narrow across, where the sky's blur is round.
    s.roughness *= sqrt(mix(0.3, 1.0, r.n_v));
    vec3 round = light_all_round(s, r).specular * left;
    vec4 seen = mirrored(s.position, s.smooth_normal, ray, 2.0 * slope);
    return mix(round, max(seen.rgb - air, 0.0), seen.a);
}

void main() {
    Place at = place_here();
    vec2 own = uncovered_pixel(), bent = refracted_pixel(at, own);
    at.depth = max(depth_under(at, bent), 0.0);
    Paint paint = painted(KIND, at, clay(at.normal));
    vec3 seen, under = light_under(at, paint, bent, seen);

    Surface s = piece_surface(at, paint, seen);
    Response r = response_of(s);
    vec3 lit = max(shade(s, paint.emission * frame.exposure) - r.specular * light_all_round(s, r).specular, 0.0);
    // The picture has its fog already.
    vec3 air = through_fog(vec3(0.0), at.position), left = through_fog(vec3(1.0), at.position) - air;
    vec3 color = air + lit * left + r.specular * reflection(s, r, air, left)
        + seen * (1.0 - max3(r.specular)) * max(under - air, 0.0);
    // To the meter it is as pale as it reflects.
    float mark = albedo_mark(s.base_color + 0.2 * (seen + r.specular));
    out_color = mix(textureLod(light_behind, own * frame.pixel_size, 0.0), vec4(clamp(color, 0.0, brightest()), mark), paint.cover);
}
