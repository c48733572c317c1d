#version 450
// Blends a splat's colour and depth over those behind it.
#include "splat.glsl"

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depths;

void main() {
    float alpha = splat_alpha();
    if (alpha < FAINTEST) discard;
    out_color = vec4(v_color.rgb, 1.0) * alpha;
    out_depths = vec4(gl_FragCoord.z, 1.0, 0.0, 1.0) * alpha;
}
