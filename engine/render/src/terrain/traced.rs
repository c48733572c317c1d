//! A terrain for rays: the patches that suit the eye, all round it, as triangles.

use glam::{DAffine3, DVec3, UVec2, Vec3};
use longshot_scene::asset::{self, Geometry, GeometryData, Handle, HandleKey, Wrap};
use longshot_scene::frame::{Extracted, InstanceId};
use longshot_scene::terrain::{Heightfield, PATCH};
use rustc_hash::FxHashMap;

use super::draw::Uniforms;
use super::patches::{Chooser, PatchRecord};
use super::upload::Uploaded;
use crate::rays::{Piece, RayTexture, Traced};
use crate::visibility::CullView;

/// Its case in `shaders/plugins.glsl`.
const KIND: u32 = 1;
/// A patch that no view has wanted for this many calls is forgotten.
const PATIENCE: u32 = 16;

/// The triangles of patches, so that each keeps its handle until its heights change.
#[derive(Default)]
pub(super) struct Patches {
    /// Each with the heightfield that it was last held against, and its calls since it was wanted.
    made: FxHashMap<PatchRecord, (Handle<Geometry>, HandleKey, u32)>,
    chooser: Chooser,
}

impl Patches {
    pub(super) fn traced(
        &mut self,
        slot: InstanceId,
        placed @ Extracted { data: field, transform, .. }: &Extracted<Heightfield>,
        own: &Uploaded,
        view: &CullView,
    ) -> Traced {
        let mut patches = Vec::new();
        self.chooser.choose(field, transform, view, &mut patches);
        patches.sort_unstable();
        self.made.retain(|_, (.., age)| {
            *age += 1;
            *age < PATIENCE
        });
        let (terrain, spacing) = (field.terrain(), field.spacing());
        let mut piece = |patch: PatchRecord| {
            let first = patch.first_sample();
            let corner = first.as_dvec2() * spacing - terrain.size / 2.0;
            let local = DAffine3::from_translation(DVec3::new(corner.x, 0.0, corner.y))
                * DAffine3::from_scale(DVec3::new(spacing.x, spacing.x, spacing.y));
            Some(Piece {
                geometry: self.geometry(field, patch)?,
                transform: *transform * local,
                own: first.x | first.y << 16,
            })
        };

        let clamped = asset::Sampler { wrap: [Wrap::Clamp; 2], without_mips: true, ..Default::default() };
        let samples = |image: &longshot_gpu::Image| RayTexture {
            image: image.clone(),
            version: Some(field.key()),
            sampler: clamped,
        };
        let layers = own.textures.iter().map(|layer| {
            layer.as_ref().map(|layer| RayTexture {
                image: layer.image(),
                version: None,
                sampler: Default::default(),
            })
        });
        Traced {
            slot,
            kind: KIND,
            numbers: bytemuck::pod_collect_to_vec(&[Uniforms::new(slot, placed, None, 1.0)]),
            textures: layers.chain([own.paint.as_ref().map(samples), Some(samples(&own.heights))]).collect(),
            pieces: patches.into_iter().filter_map(&mut piece).collect(),
        }
    }

    /// From the patch's first sample, in steps of a sample. Heights are in steps along X.
    fn geometry(&mut self, field: &Handle<Heightfield>, patch: PatchRecord) -> Option<Handle<Geometry>> {
        let old = self.made.remove(&patch);
        let geometry = match old {
            Some((geometry, key, _)) if key == field.key() => geometry,
            _ => {
                let (last, scale) =
                    (field.heights().size() - 1, (field.terrain().height / field.spacing().x) as f32);
                let position = |sample: UVec2| {
                    let [x, z] = (sample.as_vec2() - patch.first_sample().as_vec2()).into();
                    Vec3::new(x, field.heights().get(sample) * scale, z)
                };
                let positions: Vec<_> =
                    (0..(PATCH + 1).pow(2)).map(|vertex| position(patch.sample(vertex, last))).collect();
                match old.filter(|(geometry, ..)| geometry.positions == positions) {
                    Some((geometry, ..)) => geometry,
                    None => {
                        let (normals, indices) = (vec![Vec3::Y; positions.len()], PatchRecord::indices());
                        Handle::new(
                            Geometry::new(GeometryData { positions, normals, indices, ..Default::default() })
                                .ok()?,
                        )
                    }
                }
            }
        };
        self.made.insert(patch, (geometry.clone(), field.key(), 0));
        Some(geometry)
    }
}
