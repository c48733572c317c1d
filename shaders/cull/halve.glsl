// One level of the depth pyramid: the farthest of each two by two texels, and of all their samples.
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) uniform SOURCE source;
layout(binding = 1, r32f) writeonly uniform image2D level;

// How much of the source is in use.
layout(push_constant) uniform Halve { ivec2 size; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    float farthest = 1.0;
    for (int i = 0; i < 4 * SAMPLES; i++) {
        farthest = min(farthest, texelFetch(source, min(texel * 2 + ivec2(i & 1, i >> 1 & 1), size - 1), i >> 2).r);
    }
    if (all(lessThan(texel, imageSize(level)))) imageStore(level, texel, vec4(farthest));
}
