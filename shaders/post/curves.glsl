// The curves from light to what a display shows.

const uint NEUTRAL = 1u, AGX = 2u;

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

vec3 from_srgb(vec3 color) {
    return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

// `curve` must be a constant.
vec3 toned(uint curve, vec3 color) {
    if (curve == NEUTRAL) color = neutral(color);
    if (curve == AGX) color = agx(color);
    return saturate(color);
}
