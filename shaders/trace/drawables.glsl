// The surfaces of the things that are not meshes, by the number that each kind gives its pieces.
#include "../terrain/traced.glsl"

Surface drawable_surface() {
    return terrain_surface();
}
