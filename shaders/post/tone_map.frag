#version 450
// From exposed light to sRGB: bloom, the grade, a tone curve, the look and dithering.
#include "../include/math.glsl"
#include "look.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform sampler2D glow;

layout(constant_id = 0) const uint CURVE = 0u;
layout(constant_id = 1) const uint HAS_BLOOM = 0u;
layout(constant_id = 2) const uint IS_GRADED = 0u;
layout(constant_id = 3) const uint LOOK = 0u;
const uint NEUTRAL = 1u, AGX = 2u;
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

// Khronos PBR Neutral: takes off the Fresnel reflection's 4%, is linear to 0.76, then rolls off toward white.
vec3 neutral(vec3 color) {
    const float KNEE = 0.76, DESATURATION = 0.15;
    float darkest = min(color.r, min(color.g, color.b));
    color -= darkest < 0.08 ? darkest - 6.25 * darkest * darkest : 0.04;
    float peak = max(max3(color), KNEE);
    float fitted = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(fitted), color * (fitted / peak), 1.0 / (DESATURATION * (peak - fitted) + 1.0));
}

// AgX: primaries drawn toward white, a sigmoid over 16.5 stops, and the primaries pushed back out.
vec3 agx(vec3 color) {
    const mat3 INSET = mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const float DARKEST = -12.47393, BRIGHTEST = 4.026069;
    vec3 x = saturate((log2(max(INSET * color, 1e-10)) - DARKEST) / (BRIGHTEST - DARKEST));
    x = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(inverse(INSET) * x, 0.0), vec3(2.2));
}

// Within 0.3 of a step of the sRGB curve, from square roots, which cost far less than a power in software.
vec3 to_srgb(vec3 color) {
    vec3 a = sqrt(color), b = sqrt(a), c = sqrt(b);
    vec3 curve = 0.662003 * a + 0.684122 * b - 0.323584 * c - 0.022541 * color;
    return mix(curve, color * 12.92, lessThan(color, vec3(0.0031308)));
}

void main() {
    vec3 color = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb;
    if (HAS_BLOOM != 0u) color = mix(color, textureLod(glow, gl_FragCoord.xy * 0.5 / vec2(textureSize(glow, 0)), 0.0).rgb, bloom);
    if (IS_GRADED != 0u) color = graded(color);
    if (CURVE == NEUTRAL) color = neutral(color);
    if (CURVE == AGX) color = agx(color);
    color = to_srgb(saturate(color));
    if (LOOK != 0u) color = with_look(color);
    // Under half a step, so that exact values such as black stay exact.
    float noise = (pixel_noise(gl_FragCoord.xy + tile_origin) - 0.5) * dither * (0.98 / 255.0);
    out_color = vec4(color + noise, 1.0);
}
