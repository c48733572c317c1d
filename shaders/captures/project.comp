#version 450
// Turns each splat of some blocks into an ellipse in the picture, a colour and a key to sort by (Kerbl et al., 2023).
// An ellipse also slopes in depth, as the splat's densest points along each ray do, so that meshes cut it truly.
#include "../include/math.glsl"
#define CROPS_BINDING 6
#include "crops.glsl"

layout(local_size_x = 256) in;

// Of the harmonics that are evaluated, and of those that are stored.
layout(constant_id = 0) const int DEGREE = 0;
layout(constant_id = 1) const int STORED_DEGREE = 0;
layout(constant_id = 2) const uint IS_CROPPED = 0u;

// Mirrors `Projector` of `longshot_captures`, which also does all this on the processor.
layout(set = 0, binding = 0) uniform Capture {
    // To metres right, down and ahead of the eye.
    mat4 to_view;
    // The way to a splat is its position times w, less xyz. w is 0 in an orthographic view.
    vec4 eye;
    vec4 kept_side;
    // The least and greatest tangents at which the projection is made linear.
    vec4 tangents;
    // The depth buffer holds x / z + y + z * z.
    vec3 depth_terms;
    float near;
    vec2 principal;
    vec2 size;
    float focal;
    float opacity;
    float is_antialiased;
    float by_distance;
    uint count;
} capture;
layout(set = 0, binding = 1) uniform usamplerBuffer splats;
layout(set = 0, binding = 2) uniform usamplerBuffer harmonics;
layout(set = 0, binding = 3) readonly buffer Blocks { uint blocks[]; };
// Two for each splat, which `splat.vert` reads.
layout(set = 0, binding = 4) writeonly buffer Projected { uvec4 projected[]; };
layout(set = 0, binding = 5) writeonly buffer Keys { uint keys[]; };

// The variance, in square pixels, that keeps a splat from falling between pixels.
const float DILATION = 0.3;

mat3 turn_of(vec3 projection) {
    float squared = dot(projection, projection);
    vec4 q = vec4(2.0 * projection, 1.0 - squared) / (1.0 + squared);
    mat3 crossing = mat3(0.0, q.z, -q.y, -q.z, 0.0, q.x, q.y, -q.x, 0.0);
    return mat3(2.0 * q.w * q.w - 1.0) + 2.0 * (outerProduct(q.xyz, q.xyz) + q.w * crossing);
}

// What the direction `d` adds to a splat's colour.
vec3 sheen(int index, vec3 d) {
    vec4 bytes[12];
    float factor = 0.0;
    for (int texel = 0; texel < DEGREE; texel++) {
        uvec4 words = texelFetch(harmonics, index * STORED_DEGREE + texel);
        if (texel == 0) factor = unpackHalf2x16(words.x).x;
        for (int word = 0; word < 4; word++) bytes[texel * 4 + word] = unpackSnorm4x8(words[word]);
    }
    #define BYTE(n) bytes[(n) / 4][(n) % 4]
    #define TERM(n) vec3(BYTE(3 * n), BYTE(3 * n + 1), BYTE(3 * n + 2))
    vec3 sum = vec3(0.0), dd = d * d;
    if (DEGREE > 0) sum += 0.48860251 * (d.z * TERM(2) - d.y * TERM(1) - d.x * TERM(3));
    if (DEGREE > 1) {
        sum += 1.09254843 * (d.x * d.y * TERM(4) - d.y * d.z * TERM(5) - d.x * d.z * TERM(7))
            + 0.31539157 * (3.0 * dd.z - 1.0) * TERM(6) + 0.54627422 * (dd.x - dd.y) * TERM(8);
    }
    if (DEGREE > 2) {
        sum += 2.89061144 * d.x * d.y * d.z * TERM(10) + 1.44530572 * d.z * (dd.x - dd.y) * TERM(14)
            - 0.59004359 * (d.y * (3.0 * dd.x - dd.y) * TERM(9) + d.x * (dd.x - 3.0 * dd.y) * TERM(15))
            - 0.45704580 * (5.0 * dd.z - 1.0) * (d.y * TERM(11) + d.x * TERM(13))
            + 0.37317633 * d.z * (5.0 * dd.z - 3.0) * TERM(12);
    }
    return sum * factor;
}

