#version 450
// Finds one layer of what is seen through, with four samples a pixel.
#define MULTISAMPLED
#include "peel.glsl"
