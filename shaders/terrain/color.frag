#version 450
// Shades a terrain.
#include "../surface/lighting.glsl"
#include "bound.glsl"

layout(set = 1, binding = 2) uniform sampler2D paint;
layout(set = 1, binding = 3) uniform sampler2D texture0;
layout(set = 1, binding = 4) uniform sampler2D texture1;
layout(set = 1, binding = 5) uniform sampler2D texture2;
layout(set = 1, binding = 6) uniform sampler2D texture3;

#define HEIGHT_TEXEL(uv) textureLod(heights, uv, 0.0)
#define PAINT_TEXEL(uv) textureLod(paint, uv, 0.0)
#define LAYER_TEXEL(n, uv) texture(texture##n, uv)
#define HAS_IMAGE(slot) HAS(TEXTURES, slot)
#define HAS_GRAIN true
#define PIXEL_WIDTH(value, per_metre) fwidth(value)
#include "ground.glsl"

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec2 v_sample;

layout(location = 0) out vec4 out_color;

void main() {
    Surface s = ground_at(v_position, v_sample);
    out_color = DEBUG_VIEW == 0u
        ? vec4(clamp(through_fog(shade(s, vec3(0.0)), v_position), 0.0, brightest()), albedo_mark(s.base_color))
        : debug_color(v_position, s.normal, s.base_color);
}
