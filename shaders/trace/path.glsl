// One path from the eye, a segment at a time. Each vertex takes a sun, and a lamp, a glowing triangle or the sky,
// and these are weighed against the material's own choice by multiple importance sampling.

const uint MOST_BOUNCES = 128u, MOST_SEGMENTS = 512u;
// Up to this roughness a surface with no matte part is a mirror, and the denoiser is guided by what it shows.
const float MIRROR_ROUGHNESS = 0.08;
// The pairs of random numbers that each segment takes.
const uint FOR_CHOICES = 0u, FOR_DIRECTION = 1u, FOR_LIGHTS = 2u, FOR_SUN = 3u, FOR_LAMP = 4u, FOR_PASSING = 5u, PAIRS = 6u;

struct Path {
    vec3 origin;
    vec3 direction;
    // The last surface that this ray has gone straight through.
    Hit passed;
    vec3 throughput;
    // The part of what it finds that came by way of its guiding vertex's diffuse lobe.
    vec3 diffuse_share;
    // Of the solid that it is in, and the one channel that dispersion has left it, if any.
    vec3 absorption;
    int channel;
    uint segments;
    uint bounces;
    // Bounces since it found its guiding vertex, which is the first that is no mirror; and its throughput there.
    uint guided_bounces;
    float guided_throughput;
    bool is_rough;
    float travelled;
    // Of its direction, for each steradian; FAR if no light could have been chosen that way.
    float density;
    // How the last vertex chose among lights.
    float lamp_chance;
    float lamp_illuminance;
    // What it gains if it gets as far as the sun, and as the lamp, that the last vertex chose.
    vec3 sun_met;
    vec3 lamp_met;
    float lamp_met_at;
    // It starts in the fog, and has no first segment.
    bool is_in_fog;
} path;

// What the paths of one texel have found.
struct Found {
    // Straight from a backdrop or a glowing surface, and so without noise.
    vec3 seen;
    vec3 diffuse;
    vec3 other;
    // Of the guiding vertex.
    vec3 diffuse_albedo;
    vec3 other_albedo;
    vec3 normal;
    float depth;
    float roughness;
    // How much of this pixel the fog covers; and the view's length and optical depth so far.
    float fog;
    float fog_reach;
    float fog_depth;
    // The one place that stands for it all, with the view's direction and colour there.
    vec3 fog_at;
    vec3 fog_direction;
    vec3 fog_tint;
    // For a probe: how much of the sky its ray reached, the sky's radiance that way, and the lobe's mean of that.
    // For a transparent picture: how much of the backdrop would be seen.
    float open;
    vec3 sky;
    vec3 mean_sky;
    bool is_glossy;
} found;

// A probe's second path is for its reflection.
bool is_second_path;

vec2 random_for(uint purpose) {
    // Going straight through leaves the other numbers as they are, so that all samples share their strata.
    return random_pair(1u + (purpose == FOR_PASSING ? path.segments : path.bounces) * PAIRS + purpose);
}

void start_path(vec3 origin, vec3 direction) {
    far_sky = vec4(0.0);
    path = Path(origin, direction, nothing_at(0.0), vec3(1.0), vec3(0.0), vec3(0.0), -1, 0u, 0u, 0u, 1.0, false, 0.0,
        FAR, 0.0, 0.0, vec3(0.0), vec3(0.0), 0.0, false);
}

void gather(vec3 light, vec3 diffuse_share, bool is_indirect) {
    if (is_indirect) light *= min(trace.brightest_path / max(max3(light), 1e-30), 1.0);
    found.diffuse += light * diffuse_share;
    found.other += light * (1.0 - diffuse_share);
}

// Adds the radiance at the end of the ray.
void arrive(vec3 radiance) {
    if (path.bounces == 0u) found.seen += path.throughput * radiance;
    else gather(path.throughput * radiance, path.diffuse_share, path.guided_bounces > 1u);
}

