#version 450
// Meshes that keep their shape.
#include "vertex.glsl"
