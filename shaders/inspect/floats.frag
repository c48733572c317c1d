#version 450
// An excerpt of an image of fractions or depths.
#define SAMPLER sampler2D
#define BITS floatBitsToUint
#include "excerpt.glsl"
