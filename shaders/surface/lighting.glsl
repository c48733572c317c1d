// All the light that a surface sends to the eye.
#include "../include/brdf.glsl"
#include "../include/features.glsl"
#include "../include/fog.glsl"
#include "../air/view.glsl"
#include "surface.glsl"
#include "response.glsl"
#include "direct.glsl"
#include "ambient.glsl"

vec3 shade(Surface s, vec3 emission) {
    if (HAS_AIR) far_sky = sky_far_from_eye(s.position);
    Response r = response_of(s);
    vec3 color = sky_light(s, r) + sun_light(s, r) + emission * (1.0 - r.clearcoat);
    if (HAS_LOCAL_LIGHTS) color += local_light(s, r);
    return color;
}

vec3 through_fog(vec3 color, vec3 position) {
    if (HAS_AIR) color = seen_through_air(color, position);
    if (!HAS_FOG) return color;
    vec4 fog = fog_along(-toward_eye(position), length(position));
    // The air before a near surface that sees no sky is indoors too.
    if (HAS_PROBES) fog.rgb *= mix(saturate(6.0 * probed_openness), 1.0, smoothstep(20.0, 80.0, length(position)));
    return mix(color, fog.rgb, fog.a);
}

// What a debug view shows for a surface; it is displayed as it is.
vec4 debug_color(vec3 position, vec3 normal, vec3 base_color) {
    float depth = max(dot(position, frame.forward), 1e-9);
    vec2 range = log2(frame.depth_range);
    switch (DEBUG_VIEW) {
        case DEBUG_WIREFRAME: return vec4(vec3(0.25 + 0.45 * abs(dot(normal, toward_eye(position)))), 1.0);
        case DEBUG_NORMALS: return vec4(pow(normal * 0.5 + 0.5, vec3(2.2)), 1.0);
        case DEBUG_WORLD_NORMALS: return vec4(normal, 1.0);
        case DEBUG_DEPTH: return vec4(vec3(square(1.0 - 0.9 * saturate((log2(depth) - range.x) / (range.y - range.x)))), 1.0);
        // Added up, layers go from red through yellow to white.
        case DEBUG_OVERDRAW: return vec4(0.12, 0.03, 0.012, 0.0);
        default: return vec4(base_color, 1.0);
    }
}
