// A vertex's attributes, as `layout.rs` packs them.

// The direction at a point of the unfolded octahedron; its length is left as it comes.
vec3 from_octahedron(vec2 point) {
    float z = 1.0 - abs(point.x) - abs(point.y), fold = max(-z, 0.0);
    return vec3(point + mix(vec2(-fold), vec2(fold), lessThan(point, vec2(0.0))), z);
}

// From a vertex's second texel.
vec4 tangent_of(uvec4 texel) { return vec4(unpackSnorm2x16(texel.z), unpackSnorm2x16(texel.w)); }

// The `nth` set of coordinates that the material reads.
vec2 uvs_of(uint vertex, Part part, int nth) {
    uint place = bitfieldExtract(nth < 4 ? part.uv_places.x : part.uv_places.y, nth % 4 * 8, 8);
    vec4 pair = FLOATS(vertices, vertex + place / 2u);
    return HAS_UVS ? mix(pair.xy, pair.zw, bvec2(place % 2u == 1u)) : vec2(0.0);
}

// The first set, or the metres that the vertex's spans have in a mesh that `linear` places; see `asset/spans.rs`.
vec2 first_uvs_of(uint vertex, Part part, mat3 linear) {
    vec2 first = uvs_of(vertex, part, 0);
    if (!IS_IN_METRES) return first;
    vec2 x = first * length(linear[0]);
    vec2 y = uvs_of(vertex, part, 1) * length(linear[1]), z = uvs_of(vertex, part, 2) * length(linear[2]);
    return sqrt(x * x + y * y + z * z) * vec2(1.0, -1.0);
}

vec3 scales_of(mat3 linear) { return vec3(length(linear[0]), length(linear[1]), length(linear[2])); }

// Turns normals as `linear` turns surfaces, up to a positive scale. Defined for flattened shapes too.
mat3 normal_matrix(mat3 linear, out float handedness) {
    linear /= max(max3(abs(linear[0]) + abs(linear[1]) + abs(linear[2])), 1e-30);
    mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    handedness = dot(linear[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    return cofactors * handedness;
}
