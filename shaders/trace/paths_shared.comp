#version 450
#extension GL_EXT_nonuniform_qualifier : require
#define SHARED_TEXTURES
#include "texels.glsl"
