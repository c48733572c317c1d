#version 450
// Integrates the reflection and the sheen over all lights. Across: the root of n.v. Down: roughness.
#include "../include/brdf.glsl"

const float SIZE = 32.0;
const uint SAMPLES = 512u;

layout(location = 0) out vec4 out_albedo;

void main() {
    vec2 at = floor(gl_FragCoord.xy) / (SIZE - 1.0);
    float n_v = max(at.x * at.x, 1e-3), alpha = max(at.y * at.y, 1e-4);
    vec3 v = vec3(sqrt(1.0 - n_v * n_v), 0.0, n_v);
    vec3 sum = vec3(0.0);
    for (uint i = 0u; i < SAMPLES; i++) {
        vec2 random = hammersley(i, SAMPLES);
        vec3 h = ggx_visible_normal(v, alpha, random);
        float grazing = pow5(1.0 - saturate(dot(v, h)));
        sum.xy += vec2(1.0 - grazing, grazing) * ggx_sample_weight(reflect(-v, h).z, n_v, alpha);

        float angle = 2.0 * PI * random.y;
        vec3 l = vec3(sqrt(1.0 - square(random.x)) * vec2(cos(angle), sin(angle)), random.x);
        sum.z += sheen_lobe(l.z, n_v, normalize(l + v).z, alpha) * l.z * 2.0 * PI;
    }
    out_albedo = vec4(min(sum / float(SAMPLES), 1.0), 1.0);
}
