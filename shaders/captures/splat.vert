#version 450
// One triangle round each ellipse that `project.comp` made: half the primitives of a quad, for 30% more pixels.

layout(constant_id = 0) const uint IDENTIFIES = 0u;

layout(set = 0, binding = 0) uniform usamplerBuffer projected;
layout(set = 0, binding = 1) readonly buffer Order { uint order[]; };
// For each block.
layout(set = 0, binding = 2) readonly buffer Ids { uint ids[]; };

layout(push_constant) uniform Picture { vec2 size; };

// In standard deviations from the centre.
layout(location = 0) out vec2 v_offset;
layout(location = 1) flat out vec4 v_color;
layout(location = 2) flat out uint v_id;

void main() {
    uint nth = uint(gl_VertexIndex) / 3u, corner = uint(gl_VertexIndex) - nth * 3u, place = order[nth];
    uvec4 placed = texelFetch(projected, int(2u * place)), shaped = texelFetch(projected, int(2u * place + 1u));
    v_color = vec4(unpackHalf2x16(shaped.z), unpackHalf2x16(shaped.w));
    v_id = IDENTIFIES != 0u ? ids[place / 256u] : 0u;
    float reach = sqrt(2.0 * log(max(v_color.a * 255.0, 1.0)));
    v_offset = reach * vec2((float(corner) - 1.0) * 1.7320508, corner == 1u ? 2.0 : -1.0);
    vec2 pixel = uintBitsToFloat(placed.xy) + mat2(unpackHalf2x16(shaped.x), unpackHalf2x16(shaped.y)) * v_offset;
    float depth = uintBitsToFloat(placed.z) * (1.0 + dot(unpackHalf2x16(placed.w), v_offset));
    gl_Position = vec4(pixel * 2.0 / size - 1.0, depth, 1.0);
}
