// Morph targets, then joints.

layout(location = 7) in uvec4 in_joints;
layout(location = 8) in vec4 in_weights;

// A morph target is (its first offset in `morphs`, its weight), and a zero ends them.
// Then come the number of joints, three rows for each, and an identity for any that the skin lacks.
layout(set = 0, binding = 2) readonly buffer Poses { uvec4 poses[]; };
layout(set = 2, binding = 0) readonly buffer Morphs {
    // Where the joints past each vertex's first four start in `morphs`, and how many a vertex has.
    uint first_influence;
    uint more_influences;
    // For each target and vertex: the offsets of position, normal and tangent. Then (joint, weight) pairs.
    float morphs[];
};

vec3 morph_offset(uint at) {
    return vec3(morphs[at], morphs[at + 1u], morphs[at + 2u]);
}

mat3x4 joint_rows(uint joint) {
    uint at = eye.first_joint + 1u + min(joint, poses[eye.first_joint].x) * 3u;
    return mat3x4(uintBitsToFloat(poses[at]), uintBitsToFloat(poses[at + 1u]), uintBitsToFloat(poses[at + 2u]));
}

void deform(inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    for (uint i = eye.first_morph; poses[i].y != 0u; i++) {
        uvec2 target = poses[i].xy;
        uint at = target.x + uint(gl_VertexIndex) * 9u;
        float weight = uintBitsToFloat(target.y);
        position += morph_offset(at) * weight;
        if (HAS_NORMALS) normal += morph_offset(at + 3u) * weight;
        if (HAS_TANGENTS) tangent += morph_offset(at + 6u) * weight;
    }
    if (IS_SKINNED) {
        mat3x4 rows = joint_rows(in_joints.x) * in_weights.x + joint_rows(in_joints.y) * in_weights.y
            + joint_rows(in_joints.z) * in_weights.z + joint_rows(in_joints.w) * in_weights.w;
        for (uint i = 0u; i < more_influences; i++) {
            uint at = first_influence + (uint(gl_VertexIndex) * more_influences + i) * 2u;
            rows += joint_rows(uint(morphs[at])) * morphs[at + 1u];
        }
        position = vec4(position, 1.0) * rows;
        vec3 x = rows[0].xyz, y = rows[1].xyz, z = rows[2].xyz;
        normal = normal * mat3(cross(y, z), cross(z, x), cross(x, y));
        tangent = vec4(tangent, 0.0) * rows;
    }
}
