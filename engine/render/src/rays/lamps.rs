//! The tree by which `shaders/trace/lights.glsl` chooses one of all the lamps and glowing triangles.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec4};
use half::f16;
use longshot_gpu::{Frame, Result};
use longshot_scene::Bounds;
use longshot_scene::frame::{Light, LightKind};
use longshot_scene::sky::luminance;

use super::bodies::Bodies;
use super::instances::{self, Instances};
use super::models::Models;
use super::placement;
use super::split::split;
use super::top::Record;
use crate::layout::{Texel, texel};
use crate::resident::{Resident, Table};

const LAMP_BIT: u32 = 1 << 31;
const EMITTER_BIT: u32 = 1 << 30;
/// Past this many glowing triangles, a leaf is a run of them.
const MOST_LEAVES: usize = 1 << 16;
/// The tree's origin is the corner of a grid of this many metres that is nearest to the eye.
const GRID: f64 = 256.0;

/// Whether a light is in the tree. Their records are bound in the order of the scene's.
pub(crate) fn is_lamp(light: &Light) -> bool {
    light.kind != LightKind::Directional && light.intensity.max_element() > 0.0
}

/// Bounds what some lights send.
#[derive(Clone, Copy)]
struct Cluster {
    bounds: Bounds,
    /// The sum of their greatest candela.
    power: f32,
    range: f32,
    /// They send no more of it in a direction than this, times the direction with a 1 after it.
    facing: Vec4,
    /// A leaf with its bit, or the number of a pair of nodes.
    below: u32,
}

impl Cluster {
    fn of_lamp(light: &Light, index: u32) -> Self {
        let (mut half_size, mut facing) = (Vec3::splat(light.radius), Vec4::W);
        match light.kind {
            LightKind::Rectangle => {
                (half_size, facing) = (light.axes[0].abs() + light.axes[1].abs(), light.direction.extend(0.0))
            }
            LightKind::Spot { outer_angle, .. } => {
                let rim = outer_angle.max(5.0).to_radians().cos();
                facing = light.direction.extend(-rim) / (1.0 - rim);
            }
            _ => {}
        }
        let bounds = Bounds::around(light.position, half_size.as_dvec3());
        Self {
            bounds,
            power: luminance(light.intensity),
            range: light.range,
            facing,
            below: LAMP_BIT | index,
        }
    }

    fn of_triangle(corners: [DVec3; 3], nits: f32, is_two_sided: bool) -> Self {
        let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]) * 0.5;
        let facing = if is_two_sided { Vec4::W } else { area.normalize_or_zero().as_vec3().extend(0.0) };
        Self {
            bounds: Bounds::of_points(corners),
            power: nits * area.length() as f32,
            range: f32::MAX,
            facing,
            below: 0,
        }
    }

    fn with(self, other: Self) -> Self {
        let power = (self.power + other.power).min(f32::MAX);
        let axis =
            self.facing.truncate().lerp(other.facing.truncate(), other.power / power.max(f32::MIN_POSITIVE));
        let slack = |facing: Vec4| facing.w + facing.truncate().distance(axis);
        let facing = axis.extend(slack(self.facing).max(slack(other.facing)));
        // Past that, it rules nothing out.
        let facing = if facing.w - axis.length() >= 1.0 { Vec4::W } else { facing };
        Self {
            bounds: self.bounds.union(other.bounds),
            power,
            range: self.range.max(other.range),
            facing,
            below: self.below,
        }
    }

    /// `pairs` and `emitters` are where those start in the table.
    fn texels(&self, origin: DVec3, pairs: u32, emitters: u32) -> [Texel; 2] {
        let rounded_up = |value: f32| (value.min(1e38).to_bits() >> 16) + 1;
        let centre = (self.bounds.centre() - origin).as_vec3();
        let radius = self.bounds.radius() as f32 + centre.abs().max_element() * 2e-7;
        let slack = Vec4::W * self.facing.abs().element_sum() * 1e-3;
        let [first, second]: [u32; 2] = bytemuck::cast((self.facing + slack).to_array().map(f16::from_f32));
        let below = match self.below {
            lamp @ LAMP_BIT.. => lamp,
            emitter @ EMITTER_BIT.. => EMITTER_BIT + emitters + 5 * (emitter - EMITTER_BIT),
            pair => pairs + 4 * pair,
        };
        [
            texel(centre, rounded_up(radius) | rounded_up(self.range) << 16),
            [self.power.to_bits(), first, second, below],
        ]
    }
}

