// From this picture to the one before; mirrors `passes/motion.rs`.
layout(set = 0, binding = 0) uniform Reprojection {
    // Both without their jitter, from positions relative to this eye.
    mat4 clip_from_relative;
    mat4 earlier_from_relative;
    // From this picture as it was drawn.
    mat4 clip_from_drawn;
    mat4 earlier_from_drawn;
    vec2 size;
} reprojection;

// Pixels from where a point is to where it was; far off if it was behind the eye.
vec2 motion_between(vec4 clip, vec4 earlier) {
    vec2 motion = (earlier.xy / earlier.w - clip.xy / clip.w) * 0.5 * reprojection.size;
    return mix(vec2(3e4), motion, bvec2(earlier.w > 0.0 && dot(motion, motion) < 9e8));
}
