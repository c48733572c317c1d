#version 450
// Dims a texel that is far brighter than all its neighbours, by as much as one lucky sample can explain.
#include "images.glsl"

layout(set = 0, binding = 3) uniform sampler2D diffuse;
layout(set = 0, binding = 4) uniform sampler2D other;
layout(set = 0, binding = 5) uniform sampler2D noise;

// How many times as bright as its brightest neighbour a texel may be.
layout(push_constant) uniform Despeckle { float most; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(noise, 0);
    if (any(greaterThanEqual(texel, size))) return;
    vec4 own = READ(noise, texel);
    vec2 brightest = vec2(0.0);
    for (int i = 0; i < 9; i++) {
        if (i != 4) brightest = max(brightest, READ(noise, clamp(texel + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1)).zw);
    }
    vec2 allowed = max(brightest * most, own.zw - sqrt(own.xy));
    vec2 kept = mix(vec2(1.0), allowed / own.zw, greaterThan(own.zw, allowed));
    imageStore(out_diffuse, texel, READ(diffuse, texel) * kept.x);
    imageStore(out_other, texel, READ(other, texel) * kept.y);
    imageStore(out_noise, texel, own * vec4(kept * kept, kept));
}
