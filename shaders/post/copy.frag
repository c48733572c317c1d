#version 450
// Copies a picture with a weight, which blending can use to keep a running mean.

layout(set = 0, binding = 0) uniform sampler2D source;

layout(push_constant) uniform Copy { float weight; };

layout(location = 0) out vec4 out_color;

void main() {
    out_color = vec4(texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb, 1.0) * weight;
}
