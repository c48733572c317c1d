#version 450
// Finds one layer of what is seen through, with one sample a pixel.
#include "peel.glsl"
