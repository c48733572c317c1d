// What the shaders of a custom pass are given. They include it as <longshot/pass.glsl>.
#ifndef PASS_GLSL
#define PASS_GLSL

#include "frame.glsl"

layout(set = 0, binding = 1) uniform Pass {
    // From the frame of the entity that has the parameters, to positions relative to the eye.
    mat4 placement;
    // The picture's, in pixels.
    vec2 size;
    // Seconds: the timeline's, or in Play those since it began.
    float time;
} pass;

// `params`, with the fields of the pass's component. It is written for each pass from the component's schema.
#include "params.glsl"

// Linear light times the exposure, so that 1 shows as about white. Divide by `frame.exposure` for nits.
layout(set = 0, binding = 3) uniform sampler2D radiance;
// The finished sRGB picture; only at `Point::Picture`.
layout(set = 0, binding = 4) uniform sampler2D picture;
// Reversed: 1 at the near plane, and 0 where nothing is.
layout(set = 0, binding = 5) uniform sampler2D depth;

#ifdef FRAGMENT_SHADER
#ifdef IN_TILES
#include "tiles.glsl"
#else
// From (0, 0) at the top left to (1, 1).
layout(location = 0) in vec2 uv;
#endif
layout(location = 0) out vec4 out_color;
#endif

// Whether a surface is seen at a point of the picture.
bool is_surface(vec2 at) {
    return textureLod(depth, at, 0.0).r > 0.0;
}

// Where that surface is, in world axes, relative to the eye.
vec3 surface_position(vec2 at) {
    return position_at(at, max(textureLod(depth, at, 0.0).r, 1e-30));
}

#endif
