#version 450
// Skinned and morphed meshes.
#define DEFORMED
#include "vertex.glsl"
