// Chooses one light for a point, and a direction toward it.

layout(set = 0, binding = 3) readonly buffer Lights { Light lights[]; };

struct Ray {
    vec3 direction;
    float distance;
};

struct LightSample {
    Ray ray;
    // The radiance over the chance of having chosen this light and the density of this direction.
    vec3 light;
    // What the density counts as, beside that of the material.
    float density;
    bool casts_shadows;
    // Suns and lamps are not among the things that rays meet.
    bool is_unseen;
    // For those: what lies along the direction that the material chose, weighed against this way of finding it.
    vec3 met;
    float met_at;
};

const LightSample DARKNESS = LightSample(Ray(vec3(0, 1, 0), FAR), vec3(0.0), 0.0, false, false, vec3(0.0), 0.0);

// A light that fills the directions within `chord` of `axis` with `illuminance`.
LightSample from_cone(vec3 axis, float chord, vec3 illuminance, vec2 random, vec3 chosen, float chosen_density) {
    LightSample own = DARKNESS;
    own.ray.direction = cone_direction(axis, chord, random);
    own.light = illuminance;
    own.density = 1.0 / (PI * max(chord * chord, 1e-20));
    own.is_unseen = true;
    if (distance(chosen, axis) < chord) own.met = illuminance * (own.density * share_of(chosen_density, own.density));
    return own;
}

LightSample from_sun(vec3 position, float choice, vec2 random, vec3 chosen, float chosen_density) {
    uint which = 0u;
    while (which + 1u < trace.sun_count && choice >= suns[which].chance_so_far) which++;
    Distant sun = suns[which];
    // A wide disc gives a surface that faces it less than its radiance times its solid angle.
    vec3 illuminance = sun.illuminance / (sun.chance * (1.0 - 0.25 * square(sun.radius)));
    if (HAS_AIR && sun.is_outside_air != 0u) illuminance *= through_air(position, sun.toward);
    LightSample own = from_cone(sun.toward, sun.radius, illuminance, random, chosen, chosen_density);
    own.casts_shadows = sun.casts_shadows != 0u;
    own.met_at = own.casts_shadows ? FAR : 0.0;
    return own;
}

LightSample from_lamp(Light lamp, vec3 position, vec2 random, vec3 chosen, float chosen_density) {
    vec3 offset = lamp.position - position;
    float squared = max(dot(offset, offset), 1e-8), window = range_window(lamp, squared);
    LightSample own = DARKNESS;
    if (lamp.kind == LIGHT_RECTANGLE) {
        float height = -dot(offset, lamp.direction), area = rectangle_area(lamp);
        if (height <= 0.0) return own;
        vec3 radiance = rectangle_radiance(lamp) * window;
        vec3 to_point = offset + mat2x3(lamp.axis_x, lamp.axis_y) * (random * 2.0 - 1.0);
        float reach = length(to_point);
        own.ray = Ray(to_point / reach, reach);
        own.density = reach * reach * reach / (area * height);
        own.light = radiance / own.density;
        own.is_unseen = true;
        float along = height / max(-dot(chosen, lamp.direction), 1e-9);
        vec3 from_centre = chosen * along - offset;
        if (abs(dot(from_centre, lamp.axis_x)) < dot(lamp.axis_x, lamp.axis_x)
            && abs(dot(from_centre, lamp.axis_y)) < dot(lamp.axis_y, lamp.axis_y)) {
            own.met = radiance * share_of(chosen_density, along * along * along / (area * height));
            own.met_at = along;
        }
    } else {
        float reach = sqrt(squared), radius = min(lamp.radius, reach), cosine = sqrt(saturate(1.0 - square(radius / reach)));
        vec3 illuminance = light_intensity(lamp, -offset / reach) * window * 2.0
            / ((1.0 + cosine) * max(squared, square(lamp.radius)));
        own = from_cone(offset / reach, radius / reach * sqrt(2.0 / (1.0 + cosine)), illuminance, random, chosen, chosen_density);
        // To the sphere's near side.
        vec2 nearest = vec2(dot(offset, own.ray.direction), dot(offset, chosen));
        nearest -= sqrt(max(radius * radius - squared + nearest * nearest, 0.0)) * float(radius > 0.0);
        own.ray.distance = nearest.x;
        own.met_at = nearest.y;
    }
    own.casts_shadows = lamp.casts_shadows != 0u;
    // A lamp that is laid on a wall is not behind it.
    own.ray.distance *= 0.9999;
    own.met_at *= own.casts_shadows ? 0.9999 : 0.0;
    return own;
}