void main() {
    uint place = gl_GlobalInvocationID.x, wanted = blocks[gl_WorkGroupID.x] * 256u + gl_LocalInvocationID.x;
    int index = int(min(wanted, capture.count - 1u));
    uvec4 first = texelFetch(splats, 2 * index), second = texelFetch(splats, 2 * index + 1);
    vec4 position = vec4(uintBitsToFloat(first.xyz), 1.0);
    vec4 color = vec4(unpackHalf2x16(first.w), unpackHalf2x16(second.x));
    vec3 scale = exp2(vec3(second.y & 0xffffu, second.y >> 16, second.z & 0xffffu) / 1024.0 - 40.0);
    mat3 axes = mat3(capture.to_view) * turn_of(vec3(unpackSnorm2x16(second.z).y, unpackSnorm2x16(second.w)));
    mat3 rows = transpose(mat3(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z));

    vec3 at = (capture.to_view * position).xyz;
    float perspective = capture.eye.w, shrink = 1.0 / (at.z * perspective + (1.0 - perspective));
    vec2 tangent = clamp(at.xy * shrink, capture.tangents.xy, capture.tangents.zw) * perspective;
    vec3 across = (rows[0] - tangent.x * rows[2]) * (capture.focal * shrink);
    vec3 down = (rows[1] - tangent.y * rows[2]) * (capture.focal * shrink);

    // The smaller variance comes from the determinant, which a difference would lose for a needle.
    vec2 tilt = vec2(0.5 * (dot(across, across) - dot(down, down)), dot(across, down));
    float larger = 0.5 * (dot(across, across) + dot(down, down)) + length(tilt);
    vec3 area = cross(across, down);
    vec2 sharp = vec2(larger, dot(area, area) / max(larger, 1e-30)), deviations = sqrt(sharp + DILATION);
    vec2 major = tilt.x > 0.0 ? vec2(length(tilt) + tilt.x, tilt.y) : vec2(tilt.y, length(tilt) - tilt.x);
    major = normalize_or(vec3(major, 0.0), vec3(1.0, 0.0, 0.0)).xy;
    vec2 minor = vec2(-major.y, major.x);

    color.a *= capture.opacity * mix(1.0, sqrt(sharp.x * sharp.y) / (deviations.x * deviations.y), capture.is_antialiased);
    // It fades as it nears the near plane, where it would otherwise vanish at once.
    color.a *= mix(1.0, saturate(at.z * perspective / max(capture.near, 1e-30) - 1.0), perspective);
    float reach = sqrt(2.0 * log(max(color.a * 255.0, 1.0)));
    vec2 centre = at.xy * (shrink * capture.focal) + capture.principal;
    vec2 half_size = reach * sqrt(vec2(dot(across, across), dot(down, down)) + DILATION);
    float depth = dot(capture.depth_terms, vec3(shrink, 1.0, at.z));
    bool shows = wanted < capture.count && at.z > capture.near && depth > 0.0 && reach > 0.0
        && dot(capture.kept_side, position) >= 0.0 && deviations.y < 1e15
        && all(lessThan(abs(centre - 0.5 * capture.size), 0.5 * capture.size + half_size));
    if (IS_CROPPED != 0u) shows = shows && crops_leave(position);

    uvec4 placed = uvec4(0u), shaped = uvec4(0u);
    uint key = ~0u;
    if (shows) {
        vec2 lean = vec2(dot(rows[2], across), dot(rows[2], down)) * mat2(major, minor) / deviations;
        lean *= (capture.depth_terms.z - capture.depth_terms.x * shrink * shrink) / depth;
        // No corner may leave the range of depth.
        lean *= min(0.45 * min(1.0, 1.0 / depth - 1.0) / max(length(lean) * reach, 1e-20), 1.0);
        if (DEGREE > 0) color.rgb += sheen(index, normalize(position.xyz * perspective - capture.eye.xyz));
        color.rgb = clamp(color.rgb, 0.0, 1000.0);
        deviations = min(deviations, 30000.0);
        placed = uvec4(floatBitsToUint(vec3(centre, depth)), packHalf2x16(lean));
        shaped = uvec4(packHalf2x16(major * deviations.x), packHalf2x16(minor * deviations.y), packHalf2x16(color.rg), packHalf2x16(color.ba));
        // The farthest has the least key.
        uint bits = floatBitsToUint(mix(at.z, length(at), capture.by_distance));
        key = bits >> 31 == 0u ? bits ^ 0x7fffffffu : bits;
    }
    projected[2u * place] = placed;
    projected[2u * place + 1u] = shaped;
    keys[place] = key;
}
