// The backdrop's picture or, where air takes its place, the atlas of `passes/air.rs`.
#ifndef SKY_PICTURE_GLSL
#define SKY_PICTURE_GLSL

layout(set = 0, binding = 1) uniform sampler2D sky_picture;

#endif