// Hides part of a stretch of the view, and chooses the place in the fog that stands for it.
void end_view_in_fog(float t, float weight) {
    // The eye's ray starts at the near plane, and its fog at the eye.
    float back = path.bounces == 0u ? dot(path.origin, path.direction) : 0.0, reach = t < FAR ? back + t : 1e9;
    float clear = max(frame.fog_start - found.fog_reach, 0.0), span = max(reach - clear, 0.0);
    float height = frame.fog_eye_height + (path.bounces == 0u ? 0.0 : path.origin.y) + path.direction.y * clear;
    float depth = frame.fog_density * fog_thickness(height, path.direction, span);
    float left = frame.fog_opacity * exp(-found.fog_depth);
    float hidden = left * (1.0 - exp(-depth)) / max(1.0 - frame.fog_opacity + left, 1e-20);
    hidden *= t < FAR ? 1.0 : frame.fog_over_backdrop;
    float own = weight * hidden * max3(path.throughput);
    found.fog += own;
    found.fog_reach += reach;
    found.fog_depth += depth;
    vec2 random = random_pair(~1u - path.bounces);
    if (random.y * found.fog < own) {
        float distance = clear + clamp(fog_distance(height, path.direction, depth, random.x), 0.0, span);
        found.fog_at = path.origin + path.direction * max(distance - back, 0.0);
        found.fog_direction = path.direction;
        found.fog_tint = path.throughput / max3(path.throughput);
    }
    path.throughput *= 1.0 - hidden;
}

// A stretch of the view, from the eye or by way of mirrors and glass, has ended after `t` with `weight` of the pixel.
void end_view(float t, float weight) {
    if (IS_PROBING || path.guided_bounces > 0u || path.is_in_fog) return;
    if (HAS_FOG) end_view_in_fog(t, weight);
    // The backdrop has its air in it.
    if (HAS_AIR && t < FAR) {
        Veil veil = veil_between(path.origin, path.direction, t, path.bounces == 0u);
        arrive(veil.glow * weight);
        path.throughput *= veil.left;
    }
}

void escape() {
    if (!IS_PROBING && trace.is_transparent != 0u && path.bounces == 0u && !path.is_in_fog) {
        found.open = dot(path.throughput, vec3(1.0 / 3.0));
        return;
    }
    end_view(FAR, 1.0);
    vec3 light = sky_radiance(path.direction), radiance = light;
    if (IS_PROBING && path.bounces <= 1u) {
        // The rasteriser has the sky itself, so this keeps only what glass took from it.
        found.open = path.bounces == 0u ? 1.0 : saturate(luminance(path.throughput));
        radiance *= path.bounces == 0u ? vec3(0.0) : 1.0 - found.open / max(path.throughput, 1e-9);
    } else if (path.guided_bounces == 0u) {
        radiance = backdrop(path.origin, path.direction, light, path.bounces == 0u);
        found.other_albedo += path.bounces == 0u ? vec3(0.0) : path.throughput;
    }
    bool is_sampled = path.density < FAR && !(IS_PROBING && path.bounces == 1u);
    if (is_sampled) radiance *= share_of(path.density, (1.0 - path.lamp_chance) * sky_density(path.direction));
    arrive(radiance + path.sun_met);
}

// Whether the ray goes straight on through the mesh at `point`, whose base colour is `base`.
bool passes(vec4 base, float t) {
    bool is_view = path.bounces == 0u;
    // As in the rasteriser, the eye sees no backs, and a probe only what is opaque.
    if (is_view && !point.is_front && !IS_DOUBLE_SIDED) return true;
    if (is_view && IS_PROBING && (IS_BLENDED || HAS_TRANSMISSION)) return true;
    float there = coverage(base.a);
    if (there == 0.0) return true;
    vec3 through = vec3(1.0 - there);
    bool is_clear = false;
    if (HAS_TRANSMISSION && !HAS_VOLUME) {
        vec3 clear = clear_part(base.rgb, path.direction, is_clear);
        through += clear * (there * float(is_clear));
    }
    // A pane reflects little, but the eye is quick to see noise in that.
    float chance = min(max3(through), is_clear && path.guided_bounces == 0u ? 0.75 : 0.97);
    if (chance > 0.0 && random_for(FOR_PASSING).x < chance) {
        path.throughput *= through / chance;
        return true;
    }
    end_view(t, (1.0 - max3(through)) / (1.0 - chance));
    path.throughput *= there / (1.0 - chance);
    return false;
}

