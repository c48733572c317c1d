// Noises on a simplex lattice; mirrors `engine/globe/src/noise.rs`, which explains them.

const int FINEST = 30;

struct Anchor {
    ivec3 cell;
    vec3 offset;
};

struct Corners {
    vec4 x, y, z;
    vec4 nearness;
    vec4 a, b, c;
};

Corners corners_at(Anchor anchor, int octave, uint seed) {
    int shift = FINEST - octave;
    vec3 at = vec3(anchor.cell & ((1 << shift) - 1)) / float(1 << shift) + anchor.offset * float(1 << octave);
    vec3 low = floor(at), part = at - low;
    uvec3 cell = uvec3((anchor.cell >> shift) + ivec3(low));
    vec3 leads = vec3(part.x >= part.y, part.y >= part.z, part.z > part.x);
    vec3 second = min(leads, 1.0 - leads.zxy), third = max(leads, 1.0 - leads.zxy);
    vec3 from_first = part - dot(part, vec3(1.0 / 6.0));
    const vec4 UNSKEW = vec4(0.0, 1.0, 2.0, 3.0) / 6.0;
    Corners k;
    k.x = from_first.x - vec4(0.0, second.x, third.x, 1.0) + UNSKEW;
    k.y = from_first.y - vec4(0.0, second.y, third.y, 1.0) + UNSKEW;
    k.z = from_first.z - vec4(0.0, second.z, third.z, 1.0) + UNSKEW;
    k.nearness = max(0.5 - k.x * k.x - k.y * k.y - k.z * k.z, 0.0);

    const uvec3 FACTORS = uvec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    uvec3 own = cell * FACTORS, one = mix(uvec3(0u), FACTORS, bvec3(second)), two = mix(uvec3(0u), FACTORS, bvec3(third));
    uvec4 hash = seed + uint(octave) * 0x68e31da4u + own.x + own.y + own.z
        + uvec4(0u, one.x + one.y + one.z, two.x + two.y + two.z, FACTORS.x + FACTORS.y + FACTORS.z);
    hash = (hash ^ hash >> 16) * 0x7feb352du;
    hash = (hash ^ hash >> 15) * 0x846ca68bu;
    hash ^= hash >> 16;
    k.a = vec4(ivec4(hash >> 2 & 1023u)) * (1.0 / 511.5) - 1.0;
    k.b = vec4(ivec4(hash >> 12 & 1023u)) * (1.0 / 511.5) - 1.0;
    k.c = vec4(ivec4(hash >> 22)) * (1.0 / 511.5) - 1.0;
    return k;
}

vec3 toward_corners(Corners k, vec4 weights) { return vec3(dot(k.x, weights), dot(k.y, weights), dot(k.z, weights)); }

vec4 swell_of(Corners k, out vec2 others) {
    vec4 squared = k.nearness * k.nearness * 40.0, cubed = squared * k.nearness, ramp = k.a * k.x + k.b * k.y + k.c * k.z;
    others = vec2(dot(cubed, k.b * k.x - k.c * k.y + k.a * k.z), dot(cubed, k.c * k.x + k.a * k.y - k.b * k.z));
    vec3 slope = vec3(dot(cubed, k.a), dot(cubed, k.b), dot(cubed, k.c)) - toward_corners(k, 6.0 * squared * ramp);
    return vec4(slope, dot(cubed, ramp));
}

vec4 gullies_of(Corners k, vec3 across, out vec3 rounded) {
    vec4 saw = fract(k.x * across.x + k.y * across.y + k.z * across.z + 0.15 * k.a) * 2.0 - 1.0;
    vec4 stripes = 2.0 * abs(saw) - 1.0, weights = k.nearness * k.nearness;
    float total = dot(weights, vec4(1.0)), value = dot(weights, stripes) / total;
    vec3 between = toward_corners(k, 4.0 * k.nearness * (stripes - value));
    rounded = (across * dot(weights, 20.0 * saw * (1.0 - abs(saw))) - between) / total;
    return vec4((across * dot(weights, 4.0 * sign(saw)) - between) / total, value);
}

// `ejecta` is how much bright dust the freshest have thrown out.
vec4 craters_of(Corners k, float share, out float ejecta) {
    vec4 x = k.x + 0.1 * k.b, y = k.y + 0.1 * k.c, z = k.z + 0.1 * k.b * k.c;
    vec4 depth = saturate((2.0 * share - 1.0 - k.a) * 0.6), width = 0.4 + 0.14 * k.c;
    vec4 outward = (x * x + y * y + z * z) / (width * width);
    vec4 bowl = max(1.0 - outward * 2.5, 0.0), apron = max(1.0 - outward, 0.0);
    vec4 height = apron * apron * apron - bowl * (1.9 - 0.35 * bowl);
    vec4 wall = mix(vec4(0.0), 4.75 - 1.75 * bowl, greaterThan(bowl, vec4(0.0)));
    vec4 rise = (wall - 3.0 * apron * apron) * 2.0 * depth / width;
    ejecta = dot(apron * (1.0 - 0.7 * bowl), saturate(4.0 * k.b - 2.4) * saturate(depth * 4.0));
    return vec4(dot(x, rise), dot(y, rise), dot(z, rise), dot(height, depth * width));
}
