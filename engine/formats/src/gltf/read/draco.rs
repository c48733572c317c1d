//! `KHR_draco_mesh_compression`: a primitive's indices and attributes in one compressed stream.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::schema::{Accessor, Int};
use crate::error::{Cause, Parsed, contain, ensure};
use crate::limits;
use crate::source::Source;

pub(super) struct Decoded(Mesh);

impl Decoded {
    pub(super) fn new(bytes: &[u8], source: &Source) -> Parsed<Self> {
        let mut limits = DecodeLimits::default();
        limits.max_decoded_bytes = limits::FREE_BYTES + limits::EXPANSION * bytes.len() as u64;
        limits.max_points = limits.max_decoded_bytes / 32;
        limits.max_faces = limits.max_points;
        let mut mesh = Mesh::new();
        contain(|| {
            let decoded =
                MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
            decoded.map_err(Cause::invalid)
        })
        .map_err(|cause| cause.within("Draco"))?;
        source.reserve(mesh.num_points(), size_of::<[f32; 8]>())?;
        Ok(Self(mesh))
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.0.num_points()
    }

    pub(super) fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The components of one attribute, as `accessor` describes them.
    pub(super) fn attribute(&self, id: Int, accessor: &Accessor) -> Parsed<Vec<f32>> {
        let attribute = u32::try_from(id.0).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let attribute =
            attribute.ok_or_else(|| Cause::Invalid(format!("Draco attribute {} is missing", id.0)))?;
        let width = accessor.width()?;
        ensure!(
            usize::from(attribute.num_components()) == width,
            "Draco attribute {} has the wrong type",
            id.0
        );
        let mut values = attribute.read_f32s(self.vertex_count(), width);
        if let Some(one) = accessor.divisor()?.filter(|_| attribute.data_type().is_integral()) {
            values.iter_mut().for_each(|value| *value = (*value / one as f32).max(-1.0));
        }
        Ok(values)
    }
}
