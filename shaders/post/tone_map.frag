#version 450
// From exposed light to sRGB: bloom, the grade, a tone curve, the look and dithering.
#include "../include/math.glsl"
#include "curves.glsl"
#include "look.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform sampler2D glow;
// How much of each pixel has its display colour already; see `passes/plates.rs`.
layout(set = 0, binding = 3) uniform sampler2D plate_share;

layout(constant_id = 0) const uint CURVE = 0u;
layout(constant_id = 1) const uint INPUTS = 0u;
layout(constant_id = 2) const uint IS_GRADED = 0u;
layout(constant_id = 3) const uint LOOK = 0u;
const uint HAS_BLOOM = 1u, HAS_PLATES = 2u, MARKS_PLATES = 4u;
const uint HAS_CURVES = 1u, HAS_CUBE = 2u;

layout(push_constant) uniform Finish {
    float bloom;
    float dither;
    vec2 tile_origin;
    // The columns of the white balance.
    vec3 red;
    float contrast;
    vec3 green;
    float saturation;
    vec3 blue;
    float look_strength;
};

layout(location = 0) out vec4 out_color;

vec3 graded(vec3 color) {
    const float MIDDLE_GREY = 0.18;
    color = max(mat3(red, green, blue) * color, 0.0);
    float level = max(luminance(color), 1e-12);
    return max(mix(vec3(level), color, saturation), 0.0) * pow(level / MIDDLE_GREY, contrast - 1.0);
}

vec3 with_look(vec3 srgb) {
    vec3 color = srgb;
    if ((LOOK & HAS_CURVES) != 0u) color = through_curves(color);
    if ((LOOK & HAS_CUBE) != 0u) color = through_cube(color);
    return mix(srgb, saturate(color), look_strength);
}

void main() {
    vec3 color = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb;
    float share = (INPUTS & HAS_PLATES) != 0u ? texelFetch(plate_share, ivec2(gl_FragCoord.xy), 0).r : 0.0;
    if ((INPUTS & HAS_BLOOM) != 0u) {
        vec3 round_it = textureLod(glow, gl_FragCoord.xy * 0.5 / vec2(textureSize(glow, 0)), 0.0).rgb;
        // A plate has its own lens's glow, and takes only that of what is brighter than white.
        color = mix(color, mix(round_it, color + max(round_it - 1.0, 0.0), share), bloom);
    }
    if (IS_GRADED != 0u) color = graded(color);
    color = to_srgb(mix(toned(CURVE, color), saturate(color), share));
    if (LOOK != 0u) color = with_look(color);
    // Under half a step, so that exact values such as black stay exact.
    float noise = (pixel_noise(gl_FragCoord.xy + tile_origin) - 0.5) * dither * (0.98 / 255.0);
    out_color = vec4(color + noise, (INPUTS & MARKS_PLATES) != 0u ? 1.0 - share : 1.0);
}
