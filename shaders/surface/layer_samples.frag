#version 450
// Shades one layer of what is seen through, with four samples a pixel.
#define MULTISAMPLED
#include "layer.glsl"
#include "color.glsl"

// The layer's depth is only tested, so nothing in front of it need be shaded.
layout(early_fragment_tests) in;
