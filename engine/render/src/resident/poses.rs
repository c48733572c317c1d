//! The pose of each skinned or morphed instance; mirrors `shaders/surface/deform.glsl`.

use std::ops::Range;

use glam::Affine3A;
use longshot_gpu::{Frame, Gpu, Result, vk};
use longshot_scene::frame::{Deformation, InstanceId};
use rustc_hash::FxHashMap;

use super::table::Table;
use crate::layout::{Texel, texel};

pub(crate) struct Poses {
    pub table: Table<Texel>,
    /// By slot: where its pose is, and whether that has joints.
    places: FxHashMap<InstanceId, (Range<u32>, bool)>,
}

impl Poses {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let table = Table::new(gpu, "Poses", vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER)?;
        Ok(Self { table, places: FxHashMap::default() })
    }

    /// The address of an instance's pose, and whether that has joints.
    pub(crate) fn of(&self, slot: InstanceId) -> Option<(u32, bool)> {
        self.places.get(&slot).map(|(range, jointed)| (range.start, *jointed))
    }

    /// A pose keeps its place while its size stays, so that the one before is found there too. Returns its bytes.
    pub(super) fn set(&mut self, frame: &mut Frame, slot: InstanceId, pose: &Deformation) -> Result<u64> {
        let Deformation { morph_weights, joints, bounds } = pose;
        let room = 2 + 3 * (joints.len() + 1) + morph_weights.len();
        let range = match self.places.get(&slot) {
            Some((range, _)) if range.len() == room => range.clone(),
            _ => {
                self.remove(slot);
                self.table.take(frame, room)?
            }
        };
        let targets = (0..).zip(morph_weights).filter(|(_, weight)| **weight != 0.0);
        let header = [
            texel(bounds.centre().as_vec3(), joints.len() as u32),
            texel((bounds.size() * 0.5).as_vec3(), targets.clone().count() as u32),
        ];
        let rows = joints.iter().chain([&Affine3A::IDENTITY]).flat_map(|joint| {
            let columns = joint.to_cols_array_2d();
            [0, 1, 2].map(|row| columns.map(|column| column[row].to_bits()))
        });
        let targets = targets.map(|(target, weight)| [target, weight.to_bits(), 0, 0]);
        let texels = header.into_iter().chain(rows).chain(targets).chain(std::iter::repeat([0; 4]));
        self.table.write(range.start, texels.take(room));
        self.places.insert(slot, (range, !joints.is_empty()));
        Ok((room * size_of::<Texel>()) as u64)
    }

    pub(super) fn remove(&mut self, slot: InstanceId) {
        if let Some((range, _)) = self.places.remove(&slot) {
            self.table.release(range);
        }
    }

    pub(super) fn clear(&mut self) {
        self.places.drain().for_each(|(_, (range, _))| self.table.release(range));
    }
}
