// The sky's radiance in a direction of its own axes: an equirectangular picture, with clouds and stars over it.
#ifndef SKY_RADIANCE_GLSL
#define SKY_RADIANCE_GLSL

#include "../include/math.glsl"

// The picture's centre faces +X, and three quarters across faces +Z.
vec2 equirectangular(vec3 d) {
    return vec2(atan(d.z, d.x) / (2.0 * PI) + 0.5, acos(clamp(d.y, -1.0, 1.0)) / PI);
}

// The direction through a point (0..1) of a cube's face.
vec3 cube_direction(uint face, vec2 uv) {
    vec2 p = uv * 2.0 - 1.0;
    vec3 faces[6] = vec3[](vec3(1, -p.y, -p.x), vec3(-1, -p.y, p.x), vec3(p.x, 1, p.y),
        vec3(p.x, -1, -p.y), vec3(p.x, -p.y, 1), vec3(-p.x, -p.y, -1));
    return normalize(faces[face]);
}

float value_noise(vec2 p) {
    vec2 t = fract(p);
    t = t * t * (3.0 - 2.0 * t);
    ivec2 cell = ivec2(floor(p));
    uvec4 h = uvec4(cell.x + ivec4(0, 1, 0, 1)) * 0x9E3779B1u ^ uvec4(cell.y + ivec4(0, 0, 1, 1)) * 0x85EBCA77u;
    h = (h ^ (h >> 15u)) * 0x2C1B3C6Du;
    vec4 corners = vec4(ivec4(h >> 8u)) * exp2(-24.0);
    vec2 rows = mix(corners.xz, corners.yw, t.x);
    return mix(rows.x, rows.y, t.y);
}

float cloud_noise(vec2 p, int octaves) {
    float sum = 0.5, weight = 0.52;
    for (int i = 0; i < octaves; i++) {
        sum += (value_noise(p) - 0.5) * weight;
        p = mat2(1.7, 1.2, -1.2, 1.7) * p + 17.3;
        weight *= 0.52;
    }
    return sum;
}

// A layer of cloud: its radiance, and how much of the sky it hides. `lit` is a sunlit cloud's radiance,
// and `shaded` that of its underside.
vec4 clouds(vec3 d, vec3 to_sun, float cover, vec3 lit, vec3 shaded, int octaves) {
    vec2 p = d.xz / (max(d.y, 0.0) + 0.14) * 1.5 + vec2(3.7, 9.1);
    float threshold = mix(0.74, 0.2, cover);
    float depth = cloud_noise(p, octaves) - threshold;
    // Where the cloud is thinner toward the sun, this side of it is lit.
    float sunward = cloud_noise(p + to_sun.xz * 0.22, 3) - threshold;
    float light = exp(-5.0 * max(0.65 * sunward + 0.35 * depth, 0.0)) * saturate(0.85 + 3.0 * (depth - sunward));
    float lining = 1.0 + 1.5 * pow5(square(saturate(dot(d, to_sun))));
    float opacity = smoothstep(0.0, 0.14, depth) * smoothstep(0.0, 0.14, d.y);
    return vec4(shaded + lit * (light * lining), opacity);
}

// Stars at most one to a cell of a lattice on a cube, drawn at least `pixel` radians wide; about 1 at the brightest.
vec3 starfield(vec3 d, float pixel) {
    const float CELLS = 70.0;
    vec3 size = abs(d);
    float major = max3(size);
    vec3 p = size.x == major ? d.yzx : size.y == major ? d.zxy : d;
    vec2 on_face = p.xy / major * CELLS;
    int face = (size.x == major ? 0 : size.y == major ? 2 : 4) + int(p.z < 0.0);
    vec3 random = hash3(ivec3(floor(on_face), face));
    vec3 star = normalize(vec3((floor(on_face) + 0.25 + 0.5 * random.xy) / CELLS, sign(p.z)));
    float radius = clamp(0.7 * pixel, 4e-4, 1.6e-3);
    // A band of more stars and faint haze stands for the galaxy.
    float band = exp(-14.0 * square(dot(d, vec3(0.48, 0.6, 0.64))));
    float brightness = pow(random.z, mix(60.0, 22.0, band)) * min(8e-4 / radius, 1.0);
    vec3 tint = mix(vec3(1.0, 0.78, 0.6), vec3(0.7, 0.82, 1.0), fract(random.x * 37.0));
    float haze = band * square(cloud_noise(d.xy * 5.0 + d.z * vec2(4.0, -3.0), 4));
    return tint * brightness * exp(-dot(p - star, p - star) / square(radius)) + vec3(0.012, 0.012, 0.018) * haze;
}

#endif
