#version 450
// A point of a cloud, as large as it takes to meet its neighbours among those that are drawn.
#include "../include/math.glsl"
#define CROPS_BINDING 1
#include "crops.glsl"

// Mirrors `ColorBy`.
layout(constant_id = 0) const uint COLOR_BY = 0u;
const uint RGB = 0u, HEIGHT = 1u, INTENSITY = 2u, CLASS = 3u;
layout(constant_id = 1) const uint IS_CROPPED = 0u;

// Mirrors `captures/points.rs`. Places are in steps of the cloud's grid, from `anchor`, which is near the eye.
layout(set = 0, binding = 0) uniform Cloud {
    mat4 to_clip;
    uvec3 anchor;
    uint id;
    vec4 kept_side;
    // These two give the place on a ramp of colours, from 0 to 1.
    vec4 height;
    vec2 intensity;
    // Pixels to a step, a metre ahead.
    float focal;
    // The pixels that may lie between neighbours.
    float gap;
    float size;
    float largest;
    float eye_dome;
} cloud;

layout(location = 0) in uvec3 steps;
layout(location = 1) in uvec2 rest;

// Alpha is above zero, and tells the strength of the eye-dome shading.
layout(location = 0) flat out vec4 v_color;
layout(location = 1) flat out float v_size;
layout(location = 2) flat out uint v_id;

// How far across a point is, in distances to its neighbours.
const float OVERLAP = 1.9;

// Dark blue through green and yellow to red.
vec3 ramp(float part) {
    float along = saturate(part) * 4.0;
    vec3 color = mix(vec3(0.18, 0.22, 0.62), vec3(0.12, 0.62, 0.78), saturate(along));
    color = mix(color, vec3(0.36, 0.76, 0.36), saturate(along - 1.0));
    color = mix(color, vec3(0.96, 0.85, 0.27), saturate(along - 2.0));
    return mix(color, vec3(0.86, 0.24, 0.18), saturate(along - 3.0));
}

// The classes of the LAS specification, from "never classified" to "high noise". Any other gets a colour by lot.
vec3 class_color(uint class_) {
    const uint COLORS[19] = uint[](0xb4b4b4u, 0x969696u, 0xa87848u, 0xa8d878u, 0x58b048u, 0x207838u, 0xe06040u, 0xf040d0u,
        0xe8e080u, 0x3878e0u, 0x786090u, 0x505058u, 0xe8e8e8u, 0xf0c820u, 0xf0a020u, 0xc080e0u, 0x60d0d0u, 0x9098c8u, 0xf02080u);
    return class_ < 19u ? unpackUnorm4x8(COLORS[min(class_, 18u)]).bgr : 0.25 + 0.7 * hash3(ivec3(class_));
}

void main() {
    vec4 position = vec4(vec3(max(steps, cloud.anchor) - cloud.anchor) - vec3(cloud.anchor - min(steps, cloud.anchor)), 1.0);
    vec4 clip = cloud.to_clip * position;
    // The spacing, and the detail at which it appears, in pixels.
    vec2 lengths = exp2(vec2(rest.y >> 16 & 255u, rest.y >> 24) / 8.0) * (cloud.focal / clip.w);
    bool shows = lengths.y >= cloud.gap && dot(cloud.kept_side, position) >= 0.0;
    if (IS_CROPPED != 0u) shows = shows && crops_leave(position);
    gl_Position = shows ? clip : vec4(0.0, 0.0, -1.0, 1.0);
    gl_PointSize = v_size = clamp(max(lengths.x, cloud.gap) * OVERLAP * cloud.size, 1.0, cloud.largest);

    vec3 color = unpackUnorm4x8(rest.x).rgb;
    if (COLOR_BY == HEIGHT) color = ramp(dot(cloud.height, position));
    if (COLOR_BY == INTENSITY) color = vec3(mix(0.12, 1.0, sqrt(saturate(dot(cloud.intensity, vec2(unpackHalf2x16(rest.y).x, 1.0))))));
    if (COLOR_BY == CLASS) color = class_color(rest.x >> 24);
    v_color = vec4(color, (1.0 + cloud.eye_dome * 254.0) / 255.0);
    v_id = cloud.id;
}
