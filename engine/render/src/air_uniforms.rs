//! An atmosphere as one view has it; mirrors `Air` in `shaders/include/frame.glsl`, which explains each field.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3};
use longshot_scene::air::{Air, Place};

use crate::camera::Camera;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AirUniforms {
    up: Vec3,
    height: f32,
    sunward: Vec3,
    radius: f32,
    gas: Vec3,
    per_metre: f32,
    haze: Vec3,
    sky_span: f32,
    ozone: Vec3,
    pub panorama_unit: f32,
    haze_color: Vec3,
    sun_disc: f32,
    ground_color: Vec3,
    pixel_angle: f32,
    to_sun: Vec3,
    sun_radius: f32,
    sun_lux: Vec3,
    overcast: f32,
    to_moon: Vec3,
    moon_radius: f32,
    moon_lux: Vec3,
    cloud_seed: f32,
    to_stars: [f32; 4],
    to_clouds: [f32; 4],
    cloud_base: f32,
    cloud_thickness: f32,
    cloud_size: f32,
    cloud_threshold: f32,
    clouds_from_relative: [f32; 16],
    clouds_size: Vec2,
    horizon: Vec2,
}

impl AirUniforms {
    /// All that does not depend on which way the eye looks.
    pub(crate) fn new(air: &Air, place: &Place, time: f64) -> Self {
        let (medium, [sun, moon], clouds) = (&air.tables.medium, air.lights, air.clouds.unwrap_or_default());
        let ([horizon, top], per_metre) = (medium.edges(place.height), air.scale_height.recip() as f32);
        let (sun_radius, cover) = (sun.angular_radius.max(1e-4), clouds.cover.clamp(1e-3, 1.0 - 1e-3));
        Self {
            up: place.up(),
            height: place.height,
            sunward: place.axes.x_axis,
            radius: medium.radius,
            gas: medium.gas,
            per_metre,
            haze: medium.haze,
            sky_span: top - horizon,
            ozone: medium.ozone,
            haze_color: medium.haze_color,
            sun_disc: f32::from(sun.disc) / (PI * sun_radius * sun_radius),
            ground_color: medium.ground_color,
            to_sun: sun.direction,
            sun_radius,
            sun_lux: sun.lux,
            overcast: cover * cover,
            to_moon: moon.direction,
            moon_radius: moon.angular_radius,
            moon_lux: moon.lux,
            cloud_seed: (clouds.seed as f32 * 0.618_034).fract() * 8.0,
            to_stars: air.to_stars.to_array(),
            to_clouds: air.to_clouds(time).to_array(),
            cloud_base: clouds.altitude * per_metre,
            cloud_thickness: clouds.thickness * per_metre,
            cloud_size: clouds.size * per_metre,
            // The noise is about normal, and this is near its quantile.
            cloud_threshold: 0.6 * ((1.0 - cover) / cover).ln(),
            horizon: Vec2::from_angle(horizon),
            ..Self::zeroed()
        }
    }

    /// With a picture of the clouds of `size` that shows what `camera` does.
    pub(crate) fn looking(self, camera: &Camera, size: UVec2) -> Self {
        Self {
            pixel_angle: if camera.is_perspective() { camera.focal_pixels().recip() as f32 } else { 1e-3 },
            clouds_from_relative: camera.clip_from_relative().as_mat4().to_cols_array(),
            clouds_size: size.as_vec2(),
            ..self
        }
    }
}
