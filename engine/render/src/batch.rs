//! What is drawn with one call, and the entry that tells the vertex shader what each draw in it is.

use bytemuck::{Pod, Zeroable};
use longshot_scene::frame::InstanceId;

use crate::features::Surface;

/// Blended primitives past this many of one mesh share their calls.
const MOST_RANKS: u32 = 32;

/// Surfaces that are drawn at the same stage of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Layer {
    Opaque,
    /// Refracts what is behind it.
    Transmissive,
    Blended,
}

impl Layer {
    pub(crate) const ALL: [Self; 3] = [Self::Opaque, Self::Transmissive, Self::Blended];
    pub(crate) const SEEN_THROUGH: [Self; 2] = [Self::Transmissive, Self::Blended];
}

/// One primitive of a mesh, by its addresses in the tables.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub address: u32,
    pub geometry: u32,
    pub material: u32,
    /// What the two need together.
    pub features: Surface,
    /// A bit for each slot of the material that is filled.
    pub textures: u32,
    /// Its place among the mesh's primitives.
    pub rank: u32,
}

/// One part of one instance; mirrors `Entry` in `shaders/surface/tables.glsl`.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub slot: u32,
    pub part: u32,
    pub material: u32,
    /// The address of its pose; or where each vertex has an entry, of that vertex.
    pub own: u32,
}

/// All that draws must share to be one call. Calls are made in the order of their batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Batch {
    pub layer: Layer,
    /// Of surfaces in one plane, masked ones come after solid ones, and blended ones in their author's order.
    rank: u32,
    pub features: Surface,
    pub textures: u32,
    /// The material whose textures are bound, if they are bound by material.
    pub material: Option<u32>,
    pub mirrored: bool,
}

impl Part {
    /// As part of the instance in `slot`, whose `pose` is an address and whether it has joints.
    pub(crate) fn of_instance(
        &self,
        slot: InstanceId,
        mirrored: bool,
        pose: Option<(u32, bool)>,
    ) -> (Batch, Entry) {
        let pose = pose.filter(|_| self.features.contains(Surface::DEFORMED));
        let features = match pose {
            Some((_, true)) => self.features,
            Some((_, false)) => self.features - Surface::SKINNED,
            None => self.features - Surface::SKINNED - Surface::DEFORMED,
        };
        let (layer, rank) = match features {
            _ if features.contains(Surface::BLENDED) => (Layer::Blended, self.rank.min(MOST_RANKS)),
            _ if features.contains(Surface::TRANSMISSION) => (Layer::Transmissive, 0),
            _ => (Layer::Opaque, features.contains(Surface::MASKED).into()),
        };
        let material =
            (self.textures != 0 && !features.contains(Surface::SHARES_TEXTURES)).then_some(self.material);
        let own = pose.map_or(0, |(address, _)| address);
        (
            Batch { layer, rank, features, textures: self.textures, material, mirrored },
            Entry { slot: slot.0, part: self.address, material: self.material, own },
        )
    }
}

impl Batch {
    pub(crate) fn with(self, features: Surface) -> Self {
        Self { features: self.features | features, ..self }
    }

    /// Points and lines cover pixels outside their bounds, and have no area.
    pub(crate) fn is_flat(&self) -> bool {
        self.features.intersects(Surface::POINTS | Surface::LINES)
    }

    /// Glass lets light through.
    pub(crate) fn casts_shadow(&self) -> bool {
        !self.is_flat() && !self.features.contains(Surface::TRANSMISSION)
    }

    /// A volume is shaded where it is entered, for the whole way through.
    pub(crate) fn shows_back_faces(&self) -> bool {
        self.is_flat()
            || (self.features.contains(Surface::DOUBLE_SIDED) && !self.features.contains(Surface::VOLUME))
    }
}
