// Where there is cloud. Weather sets how much a region has, a finer noise where each cloud stands and how tall it
// is, and billows carve it.

// Smooth noise and billows, each with a mean of 0 and a deviation of about 1. Features are one unit wide.
vec2 cloud_noises(vec3 p) {
    vec3 texel = fract(p / NOISE_CELLS) * NOISE_SIDE;
    float slice = min(floor(texel.z), NOISE_SIDE - 1.0), row = floor(slice / 8.0);
    vec4 both = atlas_texel(NOISE_CORNER + vec2(slice - row * 8.0, row) * (NOISE_SIDE + 1.0) + texel.xy);
    return mix(both.xy, both.zw, texel.z - slice);
}

// Between octaves, so that no two repeat together.
const mat3 OCTAVE_TURN = mat3(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);

// How much more cloud than usual there is over `up`, in deviations. The planet's top has what was asked for.
float weather_at(vec3 up) {
    float away = smoothstep(0.004, 0.06, distance(up, vec3(0, 1, 0)));
    if (away == 0.0) return 0.0;
    vec3 p = OCTAVE_TURN * turned_by(AIR.to_clouds, up) + AIR.cloud_seed;
    // Pushing the noise along the slopes of a broader one winds it into fronts and spirals.
    vec2 broad = cloud_noises(p * 2.3);
    p += 0.075 * vec3(broad.x, cloud_noises(p.zxy * 2.7).x, -0.6 * broad.x);
    vec2 systems = cloud_noises(p * 6.0);
    p = OCTAVE_TURN * (p + 0.018 * vec3(systems.x, -systems.x, 0.5 * systems.y));
    vec2 bands = cloud_noises(p * vec3(26.0, 15.0, 21.0));
    p = OCTAVE_TURN * (p + 0.004 * bands.xyx);
    return away * (0.5 * broad.x + 1.1 * systems.x + 0.75 * bands.x + 0.55 * cloud_noises(p * 75.0).x);
}

// Positive in a cloud, and about the distance to its edge in units of its size. `blur` is the width of a pixel in
// those units, and `detail` the number of octaves of billows.
float cloud_depth(vec3 point, float weather, float blur, int detail) {
    float distance = length(point), level = (distance - AIR.radius - AIR.cloud_base) / AIR.cloud_thickness;
    vec3 q = OCTAVE_TURN * turned_by(AIR.to_clouds, point) / AIR.cloud_size, seed = vec3(AIR.cloud_seed);
    vec3 foot = q * (AIR.radius / distance) + seed;
    float excess = weather - AIR.cloud_threshold + 0.5 * saturate(2.0 - 0.4 * blur) * cloud_noises(foot * 0.137).x
        + 0.87 * saturate(2.0 - 3.0 * blur) * cloud_noises(OCTAVE_TURN * foot).x;
    float tall = AIR.cloud_thickness / AIR.cloud_size;
    // It narrows upward, and only the strongest reach the top of the layer.
    float depth = min(0.2 * (excess + 0.15 - 1.9 * level * (0.45 + 0.55 * max(level, 0.0))), (0.85 - level) * 0.6 * tall);
    float billows = 0.0;
    if (detail > 0 && depth > -0.16) {
        billows = 0.04 * saturate(2.0 - 9.0 * blur) * cloud_noises(q * 4.3 + seed).y;
        if (detail > 1) {
            // The tops boil, and the fringes below are torn to wisps.
            vec2 finer = cloud_noises(OCTAVE_TURN * q * 13.0) * saturate(2.0 - 30.0 * blur);
            billows += 0.017 * mix(finer.x, finer.y, saturate(0.2 + 3.0 * level));
        }
        if (detail > 2) billows += 0.008 * saturate(2.0 - 90.0 * blur) * cloud_noises(q.yzx * 37.0).x;
    }
    // Vapour condenses at one height, which gives a nearly flat base.
    return min(depth + billows, (level - 0.06) * tall * 0.7 + 0.3 * billows);
}

// The optical depth of the thickest cloud, over its size.
const float CLOUD_EXTINCTION = 80.0;

// From afar an edge stands for many small clouds, and so is soft.
float cloud_density(float depth, float blur) {
    float density = saturate(depth / mix(0.05, 0.7, saturate(blur)));
    return density * mix(1.0, 0.35 * density, saturate(blur));
}

// The part of a light that gets through the clouds to a point.
float cloud_shadow(vec3 point, vec3 toward, float blur) {
    Sight sight = sight_along(point, toward);
    float height = length(point) - AIR.radius, top = AIR.cloud_base + AIR.cloud_thickness;
    if (height > top) return 1.0;
    float enters = max(half_chord(sight, AIR.cloud_base), height > AIR.cloud_base ? sight.start : -1e30);
    float span = half_chord(sight, top) - enters, depth = 0.0;
    vec3 low = sight.nearest + toward * (enters + 0.15 * span), high = sight.nearest + toward * (enters + 0.45 * span);
    float weather = weather_at(normalize(low));
    depth += cloud_density(0.3 * cloud_depth(low, weather, blur, 1), blur);
    depth += cloud_density(0.3 * cloud_depth(high, weather, blur, 0), blur);
    return exp(-4.0 * depth);
}
