#version 450
// Temporal anti-aliasing, after Karis, "High Quality Temporal Supersampling" (SIGGRAPH 2014): mixes this jittered
// picture into the mean of those before, which is moved along and held to the colours that are near each pixel now.
#include "../include/math.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform sampler2D history;
layout(set = 0, binding = 2) uniform sampler2D motion;
layout(set = 0, binding = 3) uniform sampler2D depth;

// Nothing has changed since the picture before, so all of the history holds.
layout(constant_id = 0) const uint IS_AT_REST = 0u;

layout(push_constant) uniform Mix { float weight; };

layout(location = 0) out vec4 out_color;

// Colours are mixed in a range that ends at 1, so that one bright sample cannot outweigh an edge.
vec3 compressed(vec3 color) { return color / (1.0 + max3(color)); }
vec3 expanded(vec3 color) { return color / max(1.0 - max3(color), 2e-5); }

vec3 history_tap(vec2 pixel, vec2 size) { return compressed(textureLod(history, pixel / size, 0.0).rgb); }

// A Catmull-Rom filter without its corners, which blurs far less than a linear one.
vec3 history_at(vec2 pixel, vec2 size) {
    vec2 centre = floor(pixel - 0.5) + 0.5, f = pixel - centre;
    vec2 before = f * (f * (1.0 - 0.5 * f) - 0.5), after = f * f * (0.5 * f - 0.5);
    vec2 inner = 1.0 - before - after, middle = centre + f * (0.5 + f * (2.0 - 1.5 * f)) / inner;
    vec4 weights = vec4(before.x * inner.y, after.x * inner.y, inner.x * before.y, inner.x * after.y);
    vec3 sum = history_tap(middle, size) * (inner.x * inner.y)
        + history_tap(vec2(centre.x - 1.0, middle.y), size) * weights.x
        + history_tap(vec2(centre.x + 2.0, middle.y), size) * weights.y
        + history_tap(vec2(middle.x, centre.y - 1.0), size) * weights.z
        + history_tap(vec2(middle.x, centre.y + 2.0), size) * weights.w;
    return sum / (inner.x * inner.y + dot(weights, vec4(1.0)));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), size = textureSize(picture, 0);
    vec3 own = compressed(texelFetch(picture, pixel, 0).rgb);
    if (IS_AT_REST != 0u) {
        out_color = vec4(expanded(mix(compressed(texelFetch(history, pixel, 0).rgb), own, weight)), 1.0);
        return;
    }
    vec3 least = own, most = own, sum = vec3(0.0), squares = vec3(0.0);
    // An edge moves with what is in front.
    ivec2 nearest = pixel;
    float nearest_depth = texelFetch(depth, pixel, 0).r;
    for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        vec3 color = compressed(texelFetch(picture, at, 0).rgb);
        least = min(least, color);
        most = max(most, color);
        sum += color;
        squares += color * color;
        float here = texelFetch(depth, at, 0).r;
        nearest = mix(nearest, at, bvec2(here > nearest_depth));
        nearest_depth = max(nearest_depth, here);
    }
    vec2 was = gl_FragCoord.xy + texelFetch(motion, nearest, 0).xy;
    vec3 mean = sum / 9.0, spread = 1.5 * sqrt(max(squares / 9.0 - mean * mean, 0.0));
    vec3 earlier = clamp(history_at(was, vec2(size)), mean - spread, mean + spread);
    earlier = clamp(earlier, least, most);
    bool was_in_view = all(greaterThan(was, vec2(0.0))) && all(lessThan(was, vec2(size)));
    out_color = vec4(expanded(choose(was_in_view, mix(earlier, own, weight), own)), 1.0);
}
