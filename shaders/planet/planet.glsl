// What a planet's shaders are told. Directions are in its own axes.

// Mirrors `engine/globe/src/map.rs`.
const mat3 TO_CHART = mat3(2, 3, 6, 3, -6, 2, 6, 2, -3) / 7.0;
const vec3 POLE = TO_CHART[1];

// Mirrors `Numbers` in `engine/globe/src/shape.rs`.
struct Shape {
    vec3 home;
    float radius;
    vec3 lifts;
    float sunk;
    uint seed;
    int first;
    int coarsest;
    float relief;
    float craters;
    float clearing;
    float clearing_height;
    float map_width;
    vec2 map_heights;
    float sea_level;
    float has_sea;
};

// Mirrors `planet/numbers.rs`.
struct Nature {
    vec3 soil;
    float life;
    float warmth;
    float color_map_width;
    vec2 padding;
};

// A tile's origin: its place in the lattice, its direction less that of home, and its distance from the centre.
struct Origin {
    ivec3 cell;
    vec3 offset;
    vec3 from_home;
    float radius;
};

// How the direction changes from a tile's origin, whose own is `up`, to a point of the tile. It loses no precision.
vec3 turn_from(vec3 up, float radius, vec3 local) {
    vec3 step = local / radius;
    float growth = dot(2.0 * up + step, step), longer = sqrt(1.0 + growth);
    return (step - up * (growth / (1.0 + longer))) / longer;
}
