// The path tracer. A lane whose path ends takes the next texel of its group's, so that none waits for a long one.
#define TRACED
#include "scene.glsl"
#include "../include/brdf.glsl"
#include "random.glsl"
#include "traversal.glsl"
#ifdef SHARED_TEXTURES
#include "shared_textures.glsl"
#else
#include "copied_textures.glsl"
#endif

layout(set = 0, binding = 5) readonly buffer Profiles { float profiles[]; };
#define PROFILE_VALUE(index) profiles[index]
#include "../include/lights.glsl"

vec3 toward_viewer(vec3 position);
#include "../surface/surface.glsl"
#include "../surface/response.glsl"
#include "../surface/reflection.glsl"
#undef HAS_GROUND
#define HAS_GROUND (trace.has_ground != 0u)
#include "../surface/sky_light.glsl"
#include "point.glsl"
#include "scattering.glsl"
#include "../plugins.glsl"
#include "../custom/traced.glsl"
#include "sky.glsl"
#include "lights.glsl"
#include "shadows.glsl"
#include "fog.glsl"
#include "path.glsl"

vec3 toward_viewer(vec3 position) { return -path.direction; }

// Light is in nits. `keep_pixel` and `keep_probe` show what each holds.
layout(set = 0, binding = 10, rgba32f) uniform image2D out_stamped;
layout(set = 0, binding = 11, rgba32f) uniform image2D out_guide;
layout(set = 0, binding = 12, rgba32f) uniform image2D out_diffuse;
layout(set = 0, binding = 13, rgba32f) uniform image2D out_other;
layout(set = 0, binding = 14, rgba32f) uniform image2D out_diffuse_factor;
layout(set = 0, binding = 15, rgba32f) uniform image2D out_other_factor;

shared uint next_item;

void look_through(ivec2 texel) {
    uvec2 pixel = uvec2(texel) + uvec2(frame.tile_origin);
    start_sequence(pixel, 0u);
    vec2 at = (vec2(pixel) + 0.5) * float(trace.stride), lens = vec2(0.0);
    if (!IS_PROBING) {
        vec2 random = random_pair(0u);
        // A Gaussian, cut off at three and a half deviations.
        at += around(random.y) * (trace.filter_width * sqrt(-2.0 * log(1.0 - 0.998 * random.x)));
        random = random_pair(~0u);
        lens = around(random.y) * sqrt(random.x);
    }
    vec2 uv = at * frame.pixel_size;
    vec3 direction = ray_through(uv), shift = mat2x3(trace.lens_right, trace.lens_up) * lens;
    vec3 origin = position_at(uv, 1.0);
    origin += shift * (1.0 - dot(origin, frame.forward) / trace.focus_distance);
    start_path(origin, normalize(direction - shift * (dot(direction, frame.forward) / trace.focus_distance)));
    if (is_second_path) start_sequence(pixel, 1u);
}

// A sample that is no number would spoil its pixel for good.
vec3 in_nits(vec3 light) {
    light /= frame.exposure;
    return all(lessThan(abs(light), vec3(1e18))) ? light : vec3(0.0);
}

#define MEAN(image, value) imageStore(image, texel, mix(imageLoad(image, texel), value, trace.weight))

void keep_pixel(ivec2 texel) {
    guide_by_clear();
    vec3 diffuse = in_nits(found.diffuse), other = in_nits(found.other);
    MEAN(out_guide, vec4(found.normal, found.depth));
    MEAN(out_diffuse, vec4(diffuse, square(luminance(diffuse))));
    MEAN(out_other, vec4(other, square(luminance(other))));
    MEAN(out_diffuse_factor, vec4(found.diffuse_albedo, found.open));
    MEAN(out_other_factor, vec4(found.other_albedo, 0.0));
    imageStore(out_stamped, texel, vec4(mix(imageLoad(out_stamped, texel).rgb, in_nits(found.seen), trace.weight), trace.stamp));
}

