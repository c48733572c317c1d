#version 450
// As `matte_vertices.vert`, for a view with a section.
#define CUT
#include "matte_vertices.glsl"
