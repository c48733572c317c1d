//! Roads: a ribbon along a path, and the cuttings and banks that bring the ground to it.

use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles, Vec4};
use longshot_ecs::Component;
use rustc_hash::FxHashMap;

use super::{Heightfield, Sculpt};
use crate::asset::{GeometryError, Material, Mesh};
use crate::components::Path;
use crate::sweep::{Corner, Faces, Line};

/// A road along the entity's Path, which runs down the middle of its surface.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Road {
    /// Of its level surface.
    #[reflect(unit = "m", min = 0.01, max = 1e4)]
    pub width: f64,
}

impl Default for Road {
    fn default() -> Self {
        Self { width: 6.0 }
    }
}

impl Road {
    /// How far the ground is kept under it, so that it does not show through when drawn coarsely.
    pub fn depth(&self) -> f64 {
        self.width * 0.02
    }

    /// How far its banks reach out from its edges.
    pub fn bank(&self) -> f64 {
        self.width * 1.5
    }

    pub(super) fn mesh(&self, path: &Path) -> Result<Mesh, GeometryError> {
        let mut faces = Faces::default();
        let (half, sunk) = (self.width / 2.0, 2.0 * self.depth());
        // From left to right: how far out, and how far down.
        let profile = [(-half - 2.0 * sunk, sunk), (-half, 0.0), (half, 0.0), (half + 2.0 * sunk, sunk)];
        let at =
            |corner: &Corner, (out, down): (f64, f64)| corner.point + corner.mitre * out - DVec3::Y * down;
        for [from, to] in Line::of(path).iter().flat_map(|line| line.corners.array_windows()) {
            for &[left, right] in profile.array_windows() {
                let normal = (at(from, right) - at(from, left)).cross(to.point - from.point);
                faces.add([at(from, left), at(from, right), at(to, right), at(to, left)], [normal; 4]);
            }
        }
        let tar =
            Material { base_color: Vec4::new(0.06, 0.06, 0.065, 1.0), roughness: 0.9, ..Material::clay() };
        Ok(Mesh {
            name: "Road".into(),
            primitives: Vec::from_iter(faces.finish("Road", tar)?),
            ..Mesh::default()
        })
    }
}

impl Heightfield {
    /// This ground, level across a road whose middle runs through `line`, and with `layer` painted under that.
    #[must_use]
    pub fn graded(&self, line: &[DVec3], road: &Road, layer: usize) -> Self {
        // Every triangle that reaches under the road has all its corners level with it.
        let level = road.width / 2.0 + self.spacing().length();
        let (reach, edge) = (level + road.bank(), self.heights().size() - 1);
        let mut nearest = FxHashMap::<UVec2, (f64, f64)>::default();
        for &[from, to] in line.array_windows() {
            let first = self.to_samples(from.xz().min(to.xz()) - reach).ceil().as_uvec2();
            let last = self.to_samples(from.xz().max(to.xz()) + reach).as_uvec2().min(edge);
            let way = (to - from).xz();
            for sample in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2 { x, y })) {
                let at: DVec2 = self.vertex(sample).xz();
                let on = from
                    .lerp(to, ((at - from.xz()).dot(way) / way.length_squared().max(1e-30)).clamp(0.0, 1.0));
                let distance = on.xz().distance(at);
                if distance < nearest.get(&sample).map_or(reach, |known| known.0) {
                    nearest.insert(sample, (distance, on.y - road.depth()));
                }
            }
        }
        let mut sculpt = Sculpt::clone(&self.sculpt);
        for (sample, (distance, height)) in nearest {
            let inside = ((reach - distance) / road.bank()).min(1.0);
            let metres = (height - self.vertex(sample).y) * inside * inside * (3.0 - 2.0 * inside);
            let offset = sculpt.offsets.get(sample) + (metres / self.terrain.height) as f32;
            if offset.is_finite() {
                sculpt.offsets.set(sample, offset);
            }
            if distance <= level {
                sculpt.paint.set(sample, std::array::from_fn(|own| if own == layer { u8::MAX } else { 0 }));
            }
        }
        let mut field = self.clone();
        field.set_sculpt(Arc::new(sculpt));
        field
    }
}
