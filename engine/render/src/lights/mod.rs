//! The lights of one view, expressed from its eye: a few suns, and the points and spots that reach it.

pub(crate) mod cascades;
mod clusters;
mod crowds;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use longshot_scene::frame::{DistantLight, Light, LightKind};
use smallvec::SmallVec;

use crate::camera::{Camera, spiral};
use crate::resident::Resident;
use crate::uniforms::{MAX_SUNS, Sun, Uniforms};
use clusters::Clusters;

pub(crate) const NO_SHADOW: u32 = u32::MAX;
/// The angular radius of a directional light, which has none of its own: that of the sun.
const DIRECTIONAL_RADIUS: f32 = 0.0047;

/// Mirrors `LocalLight` in `shaders/surface/direct.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LocalLight {
    position: Vec3,
    inverse_range_squared: f32,
    intensity: Vec3,
    cone_scale: f32,
    direction: Vec3,
    cone_offset: f32,
    pub shadow: u32,
    padding: [u32; 3],
}

#[derive(Default)]
pub(crate) struct ViewLights {
    pub suns: SmallVec<[DistantLight; MAX_SUNS]>,
    /// The others that reach the view, as the scene and as the shader have them.
    pub sources: Vec<Light>,
    pub records: Vec<LocalLight>,
    pub clusters: Clusters,
    /// Whether the scene has lights besides the suns, in view or not.
    pub any_local: bool,
}

impl ViewLights {
    /// `sample` is which of how many accumulated samples this is: each sees another point of a sun's disc.
    pub(crate) fn gather(
        &mut self,
        scene: &Resident,
        camera: &Camera,
        sample: Option<(u32, u32)>,
        uniforms: &mut Uniforms,
    ) {
        let _span = tracing::debug_span!("Gather lights").entered();
        let set_behind_ground = |sun: &DistantLight| scene.look.ground.is_some() && sun.direction.y < 0.0;
        self.suns.clear();
        self.suns.extend(scene.look.sun.map(|sun| match set_behind_ground(&sun) {
            true => DistantLight { lux: Vec3::ZERO, shadows: false, ..sun },
            false => sun,
        }));
        self.sources.clear();
        self.any_local = false;
        for light in scene.lights.values().filter(|light| light.intensity.max_element() > 0.0) {
            if light.kind == LightKind::Directional && self.suns.len() < MAX_SUNS {
                let (direction, lux, shadows) = (-light.direction, light.intensity, light.shadows);
                self.suns.push(DistantLight {
                    direction,
                    lux,
                    angular_radius: DIRECTIONAL_RADIUS,
                    disc: false,
                    shadows,
                });
            } else {
                self.any_local = true;
                self.sources.push(*light);
            }
        }

        uniforms.sun_count = self.suns.len() as u32;
        for (sun, record) in self.suns.iter_mut().zip(&mut uniforms.suns) {
            if let Some((index, count)) = sample {
                let offset = spiral(index, count, 7).as_vec2() * sun.angular_radius;
                let (across, along) = sun.direction.any_orthonormal_pair();
                sun.direction = (sun.direction + across * offset.x + along * offset.y).normalize();
                // What is left is the gap between samples.
                sun.angular_radius *= 2.0 / (count as f32).sqrt();
            }
            let illuminance = sun.lux * uniforms.exposure;
            *record = Sun {
                toward: sun.direction,
                angular_radius: sun.angular_radius,
                illuminance,
                cascade_count: 0,
            };
        }

        self.records.clear();
        if self.any_local {
            (uniforms.cluster_grid, uniforms.cluster_slicing) =
                self.clusters.fill(&mut self.sources, &camera.uncropped(), uniforms.depth_range);
            self.records.extend(self.sources.iter().map(|light| record(light, camera, uniforms.exposure)));
        }
    }
}

/// A sphere that holds all that a light reaches; `None` for a directional one.
fn reach(light: &Light) -> Option<(DVec3, f64)> {
    let range = f64::from(light.range);
    match light.kind {
        LightKind::Directional => None,
        LightKind::Spot { outer_angle, .. } if outer_angle < 60.0 => {
            // The sphere through the cone's tip and rim.
            let radius = range * 0.5 / f64::from(outer_angle).to_radians().cos();
            Some((light.position + light.direction.as_dvec3() * radius, radius))
        }
        _ => Some((light.position, range)),
    }
}

fn record(light: &Light, camera: &Camera, exposure: f32) -> LocalLight {
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let outer = outer_angle.to_radians().cos();
            let scale = (inner_angle.min(outer_angle).to_radians().cos() - outer).max(1e-5).recip();
            (scale, -outer * scale)
        }
        _ => (0.0, 1.0),
    };
    let distant = light.kind == LightKind::Directional;
    LocalLight {
        position: camera.relative(light.position),
        inverse_range_squared: if distant { 0.0 } else { light.range.powi(-2).clamp(1e-36, 1e36) },
        intensity: light.intensity * exposure,
        cone_scale,
        direction: light.direction,
        cone_offset,
        shadow: NO_SHADOW,
        padding: [0; 3],
    }
}
