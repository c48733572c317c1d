// A planet's natural ground; mirrors `engine/globe/src/shape.rs`, which explains it. A `vec4` is a slope and a height.
// Whoever includes this gives `shape`, and says how the map of heights is read.
#include "noise.glsl"

const int RELIEF_OCTAVES = 12;
const vec2 GAINS = vec2(0.6, 0.55);
const float LOWLANDS = 0.12, CLEARING_REACH = 7.0, BELT = 0.2, VALLEY = 0.9, WEAR = 0.88;
// How much each octave of `Ground.patches` counts after the one before.
const float PATCH_GAIN = 0.86;

struct Locale {
    Anchor anchor;
    vec3 up;
    vec3 from_home;
    // Of what is seen as one, in metres, and the octave that is as fine.
    float width;
    float finest;
};

struct Ground {
    vec4 height;
    // Negative at sea.
    float shore;
    // The rest only colours it. How many metres of relief are too fine to be seen, and how hollow the ground is.
    float unseen;
    float hollow;
    // Noises: of regions, and two of everything smaller.
    float damp;
    vec2 patches;
    float ejecta;
    // From home, in radii of its clearing.
    float away;
    float lava;
    // Metres to the middle of a river, and how deep in its valley this is.
    float river;
    float valley;
};

// From 0 at `from` to 1 at `to`, whichever is greater.
float ease(float from, float to, float at) {
    float along = saturate((at - from) / (to - from));
    return along * along * (3.0 - 2.0 * along);
}

vec2 map_coordinates(vec3 direction) {
    vec3 up = TO_CHART * direction;
    return vec2(0.5 + atan(up.x, up.z + 1e-30) / (2.0 * PI), 0.5 - atan(up.y, length(up.xz)) / PI);
}

struct Regions {
    float land;
    float damp;
    // Mountains stand where the first is near zero, and rivers run where the second is.
    vec4 folds;
    vec4 flow;
    vec2 patches;
};

Regions regions_at(Anchor anchor, float finest) {
    Regions sum = Regions(0.0, 0.0, vec4(0.0), vec4(0.0), vec2(0.0));
    vec3 weights = vec3(1.0), offset = anchor.offset;
    float end = min(float(shape.first), finest);
    for (int octave = 0; float(octave) < end; octave++) {
        vec2 others;
        float fade = min(finest - float(octave), 1.0), before = float(shape.first - octave);
        vec4 swell = swell_of(corners_at(anchor, octave, shape.seed), others);
        anchor.offset = offset + vec3(others.y, swell.w, others.x) * (0.12 / float(1 << octave));
        swell *= vec4(vec3(float(1 << octave) / shape.radius), 1.0) * fade;
        sum.land += weights.x * fade * others.x;
        sum.damp += weights.z * fade * others.y;
        sum.patches += others * (0.45 * fade * step(before, 4.0));
        sum.folds += weights.y * swell;
        sum.flow += swell * (before * 2.0 * step(before, 2.0));
        weights *= vec3(GAINS, 0.74);
    }
    return sum;
}

vec4 mapped_at(Locale place) {
    vec2 at = map_coordinates(place.up);
    float width = place.width / (2.0 * PI * shape.radius), step = max(width, 1.0 / shape.map_width) * 0.5;
    float eastward = HEIGHT_MAP(at + vec2(step, 0.0), width) - HEIGHT_MAP(at - vec2(step, 0.0), width);
    float southward = HEIGHT_MAP(at + vec2(0.0, 2.0 * step), width) - HEIGHT_MAP(at - vec2(0.0, 2.0 * step), width);
    vec3 east = cross(POLE, place.up);
    float girth = max(dot(east, east), step * step * 40.0);
    vec3 slope = east * (eastward / girth) + cross(east, place.up) * (southward * inversesqrt(girth));
    return vec4(slope / (4.0 * step * PI * shape.radius), HEIGHT_MAP(at, width)) * shape.map_heights.y
        + vec4(0, 0, 0, shape.map_heights.x);
}

vec4 craters_at(Locale place, float highland, inout float ejecta) {
    vec4 sum = vec4(0.0);
    float end = min(float(shape.first + RELIEF_OCTAVES + 5), min(place.finest - 1.0, float(FINEST)));
    for (int octave = HAS_HEIGHT_MAP ? shape.coarsest : 2; float(octave) < end; octave++) {
        float step = shape.radius / float(1 << octave), fade = min(place.finest - 1.0 - float(octave), 1.0), dust;
        vec4 bowls = craters_of(corners_at(place.anchor, octave, ~shape.seed), shape.craters * (0.3 + 0.55 * highland), dust);
        float depth = min(0.13 * step, 0.9 * shape.relief) * fade;
        sum += bowls * vec4(vec3(depth / step), depth);
        ejecta += dust * fade;
    }
    return sum;
}

