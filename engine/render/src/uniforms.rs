//! What is the same for every pixel of a view; mirrors `shaders/include/frame.glsl`, which explains each field.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat, UVec3, Vec2, Vec3};
use longshot_scene::frame::Look;
use longshot_scene::sky::luminance;

use crate::air_uniforms::AirUniforms;
use crate::camera::Camera;

pub(crate) const MAX_SUNS: usize = 4;
pub(crate) const MAX_CASCADES: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShadowMap {
    pub rows: [[f32; 4]; 3],
    pub corner: Vec2,
    pub side: f32,
    pub texel: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sun {
    pub toward: Vec3,
    pub angular_radius: f32,
    pub illuminance: Vec3,
    pub cascade_count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Uniforms {
    clip_from_relative: [f32; 16],
    relative_from_clip: [f32; 16],
    forward: Vec3,
    perspective: f32,
    pixel_size: Vec2,
    pub exposure: f32,
    sample_index: u32,

    irradiance: [[f32; 4]; 9],
    pub sky_scale: Vec3,
    pub sky_last_level: f32,
    pub backdrop_scale: Vec3,
    stars: f32,
    sky_turn: Vec2,
    cloud_cover: f32,
    ground_height: f32,
    ground_color: Vec3,
    ambient_occlusion: f32,
    pub ground_radiance: Vec3,
    pixel_angle: f32,

    fog_radiance: Vec3,
    fog_opacity: f32,
    fog_sun: Vec3,
    fog_over_backdrop: f32,
    fog_density: f32,
    fog_start: f32,
    fog_falloff: f32,
    fog_eye_height: f32,

    pub cluster_slicing: Vec2,
    pub depth_range: Vec2,
    pub cluster_grid: UVec3,
    pub sun_count: u32,
    pub tile_origin: Vec2,
    whole_size: Vec2,

    pub suns: [Sun; MAX_SUNS],
    pub cascade_ends: [f32; MAX_CASCADES],
    pub cascades: [[ShadowMap; MAX_CASCADES]; MAX_SUNS],

    pub probe_stride: f32,
    pub time: f32,
    padding: [f32; 2],

    pub air: AirUniforms,
}

impl Uniforms {
    /// All that follows from the camera and the look alone. The passes fill in the rest.
    pub(crate) fn new(camera: &Camera, look: &Look, sample_index: u32) -> Self {
        let exposure = look.exposure.white().recip();
        let eye_height = camera.view.position.y;
        let Daylight { irradiance, scale, rotation, sun } = Daylight::at(camera.view.position, look);
        let (sky_scale, sun) = (scale * exposure, sun * exposure);
        let mut irradiance = irradiance.map(|factor| factor * sky_scale);
        let mean = luminance(irradiance[0]);
        let facing = |up: f32| irradiance[0] + irradiance[1] * up - irradiance[6] - irradiance[8];
        let (above, below) = (facing(1.0).max(Vec3::ZERO), facing(-1.0));
        let sun_height = look.sun.map_or(0.0, |sun| sun.direction.y.max(0.0));
        // What a level white surface would look like.
        let level_white = above + sun * sun_height / PI;

        let ground = look.ground.unwrap_or_default();
        let ground_radiance = ground.color * level_white;
        if look.ground.is_some() {
            // The ground takes the place of the sky's lower half, of which a surface sees (1 − n.y) / 2.
            let change = (ground_radiance - below) * 0.5;
            irradiance[0] += change;
            irradiance[1] -= change;
        }

        let fog = &look.fog;
        Self {
            exposure,
            sample_index,
            irradiance: irradiance.map(|factor| factor.extend(mean).into()),
            sky_scale,
            backdrop_scale: look.backdrop_scale * exposure,
            stars: look.stars * exposure,
            sky_turn: Vec2::from_angle(rotation),
            cloud_cover: look.clouds,
            ground_height: (ground.height - eye_height) as f32,
            ground_color: ground.color,
            ambient_occlusion: look.rendering.ambient_occlusion,
            ground_radiance,
            fog_radiance: fog.color * (above + sun * sun_height / (4.0 * PI)),
            fog_opacity: if fog.enabled { fog.opacity } else { 0.0 },
            fog_sun: fog.color * sun * fog.sun_scattering,
            fog_over_backdrop: fog.hides_backdrop.into(),
            fog_density: fog.density,
            fog_start: fog.start,
            fog_falloff: fog.falloff.max(1e-3),
            fog_eye_height: (eye_height - fog.height) as f32,
            cluster_grid: UVec3::ONE,
            ..Self::of_camera(camera)
        }
    }

    /// For the air's kernels that look all round.
    pub(crate) fn round_eye(air: AirUniforms) -> Self {
        Self { perspective: 1.0, pixel_angle: 0.02, air, ..Self::zeroed() }
    }

    pub(crate) fn of_camera(camera: &Camera) -> Self {
        let clip_from_relative = camera.clip_from_relative();
        Self {
            clip_from_relative: clip_from_relative.as_mat4().to_cols_array(),
            relative_from_clip: clip_from_relative.inverse().as_mat4().to_cols_array(),
            forward: camera.view.forward().as_vec3(),
            perspective: camera.is_perspective().into(),
            pixel_size: camera.size.as_vec2().recip(),
            pixel_angle: camera.focal_pixels().recip() as f32,
            tile_origin: camera.origin.as_vec2(),
            whole_size: camera.whole.as_vec2(),
            ..Self::zeroed()
        }
    }

    /// These uniforms of a tile of `camera`, as the whole picture would have them.
    pub(crate) fn uncropped(&self, camera: &Camera) -> Self {
        let clip_from_relative = camera.uncropped().clip_from_relative();
        Self {
            clip_from_relative: clip_from_relative.as_mat4().to_cols_array(),
            relative_from_clip: clip_from_relative.inverse().as_mat4().to_cols_array(),
            pixel_size: self.whole_size.recip(),
            ..*self
        }
    }
}

/// The light of the sky and the sun at one place.
struct Daylight {
    /// In world axes, and to be multiplied by `scale`.
    irradiance: [Vec3; 9],
    scale: Vec3,
    /// Of the sky's pictures.
    rotation: f32,
    sun: Vec3,
}

impl Daylight {
    fn at(position: DVec3, look: &Look) -> Self {
        let Some(air) = &look.air else {
            let (rotation, sun) = (look.sky_rotation, look.sun.map_or(Vec3::ZERO, |sun| sun.lux));
            return Self {
                irradiance: turned(&look.sky.irradiance, rotation),
                scale: look.sky_scale,
                rotation,
                sun,
            };
        };
        let place = air.place(position);
        let sun = air.lux_at(&place, &air.lights[0]);
        Self { irradiance: air.irradiance(&place), scale: Vec3::ONE, rotation: 0.0, sun }
    }
}

/// Turns the factors of 1, y, z, x, xy, yz, 3z²−1, xz and x²−y² about +Y.
fn turned(factors: &[Vec3; 9], angle: f32) -> [Vec3; 9] {
    let [one, y, z, x, xy, yz, zz, xz, xx] = *factors;
    let Vec3 { x: cos, z: sin, .. } = Quat::from_rotation_y(-angle) * Vec3::X;
    let (cos2, sin2) = (cos * cos - sin * sin, 2.0 * sin * cos);
    // The last three terms are a part that is even about Y, and one that turns twice as fast as the angle.
    let (even, difference) = ((zz + xx) * -0.5, (xx - zz * 3.0) * 0.5);
    let (difference, xz) = (difference * cos2 + xz * 0.5 * sin2, xz * cos2 - difference * 2.0 * sin2);
    let (zz, xx) = ((-even - difference) * 0.5, (difference - even * 3.0) * 0.5);
    [one, y, z * cos - x * sin, x * cos + z * sin, xy * cos + yz * sin, yz * cos - xy * sin, zz, xz, xx]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(factors: &[Vec3; 9], Vec3 { x, y, z }: Vec3) -> Vec3 {
        let basis = [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y];
        factors.iter().zip(basis).map(|(factor, term)| factor * term).sum()
    }

    #[test]
    fn turned_harmonics_follow_the_sky() {
        let factors = std::array::from_fn(|i| Vec3::splat((i as f32 * 1.7).sin()));
        let direction = Vec3::new(0.3, -0.5, 0.8).normalize();
        let found = evaluate(&turned(&factors, 0.9), Quat::from_rotation_y(0.9) * direction);
        assert!(found.abs_diff_eq(evaluate(&factors, direction), 1e-5), "{found}");
    }
}
