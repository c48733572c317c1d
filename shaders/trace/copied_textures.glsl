// Textures for rays, where a shader cannot choose among images: copies in one table, filtered here.
#include "copies.glsl"

layout(set = 0, binding = 9) uniform usamplerBuffer copies;

const uint MIRROR = 1u, CLAMP = 2u;

// sRGB comes squared, which is near enough to linear to be filtered, and spares nine powers.
vec4 copied_texel(uint first, uint encoding, uint index) {
    uint word = encoding == HALF_FLOATS ? index * 2u : index;
    uvec4 four = TEXEL(copies, first + (word >> 2));
    uvec2 two = (word & 2u) != 0u ? four.zw : four.xy;
    uint one = (word & 1u) != 0u ? two.y : two.x;
    vec4 bytes = unpackUnorm4x8(one);
    return encoding == HALF_FLOATS ? vec4(unpackHalf2x16(two.x), unpackHalf2x16(two.y))
        : encoding == ONE_FLOAT ? vec4(uintBitsToFloat(one))
        : encoding == SRGB_BYTES ? vec4(bytes.rgb * bytes.rgb, bytes.a) : bytes;
}

// `which` is the address of the copy's description, and `width` how much of its side the ray covers.
vec4 ray_texel(uint which, vec2 uv, float width) {
    uvec4 about = TEXEL(rays, which);
    uvec2 whole = uvec2(about.y & 0xffffu, about.y >> 16), wrap = uvec2(about.w & 3u, about.w >> 2 & 3u);
    uint encoding = about.z;
    bool is_nearest = (about.w & 16u) != 0u, has_levels = (about.w & 32u) != 0u;
    vec2 sides = vec2(whole);
    float span = max(has_levels ? width * sqrt(sides.x * sides.y) : 0.0, 1.999 * max(sides.x, sides.y) / trace.longest_side);
    uint level = uint(min(findMSB(int(clamp(span, 1.0, 65536.0))), findMSB(min(whole.x, whole.y))));
    uvec2 size = whole >> level;
    vec2 last = vec2(size) - 1.0;

    bvec2 repeats = equal(wrap, uvec2(0u));
    uv = mix(mix(saturate(uv), 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0), equal(wrap, uvec2(MIRROR))), fract(uv), repeats);
    vec2 at = uv * vec2(size) - 0.5, low = floor(at), high = low + 1.0;
    vec2 part = is_nearest ? step(0.5, at - low) : at - low;
    low = mix(low, last * vec2(repeats), lessThan(low, vec2(0.0)));
    high = mix(high, last * vec2(not(repeats)), greaterThan(high, last));
    uvec2 columns = min(uvec2(low.x, high.x), size.x - 1u);
    uvec2 rows = min(uvec2(low.y, high.y), size.y - 1u) * size.x + level_start(whole, level);
    vec4 texel;
    if (IS_PROBING) {
        texel = copied_texel(about.x, encoding, (part.y < 0.5 ? rows.x : rows.y) + (part.x < 0.5 ? columns.x : columns.y));
    } else {
        texel = mix(
            mix(copied_texel(about.x, encoding, rows.x + columns.x), copied_texel(about.x, encoding, rows.x + columns.y), part.x),
            mix(copied_texel(about.x, encoding, rows.y + columns.x), copied_texel(about.x, encoding, rows.y + columns.y), part.x),
            part.y);
    }
    vec3 coded = sqrt(abs(texel.rgb));
    vec3 linear = mix(pow((coded + 0.055) / 1.055, vec3(2.4)), coded / 12.92, lessThan(coded, vec3(0.04045)));
    return vec4(encoding == SRGB_BYTES ? linear : texel.rgb, texel.a);
}
