// Bands a metre apart, on the pillars whose own number is 0.
void surface(Place at, inout Paint paint) {
    float from_band = abs(fract(at.local.y * params.height) - 0.5);
    float band = (1.0 - at.own.x) * saturate((0.25 - from_band) / at.width + 0.5);
    paint.color = mix(vec3(0.7), params.color, band);
    paint.roughness = 0.5;
}
