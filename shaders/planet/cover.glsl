// What covers a planet's ground, by its climate. Colours are albedos, about those that satellites measure.
// Whoever includes this gives `shape` and `cover`, and says how the maps are read.
#include "shape.glsl"

const vec3 DEEP_SEA = vec3(0.002, 0.008, 0.026), SHALLOWS = vec3(0.012, 0.075, 0.085), BEACH = vec3(0.42, 0.36, 0.26);
const vec3 RIVER = vec3(0.02, 0.035, 0.035);
const vec3 MEADOW = vec3(0.078, 0.115, 0.036), STEPPE = vec3(0.18, 0.155, 0.08), TUNDRA = vec3(0.115, 0.105, 0.06);
const vec3 BROADLEAF = vec3(0.03, 0.054, 0.02), CONIFER = vec3(0.019, 0.034, 0.019), SNOW = vec3(0.8, 0.83, 0.87);

// The octaves that are finer than the relief.
struct Grain {
    vec3 slope;
    // Two noises, and those octaves alone that are as wide as the crowns of trees.
    vec2 tones;
    vec4 crowns;
    // What they add to `Ground.patches`.
    vec2 patches;
};

Grain grain_at(Locale place) {
    Grain grain = Grain(vec3(0.0), vec2(0.0), vec4(0.0), vec2(0.0));
    int first = shape.first + RELIEF_OCTAVES;
    float end = min(float(min(first + 10, FINEST + 1)), place.finest), weight = 1.0;
    for (int octave = first; !IS_ROUGH && float(octave) < end; octave++) {
        vec2 others;
        vec4 swell = swell_of(corners_at(place.anchor, octave, shape.seed), others);
        float fade = min(place.finest - float(octave), 1.0);
        grain.slope += swell.xyz * fade;
        grain.tones += vec2(swell.w, others.x) * (fade * (1.25 - 0.6 * weight));
        grain.crowns += swell * (fade * weight * weight);
        grain.patches += others * (fade * weight * pow(PATCH_GAIN, float(RELIEF_OCTAVES)));
        weight *= 0.65;
    }
    grain.slope -= place.up * dot(place.up, grain.slope);
    grain.crowns.xyz -= place.up * dot(place.up, grain.crowns.xyz);
    return grain;
}

// How much of a pixel is past an edge, where what cannot be seen spreads the value by `spread`.
float past(float value, float spread) { return ease(-spread, spread, value); }

// The year's mean in degrees Celsius: the Earth's by latitude, and less by 6.5 for each of its kilometres.
float temperature_at(Locale place, Ground g) {
    float polar = square(dot(place.up, POLE));
    return 27.0 + cover.warmth - polar * (25.0 + 20.0 * polar * polar) - 39.0 * g.height.w / shape.relief + 3.0 * g.damp;
}

// From desert at 0 to rain forest at 1. Air sinks dry at the tropics, and reaches the middles of continents so.
float moisture_at(Locale place, Ground g) {
    float polar = abs(dot(place.up, POLE));
    float belts = 0.25 * exp(-square(polar / 0.17)) - 0.5 * exp(-square((polar - 0.42) / 0.16));
    float own = 0.68 + belts + 0.36 * g.damp - 0.45 * min(g.shore, 0.7);
    return mix(own, 0.62, ease(0.12, 0.0, length(place.from_home)) * float(shape.clearing > 0.0));
}

struct Covering {
    vec3 color;
    vec3 bumps;
};

Covering covering_at(Locale place, Ground g, Grain grain, float temperature) {
    vec2 patches = g.patches + grain.patches;
    float unseen = pow(PATCH_GAIN, max(place.finest - float(shape.first), 0.0));
    float steepness = length(g.height.xyz) + 0.8 * g.unseen / shape.relief + 0.03 * grain.tones.x;
    float moisture = moisture_at(place, g) + 0.04 * patches.y + 0.06 * g.hollow + 0.22 * g.valley * g.valley + 0.5 * min(g.height.w / shape.relief, 0.3);
    temperature += 0.7 * patches.x;

    // Dust gathers on the flat, and lava has flooded the lowlands of a cratered world.
    vec3 soil = cover.soil * exp2(0.25 * patches.y * (1.0 - 0.6 * shape.craters) - 0.5 * g.damp * (1.0 - 0.7 * shape.craters) - 0.85 * g.lava);
    soil *= 1.0 + (vec3(0.1, -0.03, -0.16) * clamp(patches.x + 2.0 * g.damp, -1.5, 1.5)) * (1.0 - shape.craters) + 0.6 * g.ejecta;
    vec3 rock = mix(vec3(luminance(cover.soil)), cover.soil, 0.35) * 0.55 * exp2(0.3 * patches.y - 0.25 * g.hollow + 0.25 * grain.tones.y);
    vec3 color = mix(soil, rock, ease(4.0, -3.0, temperature) * (1.0 - shape.craters));
    color *= exp2(0.12 * grain.tones.x);

    vec3 grass = mix(STEPPE, MEADOW, ease(0.3, 0.65, moisture + 0.07 * patches.y + 0.03 * grain.tones.y));
    grass = mix(grass, TUNDRA, ease(3.0, -3.0, temperature)) * exp2(0.12 * patches.x + 0.3 * grain.tones.x);
    grass *= 1.0 + vec3(0.14, 0.03, 0.02) * grain.tones.y;
    float lush = moisture - 1.0 + cover.life, thaw = ease(-6.0, -2.5, temperature + 0.5 * g.hollow);
    color = mix(color, grass, ease(0.1, 0.4, lush) * thaw * saturate(cover.life * 8.0));

    // Woods take the wet ground and the hillsides, and leave the clearing open.
    float woods = lush - 0.68 + 0.12 * patches.x + 1.2 * min(steepness, 0.2) - 0.4 * g.valley * g.valley * g.valley - 0.6 * ease(1.6, 0.6, g.away);
    woods = past(min(woods, 0.06 * temperature), 0.004 + 0.16 * unseen) * saturate(cover.life * 8.0);
    vec3 leaves = mix(BROADLEAF, CONIFER, ease(11.0, 4.0, temperature + 3.0 * patches.y));
    color = mix(color, leaves * exp2(0.2 * patches.y + 0.9 * grain.crowns.w + 0.15 * grain.tones.x), woods);

    float cliff = past(steepness - 0.75 + 0.015 * min(8.0 - temperature, 12.0) * step(temperature, 8.0) - 0.06 * g.hollow, 0.08);
    cliff *= 1.0 - shape.craters;
    color = mix(color, rock, cliff);
    float tide = 2e-5 * (1.0 + 0.5 * patches.y);
    color = mix(color, BEACH, shape.has_sea * ease(tide + 1e-6, 0.5 * tide, g.shore) * ease(0.6, 0.15, unseen));

    float frozen = -7.0 - temperature + 1.2 * g.hollow - 14.0 * max(steepness - 0.6, 0.0);
    float snow = past(frozen, 0.15 + unseen * unseen + 39.0 * g.unseen / shape.relief) * (1.0 - ease(0.5, 1.0, shape.craters));
    color = mix(color, SNOW, snow);
    vec3 bumps = mix(grain.slope * mix(0.045, 0.12, cliff), grain.crowns.xyz * 0.45, woods * (1.0 - cliff));
    return Covering(color, bumps * (1.0 - 0.7 * snow));
}

