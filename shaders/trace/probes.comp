#version 450
#define PROBING
#include "texels.glsl"
