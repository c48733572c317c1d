// What is the same for every pixel of a view; mirrors `uniforms.rs`.
// Positions are in world axes, relative to the eye. All light is already multiplied by the exposure.
#ifndef FRAME_GLSL
#define FRAME_GLSL

#include "math.glsl"

const int MAX_SUNS = 4;
const int MAX_CASCADES = 8;

// An orthographic shadow map: one tile of an atlas.
struct ShadowMap {
    // Rows of the map from a position to the tile's own 0..1 square, and to depth.
    vec4 rows[3];
    // The tile's corner and side, in the atlas's 0..1 square.
    vec2 corner;
    float side;
    // In metres.
    float texel;
};

struct Sun {
    vec3 toward;
    float angular_radius;
    vec3 illuminance;
    uint cascade_count;
};

// An atmosphere from the eye; mirrors `air_uniforms.rs`. Its lengths are in scale heights, and its light is not exposed.
struct Air {
    // The eye's way up, and its height.
    vec3 up;
    float height;
    // Level, toward the sun.
    vec3 sunward;
    float radius;
    // What each takes from light over a unit of length, where it is densest.
    vec3 gas;
    float per_metre;
    vec3 haze;
    // The angle from the horizon to the top of the air.
    float sky_span;
    vec3 ozone;
    // The nits that a stored 1 stands for in the panorama.
    float panorama_unit;
    vec3 haze_color;
    // The disc's radiance for each lux.
    float sun_disc;
    vec3 ground_color;
    // Over which the edges of discs are smoothed.
    float pixel_angle;
    vec3 to_sun;
    float sun_radius;
    vec3 sun_lux;
    // The part of the air under the clouds that is in their shade.
    float overcast;
    vec3 to_moon;
    float moon_radius;
    vec3 moon_lux;
    float cloud_seed;
    // Quaternions, from the world.
    vec4 to_stars;
    vec4 to_clouds;
    float cloud_base;
    float cloud_thickness;
    float cloud_size;
    // The noise above which there is cloud.
    float cloud_threshold;
    // Of the view's picture of the clouds.
    mat4 clouds_from_relative;
    vec2 clouds_size;
    // The cosine and the sine of the angle from straight down to the horizon.
    vec2 horizon;
};

layout(set = 0, binding = 0) uniform Frame {
    mat4 clip_from_relative;
    mat4 relative_from_clip;
    vec3 forward;
    // 1 for a perspective view, 0 for an orthographic one.
    float perspective;
    vec2 pixel_size;
    float exposure;
    uint sample_index;

    // Spherical harmonics of the sky's irradiance over pi, in world axes. The first's `w` is its mean luminance.
    vec4 irradiance[9];
    vec3 sky_scale;
    float sky_last_level;
    vec3 backdrop_scale;
    float stars;
    // The cosine and sine of the sky's rotation.
    vec2 sky_turn;
    float cloud_cover;
    float ground_height;
    vec3 ground_color;
    float ambient_occlusion;
    vec3 ground_radiance;
    // The angle that one pixel covers.
    float pixel_angle;

    vec3 fog_radiance;
    float fog_opacity;
    vec3 fog_sun;
    float fog_over_backdrop;
    float fog_density;
    float fog_start;
    float fog_falloff;
    // How far the eye is above the top of the ground layer.
    float fog_eye_height;

    // A cluster's slice is log2(depth) * x + y.
    vec2 cluster_slicing;
    // The nearest and farthest depth of anything drawn.
    vec2 depth_range;
    // Clusters across, down and deep.
    uvec3 cluster_grid;
    uint sun_count;
    // In pixels: where the images drawn lie in the whole picture, and its size. See `tiles.rs`.
    vec2 tile_origin;
    vec2 whole_size;

    Sun suns[MAX_SUNS];
    // The depth at which each cascade ends.
    vec4 cascade_ends[MAX_CASCADES / 4];
    ShadowMap cascades[MAX_SUNS * MAX_CASCADES];

    // Pixels from one probe of indirect light to the next.
    float probe_stride;
    // The seconds that the scene is posed at.
    float time;

    Air air;
} frame;

// An even sky that lights the place being shaded instead of the eye's, and in alpha how much it does.
vec4 far_sky = vec4(0.0);

// The position of a point of the picture (0..1) at a depth buffer's value, which must be above 0.
vec3 position_at(vec2 uv, float depth) {
    vec4 position = frame.relative_from_clip * vec4(uv * 2.0 - 1.0, depth, 1.0);
    return position.xyz / position.w;
}

// The position of a point of the picture that is `depth` along the view axis.
vec3 position_at_depth(vec2 uv, float depth) {
    vec3 far = (frame.relative_from_clip * vec4(uv * 2.0 - 1.0, 0.0, 1.0)).xyz;
    float along = dot(far, frame.forward);
    return choose(frame.perspective > 0.0, far * (depth / along), far + frame.forward * (depth - along));
}

// The direction of the ray through a point of the picture.
vec3 ray_through(vec2 uv) {
    vec3 far = (frame.relative_from_clip * vec4(uv * 2.0 - 1.0, 0.0, 1.0)).xyz;
    return choose(frame.perspective > 0.0, normalize(far), frame.forward);
}

// The metres that a pixel covers at a position.
float pixel_width(vec3 position) {
    return frame.pixel_angle * mix(1.0, dot(position, frame.forward), frame.perspective);
}

// The unit vector from a position to the viewer.
vec3 toward_eye(vec3 position) {
    return -choose(frame.perspective > 0.0, normalize(position), frame.forward);
}

// A tile holds this many pixels round each of those that are kept.
float tile_reach() {
    return max(frame.whole_size.y / 34.0, 32.0);
}

// A world direction in the sky's own axes.
vec3 to_sky(vec3 d) {
    vec2 turn = frame.sky_turn;
    return vec3(turn.x * d.x - turn.y * d.z, d.y, turn.y * d.x + turn.x * d.z);
}

// The mean radiance over the hemisphere round `n`, weighted by the cosine.
vec3 sky_diffuse(vec3 n) {
    vec3 sum = frame.irradiance[0].rgb
        + frame.irradiance[1].rgb * n.y + frame.irradiance[2].rgb * n.z + frame.irradiance[3].rgb * n.x
        + frame.irradiance[4].rgb * (n.x * n.y) + frame.irradiance[5].rgb * (n.y * n.z)
        + frame.irradiance[6].rgb * (3.0 * n.z * n.z - 1.0) + frame.irradiance[7].rgb * (n.x * n.z)
        + frame.irradiance[8].rgb * (n.x * n.x - n.y * n.y);
    return mix(max(sum, 0.0), far_sky.rgb, far_sky.a);
}

#endif
