// The endless ground: each pixel's ray meets a level plane.
#include "../include/features.glsl"
#include "../include/frame.glsl"

layout(location = 0) in vec2 uv;

// Where this pixel sees the ground, whose depth it writes.
vec3 meet_ground() {
    vec3 near = position_at(uv, 1.0), ray = ray_through(uv);
    float distance = (frame.ground_height - near.y) / min(ray.y, -1e-9);
    // It is seen from above only, so it never hides a scene from a viewer who dips under it. An undercoat
    // covers more than that, however the two shaders round, and the backdrop paints over the excess.
    if (IS_UNDERCOAT ? ray.y > 1e-5 : ray.y > -1e-9 || distance < 0.0) discard;
    vec3 position = near + ray * distance;
    position.y = frame.ground_height;
    vec4 clip = frame.clip_from_relative * vec4(position, 1.0);
    // Pushed back a little, so that floors laid on it win.
    gl_FragDepth = clamp(clip.z / clip.w * (1.0 - mix(2e-6, 3e-4, frame.perspective)), 1e-30, 1.0);
    return position;
}
