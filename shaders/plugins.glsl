// The shaders' list of plugins: how a ray shades each thing that is no mesh, by the number that it gives its pieces.
#include "terrain/traced.glsl"

Surface drawable_surface() {
    return terrain_surface();
}