// `position` is from the eye, and `local` from the tile's origin. `to_world` turns the planet's normals. `normal` is
// that of the triangles, and `site` the colour of other ground nearby, with how much that has bent them.
Surface planet_at(vec3 position, Origin origin, vec3 local, mat3 to_world, float width, vec3 normal, vec4 site) {
    vec3 turn = turn_from(shape.home + origin.from_home, origin.radius, local);
    Locale place;
    place.anchor = Anchor(origin.cell, origin.offset + turn + dot(turn, vec3(1.0 / 3.0)));
    place.from_home = origin.from_home + turn;
    place.up = normalize(shape.home + place.from_home);
    place.width = width;
    place.finest = log2(shape.radius / (1.5 * width));
    Ground g = planet_ground(place);
    Grain grain = grain_at(place);
    float temperature = temperature_at(place, g);
    Covering land = covering_at(place, g, grain, temperature);

    float unseen = pow(0.56, max(place.finest, 0.0)), depth = -g.shore;
    float sea = past(depth, HAS_HEIGHT_MAP ? 1e-4 : 0.5 * unseen) * shape.has_sea * ease(0.06, 0.02, site.a);
    float shoal = exp(-max(depth, 0.0) * mix(700.0, 120.0, ease(8.0, 26.0, temperature)) * exp2(-1.5 * g.damp));
    vec3 water = mix(DEEP_SEA * (1.0 + vec3(0.5, 0.9, 0.2) * exp(-max(depth, 0.0) * 14.0)), SHALLOWS, shoal * ease(0.06, 0.002, unseen));
    float ice = past(-9.0 - temperature + 40.0 * max(0.05 - depth, 0.0), 0.5);
    vec3 color = mix(land.color, mix(water, SNOW * 0.85, ice), sea);
    float bank = 0.014 * shape.relief * ease(0.15, 0.8, moisture_at(place, g)) * ease(0.6, 0.2, g.shore) * ease(1.2, 2.0, g.away);
    float river = saturate((min(g.river + width, bank) - max(g.river - width, -bank)) / (2.0 * width));
    river *= ease(-5.0, -2.0, temperature) * ease(0.06, 0.02, site.a) * (1.0 - sea);
    color = mix(color, RIVER, river);
    ice *= sea;
    sea += river;
    if (HAS_COLOR_MAP) {
        float texels = log2(cover.color_map_width / (2.0 * PI));
        color = COLOR_MAP(map_coordinates(place.up), width / (2.0 * PI * shape.radius));
        color *= exp2((0.2 * g.patches.x * saturate(place.finest - texels) + 0.2 * grain.tones.x) * (1.0 - sea));
        land.bumps = grain.slope * 0.045;
        ice = ease(0.25, 0.5, luminance(color));
    }
    float open = sea * (1.0 - ice), kept = ease(0.7, 1.0, site.a + 0.6 * (1.0 - site.a) * site.a * (g.patches.x + grain.patches.x));
    color = mix(color, site.rgb * site.rgb * exp2(0.15 * grain.tones.x), kept);

    vec3 broad = mix(normalize(place.up - g.height.xyz * (1.0 - sea)), normal, saturate(site.a * 6.0));
    vec3 bumps = mix(land.bumps * (1.0 - 0.6 * kept), grain.slope * 0.035 * (1.0 - ice), sea);
    Surface s = plain_surface(position, normalize(to_world * (broad - bumps)), min(color, 0.95));
    s.smooth_normal = normalize(to_world * normal);
    // Cox and Munk (1954) found slopes of this spread in a wind of 7 m/s. Waves that are seen take their share of it.
    float waves = 0.039 * exp2(0.5 * g.damp) * (1.0 - 0.1 * clamp(place.finest - float(shape.first + RELIEF_OCTAVES), 0.0, 8.0));
    s.roughness = mix(0.9, sqrt(sqrt(waves)), open);
    // Leaves and dust shade their own gloss.
    s.f0 = vec3(mix(mix(0.005, 0.04, kept), 0.02, open));
    s.f90 = mix(mix(0.1, 1.0, kept), 1.0, open);
    return s;
}
