#version 450
// An endless grid on a plane through the world's origin, in three sizes that fade as the eye climbs.
// The eye's place within the largest square comes from the CPU in binary64, so lines are exact anywhere.
#include "../include/frame.glsl"

layout(set = 0, binding = 1) uniform sampler2D depth_buffer;

layout(push_constant) uniform Grid {
    vec3 across;
    // The side of the smallest square.
    float spacing;
    vec3 along;
    // From 0 to 1 as the smallest squares fade out.
    float fade;
    // The eye's coordinates within the largest square, and from the world's origin.
    vec2 in_square;
    vec2 from_origin;
    // Where the plane is along its normal, from the eye.
    float level;
} grid;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

// How much of this pixel the lines cover; they fade before they crowd into a moire.
float lines(vec2 at, vec2 pixel, float spacing) {
    vec2 away = abs(fract(at / spacing + 0.5) - 0.5) * spacing / pixel;
    vec2 cover = saturate(1.0 - away) * smoothstep(2.0, 14.0, spacing / pixel);
    return max(cover.x, cover.y) * smoothstep(0.5, 4.0, spacing / max(pixel.x, pixel.y));
}

vec3 axis_color(vec3 axis) {
    return mat3(0.9, 0.3, 0.32, 0.45, 0.78, 0.25, 0.27, 0.52, 0.95) * abs(axis);
}

void main() {
    vec3 normal = abs(cross(grid.across, grid.along));
    vec3 near = position_at(uv, 1.0), ray = ray_through(uv);
    float facing = dot(ray, normal);
    float distance = (grid.level - dot(near, normal)) / facing;
    vec3 position = near + ray * distance;
    vec2 at = vec2(dot(position, grid.across), dot(position, grid.along));
    vec2 pixel = max(sqrt(dFdx(at) * dFdx(at) + dFdy(at) * dFdy(at)), 1e-20);
    vec4 clip = frame.clip_from_relative * vec4(position, 1.0);
    float depth = clip.z / clip.w;
    // A floor that lies in the plane does not hide it.
    float slack = depth * mix(2e-6, 1e-3, frame.perspective) + fwidth(depth);
    if (!(distance > 0.0) || depth + slack < texelFetch(depth_buffer, ivec2(gl_FragCoord.xy), 0).r) discard;

    vec2 local = at + grid.in_square;
    float fine = lines(local, pixel, grid.spacing) * 0.3 * (1.0 - grid.fade);
    float middle = lines(local, pixel, grid.spacing * 10.0) * mix(0.55, 0.3, grid.fade);
    float coarse = lines(local, pixel, grid.spacing * 100.0) * 0.55 * grid.fade;
    vec4 color = vec4(vec3(0.62), 1.0) * max(fine, max(middle, coarse));
    vec2 on_axis = saturate(1.3 - abs(at + grid.from_origin) / pixel) * 0.9;
    color = mix(color, vec4(axis_color(grid.along), 1.0), on_axis.x);
    color = mix(color, vec4(axis_color(grid.across), 1.0), on_axis.y);
    out_color = color * smoothstep(0.0, 0.08, abs(facing));
}
