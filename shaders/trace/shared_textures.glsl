// Textures for rays, where a shader can choose from the array that materials share.

layout(constant_id = 4) const uint TEXTURE_COUNT = 1u;
layout(set = 1, binding = 0) uniform sampler2D textures[TEXTURE_COUNT];

// `width` is how much of the texture's side the ray covers.
vec4 ray_texel(uint which, vec2 uv, float width) {
    vec2 size = vec2(textureSize(textures[nonuniformEXT(which)], 0));
    float span = max(width * sqrt(size.x * size.y), max(size.x, size.y) / trace.longest_side);
    return textureLod(textures[nonuniformEXT(which)], uv, log2(max(span, 1.0)));
}
