#version 450
// Draws one face of the cube that reflections see.
#include "radiance.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(constant_id = 0) const uint IS_CLOUDY = 0u;

layout(push_constant) uniform Face {
    vec3 cloud_lit;
    float cloud_cover;
    vec3 cloud_shaded;
    uint index;
    vec3 to_sun;
} face;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
    vec3 d = cube_direction(face.index, uv);
    vec3 color = textureLod(picture, equirectangular(d), 0.0).rgb;
    if (IS_CLOUDY != 0u) {
        vec4 layer = clouds(d, face.to_sun, face.cloud_cover, face.cloud_lit, face.cloud_shaded, 4);
        color = mix(color, layer.rgb, layer.a);
    }
    out_color = vec4(min(color, 65000.0), 1.0);
}
