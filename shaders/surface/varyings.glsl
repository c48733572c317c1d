// What a surface's vertices hand to its pixels. Only those that the features need are written.
layout(location = 0) VARYING vec3 v_position;
layout(location = 1) VARYING vec3 v_normal;
layout(location = 2) VARYING vec4 v_uvs;
layout(location = 3) VARYING vec4 v_tangent;
layout(location = 4) VARYING vec4 v_color;
layout(location = 5) flat VARYING float v_scale;
layout(location = 6) flat VARYING uint v_instance;
#ifdef MATTE
// The light that a matte surface's front and back send out.
layout(location = 7) VARYING vec3 v_front;
layout(location = 8) VARYING vec3 v_back;
#endif