// An estimate of how densely the tree would choose the glowing triangle at `point`: in proportion to its radiance,
// but no more than if it were alone. Both ways of finding it use this, so the sum is exact whatever it says.
float emitter_density(vec3 direction, float distance, float illuminance, float chance) {
    float alone = distance * distance / max(point.area * abs(dot(point.normal, direction)), 1e-30);
    return illuminance > 0.0 ? chance * min(luminance(material.emissive) / illuminance, alone) : 0.0;
}

// One of a run of glowing triangles, whose record is at `address`.
LightSample from_emitter(uint address, float choice, vec3 position, vec2 random, float illuminance, float chance) {
    uvec4 names = TEXEL(rays, address + 4u);
    float root = sqrt(random.x);
    locate(address, names, names.x + 3u * min(uint(choice * float(names.z)), names.z - 1u), root * vec2(1.0 - random.y, random.y));
    vec3 offset = start_toward(v_position, point.normal, 2.0 * point.rounding, position - v_position) - position;
    float reach = max(length(offset), 1e-15);
    LightSample own = DARKNESS;
    own.ray = Ray(offset / reach, reach * 0.9999);
    float cosine = dot(point.normal, own.ray.direction);
    point.is_front = cosine < 0.0;
    own.light = emission() * (float(names.z) * point.area * abs(cosine) / (reach * reach));
    if (IS_MASKED || IS_BLENDED) own.light *= coverage(base_color().a);
    own.density = emitter_density(own.ray.direction, reach, illuminance, chance);
    own.casts_shadows = true;
    return own;
}

// The tree of `rays/lamps.rs`, after Conty and Kulla, "Importance Sampling of Many Lights with Adaptive Tree
// Splitting" (2018).
const uint LAMP_BIT = 1u << 31, EMITTER_BIT = 1u << 30;

// About the most lux that a node can give a point. A `normal` of zero takes light from all round.
float importance(uint node, vec3 position, vec3 normal, out uint below) {
    uvec4 a = TEXEL(rays, node), b = TEXEL(rays, node + 1u);
    below = b.w;
    vec3 offset = uintBitsToFloat(a.xyz) + trace.lamps_origin - position;
    float radius = uintBitsToFloat(a.w << 16), range = uintBitsToFloat(a.w & 0xffff0000u);
    float reach = max(length(offset), 1e-15), spread = radius < reach ? 1.42 * radius / reach : 2.0;
    vec4 facing = vec4(unpackHalf2x16(b.y), unpackHalf2x16(b.z));
    float sent = saturate(facing.w - dot(facing.xyz, offset) / reach + length(facing.xyz) * spread);
    float taken = normal == vec3(0.0) ? 1.0 : saturate(dot(normal, offset) / reach + spread);
    return reach - radius < range ? uintBitsToFloat(b.x) * sent * taken / max(square(max(reach, 0.7 * radius)), 1e-8) : 0.0;
}

// Walks the tree to a leaf, or to NONE. `illuminance` is about what all of them give.
uint choose_leaf(vec3 position, vec3 normal, inout float choice, out float chance, out float illuminance) {
    uint pair = trace.lamps;
    chance = 1.0;
    illuminance = 0.0;
    for (uint depth = 0u; pair < EMITTER_BIT; depth++) {
        uvec2 below;
        vec2 both = vec2(importance(pair, position, normal, below.x), importance(pair + 2u, position, normal, below.y));
        float sum = both.x + both.y;
        illuminance = depth == 0u ? sum : illuminance;
        // One random number runs out of bits in a deep tree.
        if (depth % 10u == 9u) choice = float(mix_bits(floatBitsToUint(choice) + reversed_index) >> 8) * exp2(-24.0);
        bool is_first = takes_first(choice, both.x / max(sum, 1e-37));
        chance *= (is_first ? both.x : both.y) / max(sum, 1e-37);
        pair = chance > 0.0 ? (is_first ? below.x : below.y) : NONE;
    }
    return pair;
}
