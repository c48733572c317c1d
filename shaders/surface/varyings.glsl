// What a surface's vertices hand to its pixels. Only those that the features need are written.
layout(location = 0) VARYING vec3 v_position;
layout(location = 1) VARYING vec3 v_normal;
layout(location = 2) VARYING vec4 v_uvs;
layout(location = 3) VARYING vec4 v_tangent;
layout(location = 4) VARYING vec4 v_color;
layout(location = 5) flat VARYING float v_scale;
// The instance's slot, and the material's address.
layout(location = 6) flat VARYING uvec2 v_entry;
// The third to eighth sets of coordinates that the material reads, in pairs as in `v_uvs`.
layout(location = 9) VARYING vec4 v_uvs23;
layout(location = 10) VARYING vec4 v_uvs45;
layout(location = 11) VARYING vec4 v_uvs67;
// For a surface shader: metres along the mesh's own axes.
layout(location = 12) VARYING vec3 v_local;
// 1 at a vertex of a coarser level of detail.
layout(location = 13) VARYING float v_coarse;
#ifdef MATTE
// The light that a matte surface's front and back send out.
layout(location = 7) VARYING vec3 v_front;
layout(location = 8) VARYING vec3 v_back;
#endif
#ifdef MOTION
// Where the point was before the scene last moved, relative to this eye.
layout(location = 7) VARYING vec3 v_earlier_position;
#endif
