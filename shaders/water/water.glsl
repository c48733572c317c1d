// Water: a sum of waves on a plane or a sphere. `water/mod.rs` gives the numbers, and `water/chart.rs` explains the chart.
// The piece's frame has its origin at an anchor near the eye and +Y up there, and points of the chart count from it.

const int WATER_WAVES = 64;
const int WATER_CHART = 0, WATER_EYE = 1, WATER_EDGES = 2, WATER_DEEP = 3, WATER_ABSORPTION = 4, WATER_SLOPES = 5,
    WATER_GUSTS = 6, WATER_FROTH = 7, WATER_FIRST_WAVE = 8;
// Mirror `water/waves.rs` and `water/patches.rs`.
const float WATER_CHOP = 1.6, WATER_CELLS = 16.0;

vec2 water_quotient(vec2 a, vec2 b) { return vec2(dot(a, b), a.y * b.x - a.x * b.y) / dot(b, b); }

// `1 + sign * bend * conjugate(anchor) * point`, with `one` for the 1.
vec2 water_divisor(float one, float sign, vec2 point) {
    vec4 chart = number(WATER_CHART);
    return vec2(one, 0.0) + sign * chart.z * vec2(dot(chart.xy, point), chart.x * point.y - chart.y * point.x);
}

vec3 water_level(vec2 point) {
    vec4 chart = number(WATER_CHART);
    vec2 w = water_quotient(point, water_divisor(chart.w, 1.0, point));
    float drop = chart.z * dot(w, w);
    return vec3(w.x, -drop, w.y) / (1.0 + chart.z * drop);
}

vec2 water_point(vec3 position) {
    vec4 chart = number(WATER_CHART);
    vec2 w = position.xz / max(1.0 + chart.z * position.y, 1e-4);
    return chart.w * water_quotient(w, water_divisor(1.0, -1.0, w));
}

vec3 water_up(vec3 position) { return normalize(vec3(0, 1, 0) + 2.0 * number(WATER_CHART).z * position); }

// `own` is a patch's corner and its side.
void water_displace(inout Vertex vertex) {
    vec4 eye = number(WATER_EYE), edges = number(WATER_EDGES);
    float cell = vertex.own.z / WATER_CELLS;
    precise vec2 point = vertex.own.xy + vertex.position.xz * cell;
    // Toward a coarser neighbour, odd vertices slide onto even ones.
    vec2 apart = abs(point - eye.xy);
    float slide = saturate((max(apart.x, apart.y) / vertex.own.z - 2.55) / 0.4);
    point = clamp(point - mod(vertex.position.xz, 2.0) * (cell * slide), edges.xy, edges.zw);

    // Only waves that the cells can hold move them.
    float distance = max(length(vec3(point - eye.xy, eye.z)), eye.w), height = 0.0;
    vec2 moved = point;
    for (int i = 0; i < WATER_WAVES; i++) {
        vec4 wave = number(WATER_FIRST_WAVE + i);
        float count = length(wave.xy), amplitude = wave.w * saturate(16.0 * PI / (count * distance) - 1.0);
        if (count * distance >= 16.0 * PI) break;
        float phase = dot(wave.xy, moved) + wave.z;
        height += amplitude * cos(phase);
        moved += wave.xy * (WATER_CHOP * amplitude * sin(phase) / count);
    }
    vec3 level = water_level(point);
    vertex.normal = water_up(level);
    vertex.position = level + vertex.normal * height;
}

// Smooth, in -0.5..0.5, and the same every 1024 cells.
vec3 water_noise(vec2 at) {
    ivec2 low = ivec2(floor(at)) & 1023, high = low + 1 & 1023;
    vec2 t = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(hash3(ivec3(low, 7)), hash3(ivec3(high.x, low.y, 7)), t.x),
        mix(hash3(ivec3(low.x, high.y, 7)), hash3(ivec3(high, 7)), t.x), t.y) - 0.5;
}