#[derive(Default)]
pub(super) struct Lamps {
    pub is_stale: bool,
    /// The root's children are the first pair.
    pairs: Vec<[Cluster; 2]>,
    emitters: Vec<Record>,
    /// What is in the table, and its origin.
    written: Option<(Range<u32>, DVec3)>,
}

impl Lamps {
    /// The address of the first pair, and the tree's origin.
    pub(super) fn root(&self) -> Option<(u32, DVec3)> {
        self.written.as_ref().map(|(room, origin)| (room.start, *origin))
    }

    pub(super) fn has_emitters(&self) -> bool {
        !self.emitters.is_empty()
    }

    /// The tree follows from the scene alone, so that a picture does too.
    pub(super) fn rebuild(
        &mut self,
        instances: &Instances,
        models: &Models,
        bodies: &Bodies,
        scene: &Resident,
    ) {
        let _span = tracing::info_span!("Build tree of lamps").entered();
        let lamps = scene.lights.values().filter(|light| is_lamp(light));
        let mut leaves: Vec<_> =
            lamps.zip(0..).map(|(light, index)| Cluster::of_lamp(light, index)).collect();
        let placed =
            |&slot| Some((slot, models.get(instances.model_of(slot)?), instances::transform(scene, slot)?));
        let mut glowing: Vec<_> = instances.glowing.iter().filter_map(placed).collect();
        glowing.sort_by_key(|&(slot, ..)| scene.slots.id_in(slot));
        let parts = glowing.iter().flat_map(|(_, model, _)| &bodies.get(model.body).glowing);
        let run = parts.map(|part| part.corners.len()).sum::<usize>().div_ceil(MOST_LEAVES).max(1);

        self.emitters.clear();
        for (slot, model, transform) in glowing {
            let (body, is_mirrored) = (bodies.get(model.body), transform.matrix3.determinant() < 0.0);
            let materials: Vec<_> = model.primitives(&scene.assets).map(|(_, own)| &own.material).collect();
            for part in &body.glowing {
                let (nits, is_two_sided) =
                    (luminance(materials[part.part].emissive), materials[part.part].double_sided);
                let cluster = |&[a, b, c]: &[Vec3; 3]| {
                    let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
                    Cluster::of_triangle(
                        corners.map(|own| transform.transform_point3(own.into())),
                        nits,
                        is_two_sided,
                    )
                };
                for (nth, triangles) in part.corners.chunks(run).enumerate() {
                    let below = EMITTER_BIT | self.emitters.len() as u32;
                    leaves.extend(
                        triangles
                            .iter()
                            .map(cluster)
                            .reduce(Cluster::with)
                            .map(|own| Cluster { below, ..own }),
                    );
                    let pose = scene.poses.of(slot).map_or(0, |(address, _)| address);
                    let first = body.root() + part.offset + 3 * (nth * run) as u32;
                    self.emitters.push(placement::record(
                        &transform,
                        [first, model.parts(), triangles.len() as u32, pose],
                    ));
                }
            }
        }

        self.pairs.clear();
        match leaves[..] {
            [] => {}
            [only] => self.pairs.push([only, Cluster { power: 0.0, ..only }]),
            _ => _ = self.join(&mut leaves),
        }
    }

    fn join(&mut self, leaves: &mut [Cluster]) -> Cluster {
        if let [only] = leaves {
            return *only;
        }
        let number = self.pairs.len();
        self.pairs.push([leaves[0]; 2]);
        let (low, high) = split(leaves, |own| (own.bounds, own.power.into()));
        let pair = [self.join(low), self.join(high)];
        self.pairs[number] = pair;
        Cluster { below: number as u32, ..pair[0].with(pair[1]) }
    }

    /// Writes the tree if it was rebuilt or the eye has gone far.
    pub(super) fn upload(&mut self, frame: &mut Frame, table: &mut Table<Texel>, eye: DVec3) -> Result<()> {
        let origin = (eye / GRID).round() * GRID;
        if !std::mem::take(&mut self.is_stale) && self.root().is_none_or(|(_, own)| own == origin) {
            return Ok(());
        }
        self.written.take().into_iter().for_each(|(room, _)| table.release(room));
        if self.pairs.is_empty() {
            return Ok(());
        }
        let room = table.take(frame, 4 * self.pairs.len() + 5 * self.emitters.len())?;
        let (start, emitters) = (room.start, room.start + 4 * self.pairs.len() as u32);
        self.written = Some((room, origin));
        let nodes = self.pairs.iter().flatten().flat_map(|own| own.texels(origin, start, emitters));
        table.stream(frame, start, nodes.chain(self.emitters.iter().flatten().copied())).map(drop)
    }
}
