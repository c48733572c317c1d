#version 450
// Shades a terrain.
#include "../surface/lighting.glsl"
#include "bound.glsl"

layout(set = 1, binding = 2) uniform sampler2D paint;
layout(set = 1, binding = 3) uniform sampler2D colors0;
layout(set = 1, binding = 4) uniform sampler2D colors1;
layout(set = 1, binding = 5) uniform sampler2D colors2;
layout(set = 1, binding = 6) uniform sampler2D colors3;
layout(set = 1, binding = 7) uniform sampler2D normals0;
layout(set = 1, binding = 8) uniform sampler2D normals1;
layout(set = 1, binding = 9) uniform sampler2D normals2;
layout(set = 1, binding = 10) uniform sampler2D normals3;
layout(set = 1, binding = 11) uniform sampler2D gloss0;
layout(set = 1, binding = 12) uniform sampler2D gloss1;
layout(set = 1, binding = 13) uniform sampler2D gloss2;
layout(set = 1, binding = 14) uniform sampler2D gloss3;

#define HEIGHT_TEXEL(uv) textureLod(heights, uv, 0.0)
#define PAINT_TEXEL(uv) textureLod(paint, uv, 0.0)
#define PICTURE sampler2D
#define PICTURE_TEXEL(picture, uv, steps) textureGrad(picture, uv, steps[0], steps[1])
#define EACH_LAYER(DO) DO(0, terrain.layers[0], colors0, normals0, gloss0) DO(1, terrain.layers[1], colors1, normals1, gloss1) \
    DO(2, terrain.layers[2], colors2, normals2, gloss2) DO(3, terrain.layers[3], colors3, normals3, gloss3)
#define SWITCHES TEXTURES
#define HAS_GRAIN true
#define PIXEL_WIDTH(value, per_metre) fwidth(value)
#define PIXEL_STEPS(metres, normal) mat2x3(dFdx(metres), dFdy(metres))
#include "ground.glsl"

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec2 v_sample;
layout(location = 2) in float v_height;

layout(location = 0) out vec4 out_color;

void main() {
    Surface s = ground_at(v_position, v_sample, v_height);
    out_color = DEBUG_VIEW == 0u
        ? vec4(clamp(through_fog(shade(s, vec3(0.0)), v_position), 0.0, brightest()), albedo_mark(s.base_color))
        : debug_color(v_position, s.normal, s.base_color);
}
