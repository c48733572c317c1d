#version 450
// An excerpt of an image of unsigned integers.
#define SAMPLER usampler2D
#define BITS uvec4
#include "excerpt.glsl"
