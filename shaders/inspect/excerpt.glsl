// Copies the bits of an image's texels, at any scale. `SAMPLER` and `BITS` say what kind of numbers it holds.

layout(set = 0, binding = 0) uniform SAMPLER source;

// In texels: the place of the top left corner, and the side of a pixel.
layout(push_constant) uniform Excerpt { vec2 corner; float step; };

layout(location = 0) out uvec4 out_bits;

void main() {
    ivec2 texel = ivec2(floor(corner + gl_FragCoord.xy * step));
    out_bits = BITS(texelFetch(source, clamp(texel, ivec2(0), textureSize(source, 0) - 1), 0));
}
