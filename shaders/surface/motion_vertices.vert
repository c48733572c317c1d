#version 450
// Places a mesh both where it is and where it was.
#define MOTION
#include "vertex.glsl"
