// What the fragment shaders of splats share.

layout(location = 0) in vec2 v_offset;
layout(location = 1) flat in vec4 v_color;

const float FAINTEST = 1.0 / 255.0;

float splat_alpha() { return min(v_color.a * exp(-0.5 * dot(v_offset, v_offset)), 0.99); }
