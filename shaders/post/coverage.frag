#version 450
// How much of the backdrop each pixel hides; `passes/matte.rs` says how.

layout(set = 0, binding = 0) uniform sampler2D before_black;
layout(set = 0, binding = 1) uniform sampler2D before_white;

layout(push_constant) uniform Matte { float white; };

layout(location = 0) out vec4 out_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 shown = (texelFetch(before_white, pixel, 0).rgb - texelFetch(before_black, pixel, 0).rgb) / white;
    out_color = vec4(vec3(clamp(1.0 - (shown.r + shown.g + shown.b) / 3.0, 0.0, 1.0)), 1.0);
}
