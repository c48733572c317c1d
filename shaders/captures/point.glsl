// What the fragment shaders of points share.

layout(location = 1) flat in float v_size;

// A point is round, once it has the pixels to show it.
bool is_outside_point() { return length(gl_PointCoord - 0.5) * v_size > 0.5 * v_size + 0.25; }
