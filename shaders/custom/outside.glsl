// Stands for the surface shaders of plugins. `custom/surfaces.rs` writes another when a scene first needs one.
void outside_surface(uint kind, Place at, inout Paint paint) {}
void outside_displace(uint kind, inout Vertex vertex) {}
