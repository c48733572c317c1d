#version 450
// One step of a wavelet filter that keeps to one surface, and to differences that noise can explain, after Schied
// and others, "Spatiotemporal Variance-Guided Filtering" (2017). Two texels judge each other alike, so that a bright
// sample is spread and not lost.
#include "images.glsl"

layout(set = 0, binding = 3) uniform sampler2D diffuse;
layout(set = 0, binding = 4) uniform sampler2D other;
layout(set = 0, binding = 5) uniform sampler2D noise;
// The normal and the depth.
layout(set = 0, binding = 6) uniform sampler2D guide;

layout(push_constant) uniform Blur {
    int step;
    // A texel is x metres wide, and y more for each metre of depth.
    vec2 texel_width;
    // The deviations by which two texels of each lobe may differ.
    vec2 tolerance;
};

const float NORMAL_SHARPNESS = 32.0;
// Where noise is over a tenth of the light, it is worse than blurring across an edge.
const float TOLERATED_NOISE = 0.1;

// From the nearer neighbour, since the other may be on another surface.
float slope(ivec2 texel, ivec2 along, float depth) {
    ivec2 last = textureSize(guide, 0) - 1;
    float before = depth - READ(guide, clamp(texel - along, ivec2(0), last)).w;
    float after = READ(guide, clamp(texel + along, ivec2(0), last)).w - depth;
    return abs(before) < abs(after) ? before : after;
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(guide, 0);
    if (any(greaterThanEqual(texel, size))) return;
    vec4 own_guide = READ(guide, texel), own = READ(noise, texel);
    vec2 slopes = vec2(slope(texel, ivec2(1, 0), own_guide.w), slope(texel, ivec2(0, 1), own_guide.w));
    float width = texel_width.x + texel_width.y * abs(own_guide.w);

    vec4 own_diffuse = READ(diffuse, texel), own_other = READ(other, texel);
    vec4 diffuse_change = vec4(0.0), other_change = vec4(0.0);
    vec2 change = vec2(0.0), variance = vec2(0.0), taken = vec2(0.0);
    for (int i = 0; i < 9; i++) {
        if (i == 4) continue;
        ivec2 offset = ivec2(i % 3, i / 3) - 1, wanted = texel + offset * step, at = clamp(wanted, ivec2(0), size - 1);
        vec4 their_guide = READ(guide, at), their = READ(noise, at);
        float rise = dot(slopes, vec2(offset * step));
        float off_plane = abs(their_guide.w - own_guide.w - rise) / (0.5 * abs(rise) + width * float(step) + 1e-20);
        vec3 turn = their_guide.xyz - own_guide.xyz;
        vec2 difference = their.zw - own.zw;
        vec2 both = own.xy + their.xy, light = own.zw + their.zw;
        vec2 unlikely = difference * difference / (tolerance * tolerance * both + 1e-30);
        vec2 apart = (off_plane + dot(turn, turn) * NORMAL_SHARPNESS) / (1.0 + both / (square(TOLERATED_NOISE) * light * light + 1e-30));
        vec2 weight = exp(-min(unlikely + apart, 80.0)) * (i % 2 == 0 ? 0.25 : 0.5) * float(at == wanted);
        diffuse_change += (READ(diffuse, at) - own_diffuse) * weight.x;
        other_change += (READ(other, at) - own_other) * weight.y;
        change += difference * weight;
        variance += their.xy * weight * weight;
        taken += weight;
    }
    vec2 scale = 1.0 / (1.0 + taken);
    imageStore(out_diffuse, texel, own_diffuse + diffuse_change * scale.x);
    imageStore(out_other, texel, own_other + other_change * scale.y);
    imageStore(out_noise, texel, vec4((variance + own.xy) * scale * scale, own.zw + change * scale));
}
