#version 450
// Two triangles that cover a rectangle of the picture, with a part of another. Corners go from 0 to 1.

layout(push_constant) uniform Pasted { vec4 corners; vec4 part; vec4 tint; };

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 v_tint;

void main() {
    vec2 corner = vec2((0x32 >> gl_VertexIndex) & 1, (0x2c >> gl_VertexIndex) & 1);
    uv = mix(part.xy, part.zw, corner);
    v_tint = tint;
    gl_Position = vec4(mix(corners.xy, corners.zw, corner) * 2.0 - 1.0, 0.0, 1.0);
}
