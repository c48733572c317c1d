// The shaders' list of plugins: how a ray shades each thing that is no mesh, by the number that it gives its pieces.
#include "terrain/traced.glsl"
#include "planet/traced.glsl"

Surface drawable_surface() {
    if (HAS_KIND(2u) && point.drawable == 2u) return planet_surface();
    return terrain_surface();
}
