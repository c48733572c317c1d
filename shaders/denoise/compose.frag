#version 450
// Puts a traced picture together, and exposes it.
#include "albedo.glsl"

layout(set = 0, binding = 0) uniform sampler2D seen;
layout(set = 0, binding = 1) uniform sampler2D diffuse;
layout(set = 0, binding = 2) uniform sampler2D other;
layout(set = 0, binding = 3) uniform sampler2D diffuse_albedo;
layout(set = 0, binding = 4) uniform sampler2D other_albedo;

layout(constant_id = 0) const uint IS_FILTERED = 0u;

layout(push_constant) uniform Compose { float exposure; float brightest; float flat_backdrop; };

layout(location = 0) out vec4 out_color;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    vec3 matte = texelFetch(diffuse, texel, 0).rgb, rest = texelFetch(other, texel, 0).rgb;
    if (IS_FILTERED != 0u) {
        matte *= divisor(texelFetch(diffuse_albedo, texel, 0).rgb);
        rest *= divisor(texelFetch(other_albedo, texel, 0).rgb);
    }
    out_color = vec4(clamp((texelFetch(seen, texel, 0).rgb + matte + rest) * exposure, 0.0, brightest), 1.0);
    out_color.rgb += texelFetch(diffuse_albedo, texel, 0).a * flat_backdrop;
}
