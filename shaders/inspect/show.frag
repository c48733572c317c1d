#version 450
// Turns the bits of an excerpt into colours: a range from black to white, in the channels chosen.
#include "../include/math.glsl"

layout(set = 0, binding = 0) uniform usampler2D excerpt;

layout(constant_id = 0) const uint NUMBERS = 0u;
const uint FLOATS = 0u, UNSIGNED = 1u;

layout(push_constant) uniform Look {
    // From the four channels to the three that are shown.
    mat4 mixer;
    float black;
    float white;
    float gamma;
};

layout(location = 0) out vec4 out_color;

void main() {
    uvec4 bits = texelFetch(excerpt, ivec2(gl_FragCoord.xy), 0);
    vec4 values = NUMBERS == FLOATS ? uintBitsToFloat(bits) : NUMBERS == UNSIGNED ? vec4(bits) : vec4(ivec4(bits));
    bvec4 broken = isnan(values);
    vec4 levels = mix(saturate((values - black) / (white - black)), vec4(0.0), broken);
    vec3 color = pow(max((mixer * levels).rgb, 1e-20), vec3(1.0 / gamma));
    out_color = vec4(choose(max3((mixer * vec4(broken)).rgb) > 0.0, vec3(1, 0, 1), color), 1.0);
}