#include "pieces.glsl"

// A probe measures the light that arrives, so it puts a white lobe in its surface's place.
Surface probe_surface(Surface s) {
    vec3 normal = is_second_path ? s.normal : s.smooth_normal;
    Surface white = plain_surface(s.position, normal, vec3(1.0));
    white.metallic = float(is_second_path);
    white.roughness = is_second_path ? s.roughness : 1.0;
    white.f0 = vec3(0.0);
    white.f90 = 0.0;
    found.normal = s.smooth_normal;
    found.depth = dot(s.position, frame.forward);
    found.roughness = s.roughness;
    // The limit differs from round to round, or a map of roughness would show a contour where it crosses it.
    float limit = mix(0.45 * min(s.f90 * 4.0, 1.0), 0.8, saturate(s.metallic * 4.0));
    found.is_glossy = s.roughness < limit * mix(0.9, 1.5, random_for(FOR_PASSING).y);
    found.mean_sky = is_second_path ? sky_specular(normal, s.to_eye, s.roughness) : sky_diffuse(normal);
    surface_features = 0u;
    return white;
}

// Takes light at a vertex, and turns the path. `facing` is the geometric normal on the ray's side. Returns whether it goes on.
bool scatter(Surface s, vec3 facing, float rounding, vec3 bulge) {
    bool is_fog = HAS_FOG && path.is_in_fog, is_probe = IS_PROBING && path.bounces == 0u;
    if (HAS_AIR) far_sky = sky_far_from_eye(s.position);
    // A normal that faces away would reflect into the surface.
    s.normal = normalize(s.normal + s.to_eye * max(0.02 - dot(s.normal, s.to_eye), 0.0));
    if (is_probe) s = probe_surface(s);
    if (path.is_rough) {
        s.roughness = max(s.roughness, trace.least_roughness);
        s.clearcoat_roughness = max(s.clearcoat_roughness, trace.least_roughness);
    }
    bool is_guiding = path.guided_bounces == 0u, is_solid = HAS_VOLUME && s.transmission > 0.0;
    bool is_within = is_solid && !point.is_front;
    Response r = response_of(s);
    Mixture mixture = mixture_of(s, r, is_solid, is_guiding ? 2.0 : 1.0);
    if (is_within) mixture.diffuse_albedo = vec3(0.0);
    if (is_fog) mixture.diffuse_albedo = vec3(0.0);

    vec2 choices = random_for(FOR_CHOICES);
    float ior = material.ior;
    if (HAS_DISPERSION) {
        if (path.channel < 0) {
            path.channel = min(int(random_for(FOR_PASSING).y * 3.0), 2);
            path.throughput *= vec3(equal(ivec3(path.channel), ivec3(0, 1, 2))) * 3.0;
        }
        ior += float(path.channel - 1) * (ior - 1.0) * 0.025 * material.dispersion;
    }
    Scattered next = scattered(s, mixture, is_within, is_within ? 1.0 / ior : ior, choices.x, random_for(FOR_DIRECTION));
    vec3 absorption = next.is_refracted && !next.is_reflected ? material.absorption * float(!is_within) : path.absorption;
    bool is_lost = next.direction == vec3(0.0);
    if (is_probe && is_lost) next.direction = reflect(-s.to_eye, s.normal);

    float matte = max3(mixture.diffuse_albedo);
    bool is_mirror = !is_probe && !is_fog && next.roughness <= MIRROR_ROUGHNESS && matte < 0.01;
    if (HAS_SHADERS && is_on_clear && !is_probe) is_mirror = next.roughness <= 0.4;
    if (is_guiding && !is_mirror && !IS_PROBING) {
        found.diffuse_albedo += path.throughput * mixture.diffuse_albedo;
        found.other_albedo += path.throughput * (is_fog ? vec3(1.0) : mixture.other_albedo + mixture.refracted);
    }
    if (is_guiding && !IS_PROBING && !is_fog) {
        found.normal = s.normal;
        found.depth = path.travelled;
    }

    // The material's direction, then the two lights: one loop, so that the shader holds one copy of its body.
    vec2 light_choices = random_for(FOR_LIGHTS);
    vec3 weight = vec3(0.0), share = path.diffuse_share;
    uint features = surface_features;
    float density = 0.0;
    bool is_exact = square(next.roughness) <= LEAST_ALPHA * 1.001;
    bool can_be_sampled = !next.is_refracted && !is_fog && !is_exact;
    vec4 rough = rough_lobes(s, mixture), chosen = is_exact ? vec4(0.0, !next.is_coat, next.is_coat, 0.0) : rough;
    // Shadow rays bring suns and lamps through solid glass, so a rough path must not find them that way too.
    bool takes_unseen = !is_probe && !(is_solid && path.is_rough);
    path.sun_met = path.lamp_met = vec3(0.0);
    path.lamp_chance = path.lamp_illuminance = 0.0;
    for (uint way = 0u; way < 3u + (trace.stride >> 31); way++) {
        LightSample light = DARKNESS;
        float chosen_density = can_be_sampled ? density : is_fog ? 0.0 : FAR;
        if (way == 0u) {
            light.ray.direction = next.direction;
        } else if (way == 1u) {
            if (takes_unseen && trace.sun_count > 0u) {
                light = from_sun(s.position, light_choices.x, random_for(FOR_SUN), next.direction, chosen_density);
            }
        } else {
            vec2 random = random_for(FOR_LAMP);
            bool takes_sky = trace.sky != NONE && !is_probe && !is_fog;
            float choice = light_choices.y, chance = 1.0;
            bool is_lamp = (HAS_LOCAL_LIGHTS || HAS_EMITTERS) && trace.lamps != NONE;
            path.lamp_chance = is_lamp ? (takes_sky ? 0.6 : 1.0) : 0.0;
            is_lamp = is_lamp && takes_first(choice, path.lamp_chance);
            if ((HAS_LOCAL_LIGHTS || HAS_EMITTERS) && trace.lamps != NONE) {
                vec3 normal = is_fog || s.transmission > 0.0 ? vec3(0.0) : s.normal;
                uint leaf = choose_leaf(s.position, normal, choice, chance, path.lamp_illuminance);
                chance *= path.lamp_chance;
                if (is_lamp && leaf != NONE && leaf >= LAMP_BIT) {
                    if (HAS_LOCAL_LIGHTS && takes_unseen) {
                        light = from_lamp(lights[leaf - LAMP_BIT], s.position, random, next.direction, chosen_density);
                    }
                } else if (HAS_EMITTERS && is_lamp && leaf != NONE) {
                    light = from_emitter(leaf - EMITTER_BIT, choice, s.position, random, path.lamp_illuminance, path.lamp_chance);
                }
                light.light /= max(chance, 1e-30);
                light.met /= max(chance, 1e-30);
            }
            if (takes_sky && !is_lamp) {
                light.ray.direction = toward_sky(random, light.density);
                light.density *= 1.0 - path.lamp_chance;
                light.light = sky_radiance(light.ray.direction) / max(light.density, 1e-30);
                light.casts_shadows = true;
            }
        }
        surface_features = features;

        // A mirror finds a light by its own ray, unless the light is too small for that.
        bool is_point = light.is_unseen && light.density > 1.0 / (PI * square(LEAST_ALPHA));
        vec4 kept = way == 0u ? chosen : rough;
        vec3 l = light.ray.direction, value = value_of(s, r, is_point ? vec4(1.0) : kept, l, !light.is_unseen);
        vec3 diffuse = mixture.diffuse_albedo * (kept.x * saturate(dot(s.normal, l)) / PI);
        vec3 own_share = is_guiding ? saturate(diffuse / max(value, 1e-30)) : path.diffuse_share;
        float own_density = density_of(s, mixture, kept, l), height = dot(facing, l);
        if (way == 0u) {
            density = own_density;
            share = next.is_refracted && is_guiding ? vec3(0.0) : own_share;
            float refraction_chance = 1.0 - dot(mixture.chances, vec4(1.0));
            weight = is_probe || is_fog || is_within ? vec3(1.0)
                : next.is_refracted ? mixture.refracted / max(refraction_chance, 1e-6)
                : is_lost ? vec3(0.0) : value / max(density, 1e-30);
            // Where a smooth normal sends it to the wrong side of a flat triangle, it bounces off that.
            if (!is_fog && (height > 0.0) != next.is_reflected) {
                next.direction = reflect(next.direction, facing);
                can_be_sampled = false;
            }
            continue;
        }
        if (!next.is_refracted && (is_exact ? is_point : !can_be_sampled)) light.met = vec3(0.0);
        if (light.met_at == 0.0) gather(path.throughput * weight * light.met, share, !is_guiding);
        else if (way == 1u) path.sun_met = light.met;
        else {
            path.lamp_met = light.met;
            path.lamp_met_at = light.met_at;
        }

        if (is_fog) value = vec3(fog_scattering(path.direction, l, way == 1u));
        else value *= share_of(light.density, own_density) * float(!is_within && (height > 0.0) == (dot(s.normal, l) > 0.0));
        vec3 arriving = path.throughput * value * light.light;
        if (max3(arriving) > 0.0 && light.casts_shadows) {
            // Only where light grazes a curved surface would its own facets shade it.
            vec3 lift = height > 0.0 ? bulge * saturate(2.0 - 8.0 * height) : vec3(0.0);
            vec3 from = start_toward(s.position + lift, facing, rounding, l);
            if (light.ray.distance < FAR) {
                vec3 offset = l * light.ray.distance - (from - s.position);
                light.ray = Ray(normalize_or(offset, l), length(offset));
            }
            arriving *= light_along(from, light);
        }
        gather(arriving, own_share, !is_guiding);
    }

    if (is_probe) found.sky = over_ground(sky_radiance(next.direction), next.direction, 1e-3);
    path.origin = start_toward(s.position, facing, rounding, next.direction);
    path.direction = next.direction;
    path.passed = nothing_at(0.0);
    path.throughput *= weight;
    path.diffuse_share = share;
    path.absorption = absorption;
    // Fog takes glowing surfaces by choosing them alone, and the sky by its ray alone.
    path.density = can_be_sampled ? density : FAR;
    path.lamp_illuminance = is_fog ? -1.0 : path.lamp_illuminance;
    path.is_in_fog = false;
    path.is_rough = path.is_rough || next.roughness > 0.4;
    path.bounces++;
    if (!is_guiding || !is_mirror) path.guided_bounces++;
    if (path.guided_bounces <= 1u) path.guided_throughput = max3(path.throughput);

    // Russian roulette, by what is left of the light since the guiding vertex.
    float survival = min((IS_PROBING ? 1.2 : 3.0) * max3(path.throughput) / max(path.guided_throughput, 1e-30), 1.0);
    path.throughput /= max(survival, 1e-30);
    return choices.y < survival && path.bounces < MOST_BOUNCES;
}

