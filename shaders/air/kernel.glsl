// What the kernels that paint the air's maps share. They read its tables and noise from an image of their own.
#include "sky.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 4) const int CLOUD_STEPS = 64;

layout(push_constant) uniform Area { ivec2 size; } area;

// False outside the area.
bool take_texel(out ivec2 texel) {
    texel = ivec2(gl_GlobalInvocationID.xy);
    return all(lessThan(texel, area.size));
}
