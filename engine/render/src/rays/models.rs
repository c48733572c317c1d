//! Meshes as rays meet them: a body, and for each of its parts where the resident tables have the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use longshot_gpu::{Frame, Result};
use longshot_scene::asset::{Handle, HandleKey, Mesh, Primitive};
use longshot_scene::frame::InstanceId;
use smallvec::SmallVec;

use super::bodies::Bodies;
use super::body::Source;
use super::pool::Pool;
use super::textures::RayTexture;
use crate::batch::{Batch, Layer, Part};
use crate::features::Surface;
use crate::layout::Texel;
use crate::resident::{Assets, Resident, Table};

/// Its meshes; and if it is posed, by which slot and whether with joints.
type Key = (SmallVec<[HandleKey; 1]>, Option<(InstanceId, bool)>);

pub(super) struct Model {
    meshes: SmallVec<[Handle<Mesh>; 1]>,
    pub body: u32,
    /// Two texels for each part, then one for each of their textures.
    room: Range<u32>,
    part_count: u32,
}

impl Model {
    /// The address of its parts.
    pub(super) fn parts(&self) -> u32 {
        self.room.start
    }

    pub(super) fn primitives<'a>(
        &'a self,
        assets: &'a Assets,
    ) -> impl Iterator<Item = (&'a Part, &'a Primitive)> {
        triangle_parts(&self.meshes, assets)
    }
}

fn triangle_parts<'a>(
    meshes: &'a [Handle<Mesh>],
    assets: &'a Assets,
) -> impl Iterator<Item = (&'a Part, &'a Primitive)> {
    let all = meshes.iter().flat_map(|mesh| {
        let parts = assets.parts(mesh.key()).unwrap_or_default();
        parts.iter().map(|part| (part, &mesh.primitives[part.rank as usize]))
    });
    all.filter(|(_, primitive)| primitive.geometry.triangle_count() > 0)
}

pub(super) fn glows(primitive: &Primitive) -> bool {
    !primitive.material.unlit && primitive.material.emissive.max_element() > 0.0
}

#[derive(Default)]
pub(super) struct Models {
    pool: Pool<Key, Model>,
    textured: BTreeSet<u32>,
    /// Whether `textured` has changed.
    pub are_textures_stale: bool,
    /// All that any part has had.
    pub features: Surface,
    pub slots: u32,
}

impl Models {
    pub(super) fn get(&self, number: u32) -> &Model {
        &self.pool[number]
    }

    /// The model of `meshes`, which the instance in `slot` may pose.
    pub(super) fn acquire(
        &mut self,
        (frame, table, bodies): (&mut Frame, &mut Table<Texel>, &mut Bodies),
        scene: &Resident,
        slot: InstanceId,
        meshes: SmallVec<[&Handle<Mesh>; 1]>,
    ) -> Result<u32> {
        let (pose, deformation) = (scene.poses.of(slot), scene.visibility.deformation(slot));
        let key = (meshes.iter().map(|mesh| mesh.key()).collect(), pose.map(|(_, jointed)| (slot, jointed)));
        let number = match self.pool.acquire(&key) {
            Some(number) => number,
            None => {
                let meshes: SmallVec<_> = meshes.into_iter().cloned().collect();
                let (parts, assets) = (|| triangle_parts(&meshes, &scene.assets), &scene.assets);
                let batch = |part: &Part| part.of_instance(slot, false, pose).0;
                let source = |(part, primitive): (&Part, &Primitive)| {
                    let Batch { layer, features, .. } = batch(part);
                    let is_seen_through = layer != Layer::Opaque || features.contains(Surface::MASKED);
                    Source { geometry: primitive.geometry.clone(), is_seen_through, glows: glows(primitive) }
                };
                let body = bodies.acquire(
                    parts().map(source).collect(),
                    deformation.map(|own| (slot, own.clone())),
                    true,
                )?;
                let (part_count, textures) = (
                    parts().count() as u32,
                    parts().map(|(part, _)| part.textures.count_ones()).sum::<u32>(),
                );
                let room = table.take(frame, (2 * part_count + textures) as usize)?;
                let mut description = room.start + 2 * part_count;
                table.write(
                    room.start,
                    parts().flat_map(|(part, _)| {
                        let (geometry, features) = (assets.geometry(part.geometry), batch(part).features);
                        let shared = assets.bound(part.material).first_shared();
                        // Once the shared array is full, further materials have no textures that a ray can read.
                        let slots = if assets.texture_sets.are_shared() && shared.is_none() {
                            0
                        } else {
                            part.textures
                        };
                        let first_texture = shared.unwrap_or(description);
                        description += part.textures.count_ones();
                        (self.features, self.slots) = (self.features | features, self.slots | slots);
                        [
                            [part.address, part.material, features.bits(), slots],
                            [geometry.first_vertex(), geometry.layout.stride(), first_texture, 0],
                        ]
                    }),
                );
                let number = self.pool.add(key, Model { meshes, body, room, part_count });
                self.are_textures_stale |= textures > 0 && self.textured.insert(number);
                number
            }
        };
        deformation.into_iter().for_each(|pose| bodies.pose(self.pool[number].body, pose));
        Ok(number)
    }

    pub(super) fn release(&mut self, number: u32) {
        self.pool.release(number);
    }

    pub(super) fn sweep(&mut self, table: &mut Table<Texel>, bodies: &mut Bodies, assets: &mut Assets) {
        for (number, model) in self.pool.sweep() {
            // It may have been the last to hold its meshes.
            assets.plan_sweep();
            bodies.release(model.body);
            table.release(model.room);
            self.are_textures_stale |= self.textured.remove(&number);
        }
    }

    /// For each model that has textures: where their descriptions go, and the textures.
    pub(super) fn textures(&self, assets: &Assets) -> impl Iterator<Item = (u32, Vec<RayTexture>)> {
        self.textured.iter().map(|&number| {
            let model = &self.pool[number];
            let textures = model.primitives(assets).flat_map(|(part, primitive)| {
                let pairs =
                    assets.bound(part.material).images().iter().zip(primitive.material.textures.values());
                pairs.map(|(image, own)| RayTexture {
                    image: image.clone(),
                    version: None,
                    sampler: own.sampler,
                })
            });
            (model.room.start + 2 * model.part_count, textures.collect())
        })
    }
}
