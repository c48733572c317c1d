//! The lights of one view, expressed from its eye: a few suns, and the lamps that reach it.

pub(crate) mod cascades;
mod clusters;
mod crowds;
mod record;

use glam::{DVec3, Vec3};
use longshot_scene::frame::{DistantLight, Light, LightKind};
use smallvec::SmallVec;

use crate::camera::Camera;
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
    pub(crate) fn gather(&mut self, scene: &Resident, camera: &Camera, uniforms: &mut Uniforms) {
        let _span = tracing::debug_span!("Gather lights").entered();
        self.suns.clear();
        self.suns.extend(heavenly(scene, camera.view.position));
        self.sources.clear();
        (self.any_local, self.shapes) = (false, Lighting::empty());
        for light in scene.lights.values().filter(|light| light.intensity.max_element() > 0.0) {
            if light.kind == LightKind::Directional && self.suns.len() < MAX_SUNS {
                self.suns.push(as_distant(light));
            } else {
                self.any_local = true;
                self.shapes |= shapes_of(light);
                self.sources.push(light.clone());
            }
        }

        uniforms.sun_count = self.suns.len() as u32;
        for (sun, record) in self.suns.iter().zip(&mut uniforms.suns) {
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

/// The environment's sun, and an atmosphere's moon. Each is dark once it has set behind the ground.
pub(crate) fn heavenly(scene: &Resident, eye: DVec3) -> impl Iterator<Item = DistantLight> {
    let look = &scene.look;
    let in_air = look.air.iter().flat_map(move |air| air.lights_round(&air.place(eye)));
    in_air.chain(look.sun.filter(|_| look.air.is_none())).map(|sun| {
        match look.ground.is_some() && sun.direction.y < 0.0 {
            true => DistantLight { lux: Vec3::ZERO, shadows: false, ..sun },
            false => sun,
        }
    })
}

fn as_distant(light: &Light) -> DistantLight {
    let (direction, lux, shadows) = (-light.direction, light.intensity, light.shadows);
    DistantLight { direction, lux, angular_radius: DIRECTIONAL_RADIUS, disc: false, shadows }
}

pub(crate) fn directional(scene: &Resident) -> impl Iterator<Item = DistantLight> {
    scene.lights.values().filter(|light| light.kind == LightKind::Directional).map(as_distant)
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