// A rough surface's reflection takes the first path's light too.
void keep_probe(ivec2 texel) {
    vec3 bounced = in_nits(found.diffuse + found.other), mean_sky = in_nits(found.mean_sky);
    vec3 off_mean = in_nits(found.sky) - mean_sky;
    vec4 light = vec4(bounced + off_mean * found.open, found.open), stamped = imageLoad(out_stamped, texel);
    // `denoise/carry.comp` takes the sky's noise out of the part that is usually open, and the rest of it stays.
    vec2 usually_open = vec2(imageLoad(out_diffuse, texel).a, imageLoad(out_other, texel).a);
    vec2 unusual = trace.sample_index > 0u ? found.open - usually_open : vec2(0.0);
    vec2 values = luminance(bounced + mean_sky * found.open) + luminance(off_mean) * unusual, squared = values * values;
    if (!is_second_path) {
        imageStore(out_guide, texel, vec4(found.normal, found.depth));
        MEAN(out_diffuse, light);
        MEAN(out_diffuse_factor, vec4(off_mean, luminance(mean_sky)));
        stamped.g = mix(stamped.g, squared.x, trace.weight);
    }
    if (is_second_path || !found.is_glossy) {
        MEAN(out_other, light);
        MEAN(out_other_factor, vec4(off_mean, found.roughness));
        stamped = vec4(luminance(mean_sky), stamped.g, mix(stamped.b, squared.y, trace.weight), trace.stamp);
    }
    imageStore(out_stamped, texel, stamped);
}

bool is_due(ivec2 texel) {
    // A probe that lies on nothing has nothing to add to its first round.
    bool is_empty = IS_PROBING && trace.sample_index > 0u && imageLoad(out_guide, texel).xyz == vec3(0.0);
    float stamp = imageLoad(out_stamped, texel).a;
    return stamp != trace.stamp && !(is_empty && stamp > 0.0);
}

// On lavapipe 22 all the loops of eight lanes share 65,535 turns, and after that each runs once. What was cut short
// is left without its stamp, for a dispatch that gives each lane one texel.
bool loops_still_run() {
    uint turns = 0u;
    while (turns < 2u + (trace.stride >> 31)) turns++;
    return turns > 1u;
}

void main() {
    trace = given;
    if (gl_LocalInvocationIndex == 0u) next_item = 0u;
    barrier();
    uint first = trace.first_item + (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * trace.items_per_group;
    uint blocks_across = (trace.size.x + 7u) / 8u;
    ivec2 texel = ivec2(0);
    bool is_busy = false, wants_second_path = false;
    for (;;) {
        if (!is_busy) {
            is_second_path = wants_second_path;
            is_busy = is_second_path;
            while (!is_busy) {
                uint taken = atomicAdd(next_item, 1u), item = first + taken, block = item / 64u;
                if (taken >= trace.items_per_group || item >= trace.end_item) break;
                texel = ivec2(block % blocks_across * 8u + item % 8u, block / blocks_across * 8u + item / 8u % 8u);
                is_busy = all(lessThan(texel, ivec2(trace.size))) && is_due(texel);
            }
            if (!is_busy) break;
            look_through(texel);
            if (IS_PROBING || !is_second_path) {
                vec3 none = vec3(0.0);
                clear_guide.is_met = false;
                found = Found(none, none, none, none, none, none, 0.0, 1.0, 0.0, 0.0, 0.0, none, none, none, 0.0, none, none, false);
            } else if (HAS_FOG) {
                start_path(found.fog_at, found.fog_direction);
                path.throughput = trace.fog_color * found.fog_tint * found.fog;
                path.is_in_fog = true;
            }
        }
        if (!advance()) {
            is_busy = false;
            wants_second_path = !is_second_path && (IS_PROBING ? found.is_glossy : found.fog > 0.0);
            if (loops_still_run()) {
                if (IS_PROBING) keep_probe(texel);
                else if (!wants_second_path) keep_pixel(texel);
            }
        }
    }
}
