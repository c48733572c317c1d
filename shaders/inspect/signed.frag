#version 450
// An excerpt of an image of signed integers.
#define SAMPLER isampler2D
#define BITS uvec4
#include "excerpt.glsl"