float hill_size(float tall, float low, int nth) { return (tall + low * float(1 << min(nth, 3))) / float(1 << nth); }

// The product of two heights, and a function of one whose value and derivative there are given.
vec4 times(vec4 a, vec4 b) { return vec4(a.xyz * b.w + b.xyz * a.w, a.w * b.w); }
vec4 through(vec4 a, float value, float derivative) { return vec4(a.xyz * derivative, value); }

// Never below zero, and the same as it is once it is well over `rounding`.
vec4 floored(vec4 a, float rounding) {
    float size = max(sqrt(a.w * a.w + rounding * rounding), 1e-30);
    return through(a, 0.5 * (a.w + size), 0.5 + 0.5 * a.w / size);
}

// How much of the hills a river has left.
vec4 uplands_at(vec4 flow, float carved) {
    float valley = square(VALLEY) / (flow.w * flow.w + square(VALLEY));
    return through(flow, 1.0 - carved * valley, carved * 2.0 * flow.w * square(valley / VALLEY));
}

Ground planet_ground(Locale place) {
    float from_home = length(place.from_home), relief = shape.relief, wear = 1.0 - shape.craters;
    Ground g = Ground(vec4(0.0), 0.0, 0.0, 0.0, 0.0, vec2(0.0), 0.0, 0.0, 0.0, 1e9, 0.0);
    g.away = mix(1e9, from_home * shape.radius / max(shape.clearing, 1e-20), shape.clearing > 0.0);
    Regions regions = regions_at(place.anchor, place.finest);
    float near_home = ease(0.5, 0.0, from_home);
    regions.land += shape.lifts.x * near_home;
    regions.folds.w += shape.lifts.y * near_home;
    regions.flow.w += shape.lifts.z * ease(6.0 / float(1 << shape.first), 0.0, from_home);
    g.damp = regions.damp;
    g.patches = regions.patches;
    g.lava = shape.craters * ease(-0.1, -0.3, regions.land);

    vec4 shore, base = vec4(0.0), belt;
    float ragged = 0.0;
    if (HAS_HEIGHT_MAP) {
        base = mapped_at(place);
        shore = (base - vec4(0, 0, 0, 0.5)) / (LOWLANDS * relief);
        belt = vec4(0, 0, 0, ease(0.02, 0.6, base.w / relief));
    } else {
        shore = vec4(0, 0, 0, regions.land - shape.sea_level);
        float inner = max(1.0 - square(regions.folds.w / BELT), 0.0);
        belt = through(regions.folds, inner * inner, -4.0 * inner * regions.folds.w / square(BELT));
        belt *= ease(-0.03, 0.05, shore.w) * (0.35 + 0.65 * max(ease(-0.4, 0.4, regions.damp), near_home));
        ragged = pow(GAINS.x, float(shape.first));
    }
    float dry = ease(3.0 * CLEARING_REACH, CLEARING_REACH, g.away);
    g.shore = shore.w;
    if (shore.w * shape.has_sea < -2.0 * ragged - 0.02 && dry == 0.0) return g;

    float tall = relief * belt.w * (0.08 + 0.34 * wear);
    float low = relief * (0.005 + 0.02 * ease(0.7, 0.1, abs(regions.folds.w))) * (0.4 + 0.6 * wear);
    // The first ridges run along the belt.
    vec3 fold = regions.folds.xyz - place.up * dot(place.up, regions.folds.xyz);
    fold *= inversesqrt(dot(fold, fold) + square(1.5 / shape.radius)) * float(!HAS_HEIGHT_MAP);
    int skipped = shape.coarsest - shape.first;
    float broad = hill_size(tall, low, skipped) + hill_size(tall, low, max(skipped, 3));
    // Too fine to be seen, rivers carve nothing.
    float carved = wear * shape.has_sea * saturate(place.finest - float(shape.first - 1)) * float(!HAS_HEIGHT_MAP);
    vec4 hills = vec4(0.0), flow = regions.flow;
    vec3 steering = vec3(0.0);
    float worn = 1.5 * pow(WEAR, float(skipped)), winding = 1.0, patchy = pow(PATCH_GAIN, float(shape.coarsest - shape.first));
    float end = min(float(shape.first + RELIEF_OCTAVES), place.finest);
    for (int octave = shape.coarsest; !IS_ROUGH && float(octave) < end; octave++) {
        int nth = octave - shape.first;
        float fade = min(place.finest - float(octave), 1.0), size = hill_size(tall, low, nth) * worn;
        Corners corners = corners_at(place.anchor, octave, shape.seed);
        vec4 per_metre = vec4(vec3(float(1 << octave) / shape.radius), 1.0);
        vec2 others;
        vec4 swell = swell_of(corners, others);
        float crest = sqrt(swell.w * swell.w + 0.002);
        vec4 ridge = through(swell, 0.55 - 1.8 * crest, -1.8 * swell.w / crest);
        vec3 level = cross(place.up, steering + uplands_at(flow, carved).xyz * (broad * min(float(nth), 1.0)));
        vec3 across = level * inversesqrt(dot(level, level) + square(0.6 * size * per_metre.x) + 1e-20) + fold;
        vec3 rounded;
        vec4 own = mix(swell, ridge, belt.w * max(0.7 - float(nth) * 0.1, 0.0)), gullies = gullies_of(corners, across * (1.5 - 0.6 * dot(fold, fold)), rounded);
        float cut = 0.9 * dot(across, across) * wear * saturate(min(0.35 + 0.45 * float(nth), 1.8 - 0.2 * float(nth)));
        steering += mix(own.xyz, rounded * 0.42, cut) * (per_metre.x * size);
        own = mix(own, gullies * 0.42, cut);
        hills += own * per_metre * (size * fade);
        shore += swell * per_metre * (ragged * fade);
        flow += swell * per_metre * (winding * fade);
        float weight = patchy * fade * min(0.5 + 0.2 * float(nth), 1.0);
        g.hollow -= own.w * weight;
        g.patches += others * weight;
        fold = vec3(0.0);
        ragged *= 0.56;
        winding *= 0.45 * step(float(nth), 5.5);
        patchy *= PATCH_GAIN;
        worn *= WEAR;
    }
    // Valleys are floored with what the heights have shed.
    hills = floored(hills + vec4(0, 0, 0, 0.6 * broad), 0.2 * broad);
    g.unseen = 0.6 * tall * exp2(-max(place.finest - float(shape.first), 0.0));
    if (!HAS_HEIGHT_MAP) {
        base = shore * (LOWLANDS * relief);
        hills += belt * (0.14 * relief * wear);
        vec4 uplands = uplands_at(flow, carved);
        hills = times(hills, uplands);
        g.valley = square(1.0 - uplands.w);
        g.river = abs(flow.w) / max(length(flow.xyz - place.up * dot(place.up, flow.xyz)) * carved, 1e-20);
    }
    if (HAS_CRATERS) hills += craters_at(place, 1.0 - g.lava, g.ejecta);
    shore.w += dry * max(0.01 - shore.w, 0.0) * shape.has_sea;
    g.shore = shore.w;
    float inland = max(shore.w, 0.0);
    vec4 coastal = base + times(hills, through(shore, inland / (inland + 0.008), 0.008 / square(inland + 0.008)));
    g.height = mix(base + hills, coastal * float(coastal.w > 0.0 && inland > 0.0), shape.has_sea);

    float basin = max(40.0 * abs(shape.sunk), 1e-9), inward = saturate(1.0 - from_home * shape.radius / basin);
    vec3 outward = normalize_or(place.from_home, vec3(0.0));
    vec4 sunk = g.height - vec4(outward * (6.0 * inward * (inward - 1.0) / basin), inward * inward * (3.0 - 2.0 * inward)) * shape.sunk;
    g.height = mix(sunk, 0.1 * g.height, shape.has_sea * float(sunk.w < 0.1 * g.height.w));

    float along = saturate((g.away - 1.0) / (CLEARING_REACH - 1.0)), rise = along * along * (3.0 - 2.0 * along);
    vec4 plane = vec4(place.from_home, shape.clearing_height + 0.5 * from_home * from_home * shape.radius);
    float bank = 6.0 * along * (1.0 - along) / ((CLEARING_REACH - 1.0) * max(shape.clearing, 1e-20));
    if (along < 1.0) g.height = mix(plane, g.height, rise) + vec4(outward * (bank * (g.height.w - plane.w)), 0.0);
    g.height.xyz -= place.up * dot(place.up, g.height.xyz);
    return g;
}
