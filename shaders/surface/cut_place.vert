#version 450
// As `place.vert`, for a view with a section.
#define CUT
#include "vertex.glsl"
