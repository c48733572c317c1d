#version 450
// A line round the selection: bright where it is in sight, dim where something hides it.

layout(set = 0, binding = 0) uniform sampler2D selection_depth;
layout(set = 0, binding = 1) uniform sampler2D scene_depth;

layout(push_constant) uniform Outline { vec3 color; int width; } outline;

layout(location = 0) out vec4 out_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(selection_depth, 0) - 1;
    if (texelFetch(selection_depth, pixel, 0).r > 0.0) discard;
    const ivec2 AROUND[8] = ivec2[](ivec2(2, 0), ivec2(-2, 0), ivec2(0, 2), ivec2(0, -2),
        ivec2(1, 1), ivec2(-1, 1), ivec2(1, -1), ivec2(-1, -1));
    float cover = 0.0, nearest = 0.0;
    ivec2 inside = pixel;
    for (int i = 0; i < 8; i++) {
        ivec2 at = clamp(pixel + AROUND[i] * outline.width, ivec2(0), last);
        float depth = texelFetch(selection_depth, at, 0).r;
        cover += depth > 0.0 ? 0.6 : 0.0;
        if (depth > nearest) {
            nearest = depth;
            inside = at;
        }
    }
    if (cover == 0.0) discard;
    bool hidden = texelFetch(scene_depth, inside, 0).r > nearest * 1.01;
    out_color = vec4(outline.color, 1.0) * min(cover, 1.0) * (hidden ? 0.4 : 1.0);
}
