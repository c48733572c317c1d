// How `rays/copies.rs` lays a texture out: its levels one after another, a word or two for each texel.

const uint LINEAR_BYTES = 0u, SRGB_BYTES = 1u, ONE_FLOAT = 2u, HALF_FLOATS = 3u;

// In texels. Levels end when either side is 1.
uint level_start(uvec2 size, uint level) {
    uint count = size.x * size.y;
    return ((count - (count >> 2u * level)) / 3u + level) * 4u;
}