// Follows the ray to its next surface. Returns whether the path goes on.
bool advance() {
    Surface s;
    vec3 facing = vec3(0, 1, 0), bulge = vec3(0.0);
    float rounding = 0.0;
    bool is_plain = HAS_FOG && path.is_in_fog;
    vec3 position = path.origin;
    is_on_clear = false;
    if (!is_plain) {
        float ground = to_ground(path.origin, path.direction);
        Hit hit = first_hit(path.origin, path.direction, path.passed, ground, false);
        if (HAS_SHADERS) {
            path.throughput *= exp(-murk * min(hit.t, BOTTOMLESS));
            murk = vec3(0.0);
        }
        if (hit.t > path.lamp_met_at) {
            arrive(path.lamp_met);
            path.lamp_met = vec3(0.0);
        }
        if (hit.t == FAR) {
            escape();
            return false;
        }
        float span = hit.t - path.passed.t;
        path.travelled += span;
        is_plain = hit.triangle == NONE;
        if (is_plain) {
            end_view(hit.t, 1.0);
            position += path.direction * hit.t;
            position.y = frame.ground_height;
            rounding = 1e-5 + 1e-6 * abs(position.y);
        } else {
            locate(hit, path.direction);
            if (!IS_PROBING && path.guided_bounces == 0u) {
                point.width = 0.4 * frame.pixel_angle * mix(1.0, path.travelled, frame.perspective);
            }
            if ((SURFACE & VOLUME_FEATURE) != 0u) {
                path.throughput *= exp(-(HAS_VOLUME && !point.is_front ? material.absorption : path.absorption) * span);
            }
            facing = point.is_front ? point.normal : -point.normal;
            rounding = point.rounding;
            bool is_mesh = point.drawable == 0u;
            vec4 base = is_mesh ? base_color() : vec4(1.0);
            Place at;
            Paint paint;
            if (is_shaded_piece() && !paint_piece(hit.t, at, paint) || passes(base, hit.t)) {
                path.passed = hit;
                return ++path.segments < MOST_SEGMENTS;
            }
            if (is_mesh) {
                if (IS_UNLIT && !IS_PROBING && path.guided_bounces == 0u) {
                    arrive(base.rgb);
                    found.other_albedo += path.bounces == 0u ? vec3(0.0) : path.throughput * base.rgb;
                    found.normal = facing;
                    found.depth = path.travelled;
                    return false;
                }
                read_normals();
                s = read_surface(base.rgb);
                if (HAS_KIND(FIRST_OUTSIDE) && IS_PAINTED) arrive(repaint_mesh(s, 0.1 * hit.t) * frame.exposure);
                bulge = point.is_front ? point.bulge : vec3(0.0);
                if (HAS_EMITTERS && max3(material.emissive) > 0.0) {
                    float other = emitter_density(path.direction, hit.t, path.lamp_illuminance, path.lamp_chance);
                    float share = path.lamp_illuminance < 0.0 ? 0.0 : share_of(path.density, other);
                    float coat = s.clearcoat * fresnel(vec3(0.04), 1.0, abs(dot(facing, path.direction))).x;
                    arrive(emission() * (path.bounces == 0u ? 1.0 - coat : share));
                }
            } else if (is_shaded_piece()) {
                arrive(paint.emission * frame.exposure);
                if (enters(at, paint, s)) return ++path.segments < MOST_SEGMENTS;
            } else if (HAS_DRAWABLES) {
                s = drawable_surface();
                if (IS_PROBING || !point.is_front) s.normal = s.smooth_normal = facing;
            }
        }
    }
    if (is_plain) {
        surface_features = 0u;
        s = plain_surface(position, facing, path.is_in_fog ? vec3(1.0) : frame.ground_color);
        s.f0 = vec3(0.0);
        s.f90 = 0.0;
        if (path.is_in_fog) s.to_eye = facing;
    }
    path.segments++;
    return scatter(s, facing, rounding, bulge);
}
