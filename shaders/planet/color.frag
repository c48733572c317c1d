#version 450
// Shades a planet.
#include "../surface/lighting.glsl"
#include "bound.glsl"

layout(set = 1, binding = 2) uniform sampler2D color_map;
layout(set = 1, binding = 3) uniform sampler2D height_map;

#define HAS_COLOR_MAP HAS(TEXTURES, 0)
#define HAS_HEIGHT_MAP HAS(TEXTURES, 1)
#define IS_ROUGH false
#define HAS_CRATERS HAS(TEXTURES, 2)
#define COLOR_MAP(uv, width) textureLod(color_map, uv, log2(width * float(textureSize(color_map, 0).x))).rgb
#define HEIGHT_MAP(uv, width) textureLod(height_map, uv, log2(width * shape.map_width)).r
#include "cover.glsl"

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_local;
layout(location = 2) in vec3 v_normal;
layout(location = 3) in vec4 v_site;
layout(location = 4) flat in ivec3 v_cell;
layout(location = 5) flat in vec3 v_offset;
layout(location = 6) flat in vec4 v_from_home_and_radius;

layout(location = 0) out vec4 out_color;

void main() {
    vec3 normal = normalize(v_normal);
    // Seen aslant, a pixel is long and narrow. Its width is taken as that of a square as large.
    float facing = abs(dot(normalize(mat3(normal_matrix) * normal), toward_eye(v_position)));
    float width = frame.pixel_angle * mix(1.0, length(v_position), frame.perspective) * inversesqrt(max(facing, 0.03)) / scale;
    Origin origin = Origin(v_cell, v_offset, v_from_home_and_radius.xyz, v_from_home_and_radius.w);
    Surface s = planet_at(v_position, origin, v_local, mat3(normal_matrix), width * (IS_CHEAP ? 1.5 : 0.85), normal, saturate(v_site));
    out_color = DEBUG_VIEW == 0u
        ? vec4(clamp(through_fog(shade(s, vec3(0.0)), v_position), 0.0, brightest()), albedo_mark(s.base_color))
        : debug_color(v_position, s.normal, s.base_color);
}
