// Reads a material's textures and layers into a `Surface`, for the rasteriser and the path tracer alike.
#include "../include/brdf.glsl"
#include "surface.glsl"
#include "iridescence.glsl"

// Tangent, bitangent and normal of the front face; from the coordinates' gradients if the mesh has no tangents.
mat3 tangent_frame(vec3 normal, int slot) {
    mat3 fallback = frame_around(normal);
    if (HAS_TANGENTS) {
        vec3 tangent = normalize_or(v_tangent.xyz - normal * dot(normal, v_tangent.xyz), fallback[0]);
        return mat3(tangent, cross(normal, tangent) * (v_tangent.w < 0.0 ? -1.0 : 1.0), normal);
    }
    if (TEXTURES == 0u) return fallback;
    mat2 in_uv = steps_in_uv(slot);
    mat2x3 in_space = steps_in_space();
    vec2 uv_x = in_uv[0], uv_y = in_uv[1];
    vec3 along_x = in_space[0], along_y = in_space[1];
    float side = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    vec3 along_u = (along_x * uv_y.y - along_y * uv_x.y) * side;
    vec3 along_v = (along_y * uv_x.x - along_x * uv_y.x) * side;
    vec3 tangent = normalize_or(along_u - normal * dot(normal, along_u), fallback[0]);
    vec3 bitangent = cross(normal, tangent);
    // A normal map's +Y is up, where v runs down.
    return mat3(tangent, dot(bitangent, along_v) > 0.0 ? -bitangent : bitangent, normal);
}

vec3 mapped_normal(vec3 normal, int slot, vec2 texel, float scale) {
    vec2 lean = (texel * 2.0 - 1.0) * (IS_SHUFFLED ? shuffled.flips : vec2(1.0));
    vec3 local = vec3(lean * scale, sqrt(max(1.0 - dot(lean, lean), 1e-4)));
    return normalize_or(tangent_frame(normal, slot) * local, normal);
}

Surface read_surface(vec3 color) {
    vec3 front = normalize(v_normal);
    float side = IS_BACK ? -1.0 : 1.0;
    Surface s = plain_surface(v_position, front * side, color);
    if (FILLS(NORMAL_SLOT)) {
        s.normal = side * mapped_normal(front, NORMAL_SLOT, normal_texel().xy, material.normal_scale);
    }
    vec4 metallic_roughness = metallic_roughness_texel();
    s.metallic = material.metallic * metallic_roughness.b;
    s.roughness = filtered_roughness(material.roughness * metallic_roughness.g, s.normal);
    s.occlusion = mix(1.0, occlusion_texel().r, material.occlusion_strength);
    s.f90 = material.specular * specular_texel().a;
    s.f0 = min(material.dielectric_f0 * specular_color_texel().rgb, 1.0) * s.f90;

    if (HAS_CLEARCOAT) {
        s.clearcoat = material.clearcoat * clearcoat_texel().r;
        if (FILLS(CLEARCOAT_NORMAL_SLOT)) {
            vec2 texel = clearcoat_normal_texel().xy;
            s.clearcoat_normal = side * mapped_normal(front, CLEARCOAT_NORMAL_SLOT, texel, material.clearcoat_normal_scale);
        }
        float roughness = material.clearcoat_roughness * clearcoat_roughness_texel().g;
        s.clearcoat_roughness = filtered_roughness(roughness, s.clearcoat_normal);
    }
    if (HAS_SHEEN) {
        s.sheen_color = material.sheen_color * sheen_color_texel().rgb;
        s.sheen_roughness = material.sheen_roughness * sheen_roughness_texel().a;
    }
    if (HAS_ANISOTROPY) {
        vec3 texel = anisotropy_texel().rgb;
        vec2 own = FILLS(ANISOTROPY_SLOT) ? texel.rg * 2.0 - 1.0 : vec2(1, 0);
        vec2 turn = material.anisotropy_direction;
        vec3 tangent = tangent_frame(front, ANISOTROPY_SLOT) * vec3(mat2(turn, -turn.y, turn.x) * own, 0.0);
        s.anisotropy_tangent = normalize_or(tangent - s.normal * dot(s.normal, tangent), frame_around(s.normal)[0]);
        s.anisotropy = material.anisotropy * texel.b;
    }
    if (HAS_IRIDESCENCE) {
        vec2 range = material.iridescence_thickness;
        float thickness = mix(range.x, range.y, iridescence_thickness_texel().g);
        float n_v = saturate(dot(s.normal, s.to_eye));
        s.iridescence = thickness > 0.0 ? material.iridescence * iridescence_texel().r : 0.0;
        s.film_dielectric = film_reflectance(material.iridescence_ior, thickness, s.f0, n_v);
        s.film_metal = film_reflectance(material.iridescence_ior, thickness, color, n_v);
    }
    if (HAS_TRANSMISSION) read_transmission(s);
    return s;
}
