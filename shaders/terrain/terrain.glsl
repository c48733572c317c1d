// What the terrain's shaders share; mirrors `terrain/draw.rs`.
// Samples are counted from an anchor near the eye, so that a large terrain is as steady as a small one.

struct Layer {
    vec3 color;
    float roughness;
    // The least and the greatest (slope, height) that it covers unpainted.
    vec4 limits;
    // Texture coordinates at the anchor, and their change for a sample.
    vec2 uv;
    vec2 uv_step;
};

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
    Layer layers[4];
};
