// The terrain that is being drawn.
#include "terrain.glsl"

layout(set = 1, binding = 0) uniform Drawn { Terrain terrain; };
layout(set = 1, binding = 1) uniform sampler2D heights;
