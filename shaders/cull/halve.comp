#version 450
// Halves a level of the depth pyramid, or a depth of one sample a pixel.
#define SOURCE texture2D
#define SAMPLES 1
#include "halve.glsl"
