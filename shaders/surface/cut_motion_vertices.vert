#version 450
// As `motion_vertices.vert`, for a view with a section.
#define CUT
#define MOTION
#include "vertex.glsl"
