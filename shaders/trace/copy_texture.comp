#version 450
// Copies one level of a texture to where rays can read it.
#include "copies.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1) writeonly buffer Copy { uint words[]; };

layout(constant_id = 0) const uint ENCODING = 0u;

// `size` is that of the copy's first level, and `skipped` how many finer ones the source has.
layout(push_constant) uniform Level { uvec2 size; uint level; uint skipped; };

void main() {
    uvec2 at = gl_GlobalInvocationID.xy, own = size >> level;
    if (any(greaterThanEqual(at, own))) return;
    vec4 texel = textureLod(source, (vec2(at) + 0.5) / vec2(own), float(level + skipped));
    uint index = level_start(size, level) + at.y * own.x + at.x;
    if (ENCODING == SRGB_BYTES) {
        texel.rgb = mix(1.055 * pow(texel.rgb, vec3(1.0 / 2.4)) - 0.055, texel.rgb * 12.92, lessThan(texel.rgb, vec3(0.0031308)));
    }
    if (ENCODING == HALF_FLOATS) {
        words[index * 2u] = packHalf2x16(texel.xy);
        words[index * 2u + 1u] = packHalf2x16(texel.zw);
    } else {
        words[index] = ENCODING == ONE_FLOAT ? floatBitsToUint(texel.r) : packUnorm4x8(texel);
    }
}
