#version 450
#include "histogram.glsl"

void main() {
    // From 0 to 1 across the chart, which is in the lower left corner.
    vec2 at = vec2(uv.x, 1.0 - uv.y) / params.size;
    float bar = float(counts.bins[min(int(at.x * float(BINS)), BINS - 1)]) / float(counts.most);
    vec3 under = texture(picture, uv).rgb;
    vec3 chart = at.y < bar ? vec3(1.0) : under * 0.25;
    out_color = vec4(max(at.x, at.y) < 1.0 ? chart : under, 1.0);
}
