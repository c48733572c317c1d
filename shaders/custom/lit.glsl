// From a surface shader's paint to what the lights take.

Surface with_paint(Surface s, Paint paint) {
    s.base_color = paint.color;
    s.metallic = paint.metallic;
    s.roughness = paint.roughness;
    // A normal that faces away would reflect into the surface.
    s.normal = normalize(paint.normal + s.to_eye * max(0.02 - dot(paint.normal, s.to_eye), 0.0));
    return s;
}

// Of a drawable. Its colour shows where what is under it does not.
Surface piece_surface(Place at, Paint paint, vec3 seen) {
    Surface s = with_paint(plain_surface(at.position, at.normal, vec3(0.0)), paint);
    s.base_color *= 1.0 - seen;
    s.f0 = vec3(square((paint.ior - 1.0) / (paint.ior + 1.0)));
    return s;
}

// Runs a material's surface shader on what the material gives. Returns the nits that it adds to the emission.
vec3 repaint(inout Surface s, uint kind, vec3 local, vec2 uv, float width) {
    Place at = Place(s.position, local, s.smooth_normal, s.to_eye, uv, width, frame.time, mat3(1.0), vec4(0.0), BOTTOMLESS);
    Paint paint = clay(s.normal);
    paint.color = s.base_color;
    paint.metallic = s.metallic;
    paint.roughness = s.roughness;
    paint = painted(kind, at, paint);
    s = with_paint(s, paint);
    return paint.emission;
}
