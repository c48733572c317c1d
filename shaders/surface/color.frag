#version 450
// Shades an opaque mesh.
#include "color.glsl"
