// The planet that is being drawn; mirrors `planet/draw.rs`.
#include "planet.glsl"

layout(set = 1, binding = 0) uniform Drawn {
    Shape shape;
    Nature cover;
    // From the planet's axes to the world's, for positions and for normals.
    mat4 placement;
    mat4 normal_matrix;
    // Above the ground, in the planet's own metres.
    float eye_height;
    // Of the world, in one of those.
    float scale;
    uint id;
};
