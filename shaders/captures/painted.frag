#version 450
// Lays the splats that the processor has painted over the points.

layout(set = 0, binding = 0) uniform sampler2D colors;
layout(set = 0, binding = 1) uniform sampler2D depths;

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depths;

void main() {
    out_color = texelFetch(colors, ivec2(gl_FragCoord.xy), 0);
    if (out_color.a <= 0.0) discard;
    out_depths = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).xyxy;
}
