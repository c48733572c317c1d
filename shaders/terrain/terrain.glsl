// What the terrain's shaders share; mirrors `terrain/draw.rs` and `terrain/layers.rs`.
// Samples are counted from an anchor near the eye, so that a large terrain is as steady as a small one.

struct Layer {
    vec3 color;
    float roughness;
    // The least and the greatest (slope, height) that it covers unpainted.
    vec4 limits;
    // The columns of the matrix from metres to texture coordinates.
    vec4 placing;
    // Those coordinates at the anchor: seen from above, along Z, and along X.
    vec2 from_above;
    vec2 along_z;
    vec2 along_x;
    float metallic;
    float normal_scale;
    vec4 shuffle;
    // Of its colour's picture.
    vec3 mean;
    float variation;
    // How much of the echo's colour and relief shows.
    vec2 echo_strength;
    float echo_blur;
    // The metres that it repeats in.
    float echo_side;
};

// The first bit of each switch; a layer adds its number. The first three are also the slots of its pictures.
const int COLORS = 0, NORMALS = 4, GLOSS = 8, WRAPPED = 12, SHUFFLED = 16, ECHOED = 20, PAINTED = 25;

struct Terrain {
    // From (samples, height, samples, 1) to a position relative to the eye.
    mat4 placement;
    mat4 normal_matrix;
    ivec2 anchor;
    ivec2 last_sample;
    vec2 spacing;
    vec2 softness;
    float height;
    uint id;
    uint switches;
    float slant;
    Layer layers[4];
};
