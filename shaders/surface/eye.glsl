// The push constants of the surface shaders; mirrors `Eye` in `camera.rs`.
layout(push_constant) uniform Eye {
    mat4 clip_from_relative;
    uvec4 cell;
    vec3 offset;
    float point_size;
    // 1 while the nearest layer of what is seen through is peeled or shaded, else 0.
    float is_first_layer;
    // A plane whose product with a position is negative in what the view's section leaves out.
    vec4 kept_side;
} eye;
