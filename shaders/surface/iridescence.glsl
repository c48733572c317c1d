// Thin-film interference: Airy's sum of the film's internal reflections, at wavelengths across the spectrum.

const int FILM_WAVELENGTHS = 9;
// How much each wavelength, from 420 nm in steps of 30 nm, adds to linear RGB. Each channel sums to one.
const vec3 FILM_RGB[FILM_WAVELENGTHS] = vec3[](
    vec3(0.031, -0.029, 0.208), vec3(0.041, -0.052, 0.554), vec3(-0.087, 0.061, 0.251),
    vec3(-0.229, 0.277, 0.020), vec3(-0.161, 0.437, -0.049), vec3(0.289, 0.309, -0.041),
    vec3(0.690, 0.046, 0.057), vec3(0.343, -0.037, 0.0), vec3(0.083, -0.012, 0.0));

// The reflectance of a film `thickness` nanometres thick, over a base that reflects `base_f0` in air.
vec3 film_reflectance(float ior, float thickness, vec3 base_f0, float cos_outside) {
    // A film too thin to exist must not reflect.
    ior = mix(1.0, ior, smoothstep(0.0, 0.03, thickness));
    float cos_inside = sqrt(saturate(1.0 - (1.0 - square(cos_outside)) / square(ior)));
    vec3 root = sqrt(clamp(base_f0, 0.0, 0.9999));
    vec3 base_ior = (1.0 + root) / (1.0 - root);
    vec3 base_step = (ior - base_ior) / (ior + base_ior);
    // Signed amplitudes: a reflection off a denser medium turns the phase by half a wave.
    float top = -sqrt(fresnel(vec3(square((ior - 1.0) / (ior + 1.0))), 1.0, cos_outside).x);
    vec3 bottom = sign(base_step) * sqrt(fresnel(base_step * base_step, 1.0, cos_inside));
    float path = 2.0 * ior * thickness * cos_inside;
    // Fringes finer than the wavelengths' spacing would alias; in white light they average out.
    float coherence = exp(-square(path / 2500.0));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < FILM_WAVELENGTHS; i++) {
        vec3 fringe = 2.0 * top * bottom * cos(2.0 * PI * path / (420.0 + 30.0 * float(i))) * coherence;
        vec3 both = top * bottom;
        sum += FILM_RGB[i] * (top * top + bottom * bottom + fringe) / max(1.0 + both * both + fringe, 1e-5);
    }
    return saturate(sum);
}
