#version 450
#include "texels.glsl"
