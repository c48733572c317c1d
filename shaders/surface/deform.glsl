// Morph targets, then joints.

mat3x4 joint_rows(usamplerBuffer table, uint pose, uint joint_count, uint joint) {
    uint at = pose + 2u + min(joint, joint_count) * 3u;
    return mat3x4(FLOATS(table, at), FLOATS(table, at + 1u), FLOATS(table, at + 2u));
}

void deform(usamplerBuffer table, uint pose, Part part, uint vertex, inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    // The table of earlier poses may hold anything for an instance that is new.
    uint joint_count = TEXEL(poses, pose).w;
    Geometry geometry = geometry_at(part.geometry);
    uint targets = pose + 5u + joint_count * 3u, target_count = min(TEXEL(table, pose + 1u).w, geometry.target_count);
    uint first = geometry.morphs + (vertex - geometry.first_vertex) / geometry.stride * geometry.target_count * 2u;
    for (uint i = 0u; i < target_count; i++) {
        uvec2 target = TEXEL(table, targets + i).xy;
        if (target.x >= geometry.target_count) break;
        float weight = uintBitsToFloat(target.y);
        position += FLOATS(vertices, first + target.x * 2u).xyz * weight;
        uvec4 halves = TEXEL(vertices, first + target.x * 2u + 1u);
        normal += vec3(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y).x) * weight;
        tangent += vec3(unpackHalf2x16(halves.z), unpackHalf2x16(halves.w).x) * weight;
    }
    if (IS_SKINNED) {
        mat3x4 rows = mat3x4(0.0);
        for (uint i = 0u; i < part.rounds; i++) {
            uvec4 joints = TEXEL(vertices, vertex + part.joints_place + i * 2u);
            vec4 weights = FLOATS(vertices, vertex + part.joints_place + i * 2u + 1u);
            rows += joint_rows(table, pose, joint_count, joints.x) * weights.x
                + joint_rows(table, pose, joint_count, joints.y) * weights.y
                + joint_rows(table, pose, joint_count, joints.z) * weights.z
                + joint_rows(table, pose, joint_count, joints.w) * weights.w;
        }
        position = vec4(position, 1.0) * rows;
        vec3 x = rows[0].xyz, y = rows[1].xyz, z = rows[2].xyz;
        normal = normal * mat3(cross(y, z), cross(z, x), cross(x, y));
        tangent = vec4(tangent, 0.0) * rows;
    }
}
