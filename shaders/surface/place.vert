#version 450
// Places a mesh, for every pass that has no vertex shader of its own.
#include "vertex.glsl"
