// What `read_surface.glsl` asks of a rasteriser.
#include "transmission.glsl"

#define IS_BACK (IS_DOUBLE_SIDED && !gl_FrontFacing)

// Two steps across the surface, in space and in a slot's coordinates.
mat2x3 steps_in_space() { return mat2x3(dFdx(v_position), dFdy(v_position)); }

mat2 steps_in_uv(int slot) {
    vec2 uv = slot_uv(slot);
    return mat2(dFdx(uv), dFdy(uv));
}

// Widens the lobe by how much the normal turns within the pixel, so that highlights do not sparkle.
float filtered_roughness(float roughness, vec3 normal) {
    if (IS_CHEAP) return roughness;
    vec3 x = dFdx(normal), y = dFdy(normal);
    float variance = min(0.15 * (dot(x, x) + dot(y, y)), 0.05);
    return sqrt(sqrt(min(square(roughness * roughness) + variance, 1.0)));
}
