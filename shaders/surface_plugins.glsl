// The list of surface shaders: those that are built in, by the kinds that their drawables state, then all others.
#include "water/water.glsl"
#include "custom/outside.glsl"

void run_surface(uint kind, Place at, inout Paint paint) {
    if (IS_KIND(kind, 8u)) water_surface(at, paint);
    outside_surface(kind, at, paint);
}

void run_displace(uint kind, inout Vertex vertex) {
    if (IS_KIND(kind, 8u)) water_displace(vertex);
    outside_displace(kind, vertex);
}
