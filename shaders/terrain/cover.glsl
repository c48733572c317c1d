// One layer of a terrain at one place. Its pictures are projected along whichever axis the ground most nearly faces.
#include "../include/shuffle.glsl"

struct Site {
    // In the terrain's own frame: metres from the anchor and from the first sample, and a pixel's two steps.
    vec3 near;
    vec3 whole;
    mat2x3 steps;
    // 0 from above, 1 along Z and 2 along X.
    int side;
    // Multiplies a layer that is only a colour.
    float mottle;
};

struct Cover {
    vec3 color;
    float roughness;
    float metallic;
    // What it adds to the normal, in the terrain's own frame.
    vec3 lean;
};

// Its columns are where the picture's right and down point.
mat2x3 axes_of(int side) {
    return mat2x3(side == 2 ? vec3(0, 0, 1) : vec3(1, 0, 0), side == 0 ? vec3(0, 0, 1) : vec3(0, -1, 0));
}

// A normal map's +Y is up the picture.
vec2 lean_of(vec4 texel) { return (texel.xy * 2.0 - 1.0) * vec2(1, -1); }

Cover cover_at(Site site, int nth, Layer layer, PICTURE colors, PICTURE normals, PICTURE gloss) {
    bool is_wrapped = HAS(SWITCHES, WRAPPED + nth), has_relief = HAS(SWITCHES, NORMALS + nth) && HAS_GRAIN && !IS_CHEAP;
    int side = is_wrapped ? site.side : 0;
    mat2x3 axes = axes_of(side);
    mat2 placing = mat2(layer.placing), in_metres = transpose(axes) * site.steps, steps = placing * in_metres;
    vec2 origin = side == 0 ? layer.from_above : side == 1 ? layer.along_z : layer.along_x;
    Shuffled at = Shuffled(origin + placing * (site.near * axes), vec2(1.0), vec3(1.0));
    if (HAS(SWITCHES, SHUFFLED + nth) && HAS_GRAIN) {
        at = shuffle(at.uv, max(length(steps[0]), length(steps[1])), layer.shuffle, layer.variation);
    }
    if (is_wrapped && !IS_CHEAP) steps = narrowed(steps, terrain.slant);

    Cover cover = Cover(layer.color * at.tone, layer.roughness, layer.metallic, vec3(0.0));
    if (HAS(SWITCHES, COLORS + nth)) cover.color *= PICTURE_TEXEL(colors, at.uv, steps).rgb;
    else if (!is_wrapped) cover.color *= site.mottle;
    if (HAS(SWITCHES, GLOSS + nth) && HAS_GRAIN) {
        vec4 texel = PICTURE_TEXEL(gloss, at.uv, steps);
        cover.roughness *= texel.r;
        cover.metallic *= texel.g;
    }
    vec2 lean = vec2(0.0);
    if (has_relief) {
        mat2 turn = mat2(normalize(placing[0]), normalize(placing[1]));
        lean = (lean_of(PICTURE_TEXEL(normals, at.uv, steps)) * at.flips) * turn;
    }
    if (HAS(SWITCHES, ECHOED + nth) && HAS_GRAIN) {
        steps = in_metres / layer.echo_side;
        float width = max(length(steps[0]), length(steps[1]));
        if (!IS_CHEAP) steps = narrowed(steps, terrain.slant);
        steps = max(length(steps[0]), length(steps[1])) < layer.echo_blur ? mat2(layer.echo_blur) : steps;
        at = shuffle(site.whole * axes / layer.echo_side, width, vec4(1024, 0, 0, 0), 1.3 * layer.variation);
        // A dark channel's ratio swings widely, so blue follows green.
        vec3 ratio = PICTURE_TEXEL(colors, at.uv, steps).rgg / layer.mean.rgg;
        cover.color *= at.tone * mix(vec3(1.0), ratio, layer.echo_strength.x);
        if (has_relief) lean += lean_of(PICTURE_TEXEL(normals, at.uv, steps)) * layer.echo_strength.y;
    }
    cover.lean = axes * lean * layer.normal_scale;
    return cover;
}
