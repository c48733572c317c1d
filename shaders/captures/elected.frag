#version 450
// Writes the id and the depth that `elect.frag` or the processor found.

layout(set = 0, binding = 0) uniform usampler2D elected;

layout(location = 0) out uint out_id;

void main() {
    uvec2 own = texelFetch(elected, ivec2(gl_FragCoord.xy), 0).xy;
    if (own.x == 0u) discard;
    out_id = own.x;
    gl_FragDepth = uintBitsToFloat(own.y);
}
