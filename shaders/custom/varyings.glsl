// What a piece's vertices hand to its pixels.
layout(location = 0) VARYING vec3 v_position;
layout(location = 1) VARYING vec3 v_normal;
layout(location = 2) VARYING vec3 v_local;
layout(location = 3) VARYING vec2 v_uv;
layout(location = 4) flat VARYING vec4 v_own;
layout(location = 5) flat VARYING mat3 v_axes;
