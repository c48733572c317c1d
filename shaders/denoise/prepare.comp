#version 450
// Divides a traced picture's light by its albedo, and works out how unsure each pixel is.
#include "images.glsl"
#include "albedo.glsl"

layout(set = 0, binding = 3) uniform sampler2D diffuse;
layout(set = 0, binding = 4) uniform sampler2D other;
layout(set = 0, binding = 5) uniform sampler2D diffuse_albedo;
layout(set = 0, binding = 6) uniform sampler2D other_albedo;

layout(push_constant) uniform Prepare { float samples; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, textureSize(diffuse, 0)))) return;
    vec4 a = READ(diffuse, texel), b = READ(other, texel);
    vec3 under_a = divisor(READ(diffuse_albedo, texel).rgb), under_b = divisor(READ(other_albedo, texel).rgb);
    vec2 mean = vec2(luminance(a.rgb), luminance(b.rgb)), under = vec2(luminance(under_a), luminance(under_b));
    // One sample tells nothing of its variance, which is then taken to be its square.
    vec2 variance = max(vec2(a.a, b.a) - mean * mean * min(samples - 1.0, 1.0), 0.0) / max(samples - 1.0, 1.0);
    imageStore(out_diffuse, texel, vec4(a.rgb / under_a, 0.0));
    imageStore(out_other, texel, vec4(b.rgb / under_b, 0.0));
    imageStore(out_noise, texel, vec4(variance / (under * under), mean / under));
}
