#version 450
// Halves a depth of four samples a pixel.
#define SOURCE texture2DMS
#define SAMPLES 4
#include "halve.glsl"
