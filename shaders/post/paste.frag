#version 450
// A finished picture, to be blended over another.

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 v_tint;

layout(location = 0) out vec4 out_color;

void main() {
    out_color = textureLod(picture, uv, 0.0) * v_tint;
}
