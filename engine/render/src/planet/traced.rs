//! A planet for rays: the tiles that suit the eye, all round it, as triangles.

use glam::{DAffine3, Vec3};
use longshot_globe::{Chosen, Eye, TileMesh};
use longshot_scene::asset::{Geometry, GeometryData, Handle};
use longshot_scene::frame::{Extracted, InstanceId};
use longshot_scene::planet::Body;
use rustc_hash::FxHashMap;

use super::maps::Maps;
use super::numbers::Described;
use super::tiles::Meshes;
use crate::layout::Texel;
use crate::rays::{Piece, RayTexture, Traced};
use crate::visibility::CullView;

/// Its case in `shaders/plugins.glsl`.
const KIND: u32 = 2;
/// A piece that no view has wanted for this many calls is forgotten.
const PATIENCE: u32 = 16;
/// A view with fewer rows is only for indirect light. It takes tiles of this reach, and every other row of each.
const LEAST_SEEN_ROWS: u32 = 400;
const ROUGH_REACH: f64 = 1.0;
/// Tiles slide in this many steps, so that the trees of those far away outlast a move of the eye.
const STEPS: f64 = 16.0;

/// How far a tile has slid toward its parent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slid {
    Not,
    Wholly,
    /// For an eye's foot and height in steps, and the bits of the slide's end.
    Partly([i64; 4], u64),
}

/// The triangles of tiles, so that each keeps its handle.
#[derive(Default)]
pub(super) struct Pieces {
    /// By the tile's serial number, each with its calls since it was wanted.
    made: FxHashMap<(u64, Slid), (Handle<Geometry>, u32)>,
    chosen: Vec<Chosen>,
}

impl Pieces {
    pub(super) fn traced(
        &mut self,
        (slot, Extracted { data: body, transform, .. }): (InstanceId, &Extracted<Body>),
        (meshes, maps): (&mut Meshes, &Maps),
        mut eye: Eye,
        view: &CullView,
    ) -> Traced {
        let is_rough = view.size[1] < LEAST_SEEN_ROWS;
        eye.reach = if is_rough { ROUGH_REACH } else { eye.reach };
        self.chosen.clear();
        body.globe.choose(&eye, &mut self.chosen);
        meshes.make(body, &self.chosen);
        self.made.retain(|_, (_, age)| {
            *age += 1;
            *age < PATIENCE
        });

        let mut numbers: Vec<Texel> = bytemuck::pod_collect_to_vec(&[Described::of(body)]);
        let placement = body.placement(transform);
        let piece = |chosen: &Chosen| {
            let made = meshes.get(chosen.tile)?;
            let (slid, eye) =
                if is_rough || chosen.is_hidden { (Slid::Wholly, eye) } else { slid(chosen, eye) };
            let known = self.made.remove(&(made.serial, slid)).map(|(geometry, _)| geometry);
            let geometry = known.or_else(|| geometry(&made.mesh, slid, &eye, chosen.slide))?;
            self.made.insert((made.serial, slid), (geometry.clone(), 0));

            let (own, mut origin) = (numbers.len() as u32, made.origin);
            origin.vertices = u32::from(chosen.stamp != 0 && !is_rough);
            numbers.extend(bytemuck::cast::<_, [Texel; 3]>(origin));
            if origin.vertices != 0 {
                let texel = |index: u32| {
                    let [vertex, _] = made.mesh.vertices[index as usize];
                    [bytemuck::cast(vertex.normal), bytemuck::cast(vertex.site), 0, 0]
                };
                numbers.extend(TileMesh::sources().map(texel));
            }
            Some(Piece { geometry, transform: placement * DAffine3::from_translation(made.mesh.origin), own })
        };
        let pieces = self.chosen.iter().filter_map(piece).collect();
        let texture = |image| RayTexture { image, version: None, sampler: Maps::sampler() };
        Traced {
            slot,
            kind: KIND,
            numbers,
            textures: maps.images().map(|image| image.map(texture)).into(),
            pieces,
        }
    }
}

/// With the eye moved to the nearest step.
fn slid(
    &Chosen { slide: [start, end], distances: [nearest, farthest], .. }: &Chosen,
    mut eye: Eye,
) -> (Slid, Eye) {
    if farthest <= start || nearest >= end {
        return (if farthest <= start { Slid::Not } else { Slid::Wholly }, eye);
    }
    let step = (end - start) / STEPS;
    let steps = [eye.foot.x, eye.foot.y, eye.foot.z, eye.height].map(|metres| (metres / step).round());
    (eye.foot, eye.height) = (glam::DVec3::from_slice(&steps) * step, steps[3] * step);
    (Slid::Partly(steps.map(|steps| steps as i64), end.to_bits()), eye)
}

fn geometry(mesh: &TileMesh, slid: Slid, eye: &Eye, slide: [f64; 2]) -> Option<Handle<Geometry>> {
    let (positions, indices) = match slid {
        Slid::Not => mesh.triangles(&[0.0; TileMesh::VERTICES as usize], 1),
        Slid::Partly(..) => mesh.triangles(&mesh.slid(eye, slide), 1),
        Slid::Wholly => mesh.triangles(&[1.0; TileMesh::VERTICES as usize], 2),
    };
    let normals = vec![Vec3::Y; positions.len()];
    Some(Handle::new(Geometry::new(GeometryData { positions, normals, indices, ..Default::default() }).ok()?))
}
