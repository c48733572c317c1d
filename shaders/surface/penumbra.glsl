// Shadows that soften with the light's size and the distance from what casts them, after Fernando's
// percentage-closer soft shadows (2005).
//
// A map is drawn from the light's centre. The ray to another point of the light passes a blocker where the map has
// the receiver moved by that point's offset times the blocker's "spread": for a sun its distance from the receiver,
// and for a lamp that distance over its distance from the lamp.

// Turns by the golden angle.
const mat2 NEXT_TAP = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

struct Receiver {
    // Lifted off the surface.
    vec3 point;
    vec3 normal;
    // To the light's centre; a unit vector for a sun.
    vec3 to_light;
    // From there to its rim, or to a rectangle's sides.
    mat2x3 extent;
    bool is_square;
    // In metres, here.
    float texel;
};

// That of what the map holds over a point, or 0 if nothing is over it.
float spread_over(Maps maps, vec3 point) {
    Lookup lookup = look_up(maps, point);
    float stored = stored_depth(maps, lookup), own = lookup.at.z;
    float spread = maps.is_sun ? (stored - own) / length(maps.cascade.rows[2].xyz) : stored / own - 1.0;
    return stored > 0.0 ? max(spread, 0.0) : 0.0;
}

// That of the receiver's own plane over the receiver moved by `offset`, or 0 if it lies under.
float spread_of_plane(Receiver r, vec3 offset) {
    float facing = max(dot(r.normal, r.to_light), 0.05 * length(r.to_light));
    return max(-dot(r.normal, offset), 0.0) / facing;
}

// The mean spread of the blockers round a point whose centre is lit. Taps crowd toward it, to find a contact's,
// and count for less there.
float search(Maps maps, Receiver r, float least, float most, vec2 turn, float noise) {
    float doublings = log2(max(most / least, 1.0)), sum = 0.0, found = 0.0;
    int count = clamp(int(ceil(doublings * (2.5 + 0.4 * doublings))), 0, 40);
    for (int i = 0; i < count; i++, turn = NEXT_TAP * turn) {
        float reach = least * exp2(doublings * sqrt((float(i) + noise) / float(count)));
        vec3 offset = r.extent * turn * reach;
        float spread = spread_over(maps, r.point + offset);
        // What is much lower than that is beside the light, not before it.
        float counts = spread > max(reach / 3.0, 1.02 * spread_of_plane(r, offset)) ? reach : 0.0;
        sum += spread * counts;
        found += counts;
    }
    return sum / max(found, 1e-20);
}

// Whether a ray that starts under the map's surface has come up through it by `spread`, as through a wall that the
// light sees at a slant.
bool has_pierced(Maps maps, Receiver r, vec3 offset, float spread) {
    float surface = spread_over(maps, r.point + offset * spread);
    return surface < spread && surface > spread * (spread_of_plane(r, offset) + 0.02);
}

// The part of the light that passes blockers of one spread. Unless its centre `is_hidden`, much lower ones are let off.
float gather(Maps maps, Receiver r, float spread, bool is_hidden, int count, vec2 turn) {
    float sum = 0.0, total = 0.0, scale = inversesqrt(dot(r.to_light, r.to_light));
    for (int i = 0; i < count; i++, turn = NEXT_TAP * turn) {
        float outward = sqrt((float(i) + 0.5) / float(count));
        float stretch = r.is_square ? 1.0 / max(abs(turn.x), abs(turn.y)) : 1.0;
        vec3 offset = r.extent * turn * (outward * stretch), ray = (r.to_light + offset) * scale;
        float weight = square(stretch) * max(dot(r.normal, ray), 0.0) / square(max(dot(ray, ray), 0.01));

        vec3 point = r.point + offset * spread;
        float rise = spread * max(is_hidden ? 0.0 : 0.6 * outward, spread_of_plane(r, offset));
        Lookup lookup = look_up(maps, maps.is_sun ? point + r.to_light * rise : point / (1.0 + rise));
        float lit = compare(maps, in_atlas(maps, lookup), lookup.at.z);
        if (is_hidden && lit > 0.0) {
            if (has_pierced(maps, r, offset, 0.5 * spread) || has_pierced(maps, r, offset, 0.75 * spread)) lit = 0.0;
        }
        sum += weight * lit;
        total += weight;
    }
    return sum / max(total, 1e-9);
}

// Blur that only hides the texels must not carry light in under a wall, so it is kept to the lit side. `radius` is
// the true penumbra's, in texels.
float earned(float lit, float radius) {
    float unearned = mix(0.5, 0.02, smoothstep(0.0, 3.0, radius));
    return saturate((lit - unearned) / (1.0 - 1.5 * unearned));
}

// `most` is the greatest spread to look for.
float soft_shadow(Maps maps, Receiver r, float most, float noise) {
    vec3 l = normalize(r.to_light);
    float texels_a_spread = max(max(length(cross(r.extent[0], l)), length(cross(r.extent[1], l))) / r.texel, 1e-12);
    vec2 turn = vec2(cos(2.0 * PI * noise), sin(2.0 * PI * noise));

    // Where the centre is hidden, what hides it decides, and nothing is let off: a wall may stand between. What
    // all but touches the receiver only sets a limit, since it may be no more than the next texel.
    float own = spread_over(maps, r.point), own_radius = own * texels_a_spread;
    bool is_hidden = own_radius > 1.2;
    float sharp = own_radius < 2.2 ? tent(maps, r.point, 3) : 0.0;
    float limit = own > 0.0 && !is_hidden ? earned(sharp, own_radius) : 1.0;
    float around = search(maps, r, 1.5 / texels_a_spread, is_hidden || limit == 0.0 ? 0.0 : most, turn, fract(noise * 7.0));

    float spread = min(is_hidden ? own : around, 2.0 * most), radius = spread * texels_a_spread;
    float wide = smoothstep(1.2, 2.2, radius);
    int count = wide > 0.0 ? clamp(int(radius * 2.5), 12, 64) : 0;
    float soft = gather(maps, r, spread, is_hidden, count, turn);
    return min(earned(mix(sharp, soft, wide), radius), limit);
}
