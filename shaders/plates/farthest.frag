#version 450
// The farthest of each pixel's samples, so that plates are drawn wherever any sample may show them.

layout(set = 0, binding = 0) uniform sampler2DMS depth;

layout(constant_id = 0) const int SAMPLES = 4;

void main() {
    float farthest = 1.0;
    for (int i = 0; i < SAMPLES; i++) farthest = min(farthest, texelFetch(depth, ivec2(gl_FragCoord.xy), i).r);
    gl_FragDepth = farthest;
}
