//! The lights of one view, expressed from its eye: a few suns, and the lamps that reach it.

pub(crate) mod cascades;
mod clusters;
mod crowds;
mod record;

use glam::{DVec3, Vec3};
use longshot_scene::frame::{DistantLight, Light, LightKind};
use smallvec::SmallVec;

use crate::camera::{Camera, spiral};
use crate::features::Lighting;
use crate::resident::Resident;
use crate::uniforms::{MAX_SUNS, Sun, Uniforms};
use clusters::Clusters;
pub(crate) use record::LightRecord;

/// The angular radius of a directional light, which has none of its own: that of the sun.
const DIRECTIONAL_RADIUS: f32 = 0.0047;

#[derive(Default)]
pub(crate) struct ViewLights {
    pub suns: SmallVec<[DistantLight; MAX_SUNS]>,
    /// The others that reach the view, as the scene and as the shader have them.
    pub sources: Vec<Light>,
    pub records: Vec<LightRecord>,
    pub clusters: Clusters,
    /// Whether the scene has lights besides the suns, in view or not.
    pub any_local: bool,
    /// What those have that a plain point or spot has not.
    pub shapes: Lighting,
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
        (self.any_local, self.shapes) = (false, Lighting::empty());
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
                self.shapes |= shapes_of(light);
                self.sources.push(light.clone());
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
            let record =
                |light| LightRecord::new(light, camera.view.position, uniforms.exposure, &scene.profiles);
            self.records.extend(self.sources.iter().map(record));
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

fn shapes_of(light: &Light) -> Lighting {
    let mut shapes = Lighting::empty();
    shapes.set(Lighting::SPHERES, light.radius > 0.0);
    shapes.set(Lighting::RECTANGLES, light.kind == LightKind::Rectangle);
    shapes.set(Lighting::PROFILES, light.profile.is_some());
    shapes
}