// Three octaves of it, each left out once its cells are under `width`. `grid` is an offset, then cells a metre.
vec3 water_mottle(vec3 grid, vec2 point, float width) {
    vec2 at = grid.xy + point * grid.z;
    vec3 sum = vec3(0.0);
    float weight = 1.0;
    width *= grid.z;
    for (int i = 0; i < 3; i++) {
        sum += water_noise(at) * (weight * saturate(1.5 - 2.0 * width));
        // Whole numbers keep the period.
        at = mat2(2, 1, -1, 2) * at;
        width *= 2.24;
        weight *= 0.6;
    }
    return sum;
}

void water_surface(Place at, inout Paint paint) {
    vec4 deep = number(WATER_DEEP), absorption = number(WATER_ABSORPTION), slopes = number(WATER_SLOPES);
    vec4 gusts = number(WATER_GUSTS), froth = number(WATER_FROTH);
    vec2 point = water_point(at.local);
    // A pixel's footprint is `width` across, and longer toward the eye.
    float stretch = number(WATER_CHART).w, width = at.width * stretch, facing = max(dot(at.normal, at.to_eye), 0.004);
    vec2 toward = normalize_or(vec3((at.to_eye * at.axes).xz, 0.0), vec3(1, 0, 0)).xy;
    // A wave's face is seen less obliquely than the level.
    float lengthwise = width / min(facing + 0.5 * sqrt(slopes.x), 1.0);

    float gust = 1.0 + gusts.w * 2.0 * water_mottle(gusts.xyz, point, sqrt(width * lengthwise)).x;
    gust = max(gust, 0.15) * mix(0.4, 1.0, saturate(at.depth * 3.0));
    vec2 slope = vec2(0.0), moved = point;
    // The mean squares of the slopes of the long and the short waves that are too small to see.
    vec2 unseen = slopes.xy;
    float crest = 0.0;
    for (int i = 0; i < WATER_WAVES; i++) {
        vec4 wave = number(WATER_FIRST_WAVE + i);
        float count = length(wave.xy);
        if (count * width > 2.4) break;
        float turn = length(vec2(dot(wave.xy, toward) * lengthwise, count * width));
        float amplitude = wave.w * saturate(2.0 - turn / 1.2), steepness = amplitude * count;
        bool is_short = float(i) >= slopes.z;
        unseen -= 0.5 * steepness * steepness * vec2(!is_short, is_short);
        amplitude *= is_short ? gust : 1.0;
        float phase = dot(wave.xy, moved) + wave.z, rise = sin(phase);
        // Each wave carries the shorter ones, and crowds them toward its crest.
        slope -= wave.xy * (amplitude * rise * max(1.0 + WATER_CHOP * crest, 0.2));
        crest += amplitude * count * cos(phase);
        moved += wave.xy * (WATER_CHOP * amplitude * rise / count);
    }
    slope *= stretch;
    paint.normal = normalize(at.normal - at.axes * vec3(slope.x, 0.0, slope.y));
    // The lobe of the lights has longer tails than the slopes of water have, so its core is made narrower.
    paint.roughness = sqrt(0.7 * sqrt(max(unseen.x, 0.0) + max(unseen.y, 0.0) * gust * gust + 1e-6));

    // Foam lies where waves run out of depth, and on the sharpest crests.
    float foam = 0.0, surf = saturate(1.0 - at.depth / slopes.w);
    float wanted = froth.w * max(surf * surf * (0.75 + 0.25 * sin(at.depth / slopes.w * 9.0 + 1.3 * at.time)), saturate(crest * 4.0 - 1.0));
    if (wanted > 0.0) {
        vec3 lace = water_mottle(froth.xyz, moved, width);
        float fine = saturate(width * froth.z * 2.0);
        foam = mix(saturate((wanted * 0.55 - min(abs(lace.x), abs(lace.y) + 0.08)) * 5.0), wanted, fine) * saturate(wanted * 3.0);
    }
    paint.color = mix(deep.rgb, vec3(0.8), foam);
    paint.roughness = mix(paint.roughness, 0.7, foam);
    paint.clear = 1.0 - foam;
    paint.absorption = absorption.rgb;
    paint.ior = 1.333;
    paint.cover = smoothstep(0.0, 1.0, at.depth / deep.w);
}
