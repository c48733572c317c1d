// What a surface shader is given, and what it gives. The same text runs in the rasteriser and in the path tracer.
// Whoever includes this defines WORDS(index), a texel of the thing's numbers, and IS_KIND(kind, wanted).
#include "../include/math.glsl"

struct Place {
    // In world axes, relative to the eye.
    vec3 position;
    // In the frame of the piece, or in metres along the mesh's axes.
    vec3 local;
    // Unit vectors in world axes.
    vec3 normal;
    vec3 to_eye;
    vec2 uv;
    // The metres that one pixel covers here, across the ray.
    float width;
    float time;
    // The rest is for a drawable. From the piece's frame to world axes, and the piece's own numbers.
    mat3 axes;
    vec4 own;
    // If it is clear: how far under it, along the normal, the next surface lies.
    float depth;
};

struct Paint {
    vec3 color;
    float metallic;
    float roughness;
    vec3 normal;
    // Nits.
    vec3 emission;
    // The rest is for a clear drawable. The part of it that lets light in, and how much each metre within absorbs.
    float clear;
    vec3 absorption;
    float ior;
    // From 0, where it is not there at all, to 1.
    float cover;
};

// Of a piece, in its frame.
struct Vertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec4 own;
    float time;
};

// The kind of the first surface shader that is a plugin's.
const uint FIRST_OUTSIDE = 16u;

// The depth where nothing lies under a surface.
const float BOTTOMLESS = 1e6;

// The numbers that a drawable has pushed follow its component's fields.
uint first_number = 0u;
vec4 number(int index) { return uintBitsToFloat(WORDS(first_number + uint(index))); }

#include "../surface_plugins.glsl"

Paint clay(vec3 normal) {
    return Paint(vec3(0.6), 0.0, 0.7, normal, vec3(0.0), 1.0, vec3(0.0), 1.5, 1.0);
}

// Keeps what a shader gives within what the lights can take.
Paint painted(uint kind, Place at, Paint paint) {
    run_surface(kind, at, paint);
    return Paint(saturate(paint.color), saturate(paint.metallic), saturate(paint.roughness),
        normalize_or(paint.normal, at.normal), max(paint.emission, 0.0), saturate(paint.clear),
        max(paint.absorption, 0.0), max(paint.ior, 1.0), saturate(paint.cover));
}

// The metres that light goes through a clear thing for each of depth: down to what is seen, and back along `bent`.
float way_for_depth(vec3 bent, vec3 normal) {
    return 1.15 + 1.0 / max(-dot(bent, normal), 0.1);
}

// The part of what lies `depth` under a clear surface that shows through it.
vec3 seen_under(Paint paint, Place at, float depth) {
    return paint.clear * exp(-paint.absorption * (depth * way_for_depth(refract(-at.to_eye, at.normal, 1.0 / paint.ior), at.normal)));
}
