// The boxes that cut a capture; mirrors `Crops` of `longshot_captures`. The includer defines CROPS_BINDING.

struct Crop {
    // To a frame in which the box goes from -1 to 1.
    vec4 rows[3];
    // x is 1 if it keeps what is inside, and 0 if it removes that.
    vec4 keeps;
};

layout(set = 0, binding = CROPS_BINDING) readonly buffer Crops { Crop crops[]; };

bool crops_leave(vec4 position) {
    bool any_keeps = false, is_kept = false, is_removed = false;
    for (int i = 0; i < crops.length(); i++) {
        Crop crop = crops[i];
        vec3 at = abs(position * mat3x4(crop.rows[0], crop.rows[1], crop.rows[2]));
        bool is_inside = max(at.x, max(at.y, at.z)) <= 1.0, keeps = crop.keeps.x > 0.0;
        any_keeps = any_keeps || keeps;
        is_kept = is_kept || is_inside && keeps;
        is_removed = is_removed || is_inside && !keeps;
    }
    return (is_kept || !any_keeps) && !is_removed;
}
