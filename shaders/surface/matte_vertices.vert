#version 450
// Places a matte surface, and lights it at its vertices.
#include "matte_vertices.glsl"
