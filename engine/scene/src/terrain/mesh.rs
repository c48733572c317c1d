//! A terrain as a solid, and as an ordinary mesh for export.

use glam::{DAffine3, DVec3, UVec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::Heightfield;
use crate::asset::{Geometry, GeometryData, GeometryError, Handle, Material, Mesh, Primitive};
use crate::{Bounds, Ray, Solid, SolidMesh, SolidPart};

impl Solid for Heightfield {
    fn bounds(&self) -> Bounds {
        self.bounds()
    }

    fn tight_bounds(&self, transform: &DAffine3) -> Bounds {
        self.tight_bounds(transform)
    }

    fn cast_ray(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        self.cast_ray(ray)
    }

    fn triangle_count(&self) -> usize {
        self.triangle_count()
    }

    fn part_at(&self, point: DVec3) -> Option<SolidPart> {
        let sample = self.to_samples(point.xz()).round().as_uvec2().min(self.heights().size() - 1);
        let layer = self.weights(sample, self.normal_at(point.xz())).max_position();
        let name = format!("the {} layer", self.terrain.layers[layer].name);
        Some(SolidPart { name, property: format!("Terrain.layers[{layer}].material") })
    }

    fn to_mesh(&self) -> Result<SolidMesh, GeometryError> {
        let stride = self.export_stride();
        let warning = (stride > 1).then(|| format!("is too large: one sample in {stride} was exported"));
        Ok(SolidMesh { mesh: self.mesh()?, warning })
    }
}

impl Heightfield {
    /// An exported terrain has at most this many samples a side, which keeps a `.glb` well under its 4 GiB.
    const MAX_EXPORTED_SAMPLES: u32 = 2049;

    /// An export takes every so manyth sample: 1 unless the terrain is very large.
    fn export_stride(&self) -> u32 {
        (self.heights().size().max_element() - 1).div_ceil(Self::MAX_EXPORTED_SAMPLES - 1)
    }

    /// The surface, with the layers' colours blended into its vertices.
    pub(super) fn mesh(&self) -> Result<Mesh, GeometryError> {
        let (stride, edge, albedos) = (self.export_stride(), self.heights().size() - 1, self.albedos());
        let size = edge.map(|cells| cells.div_ceil(stride) + 1);
        let vertex = |index: u32| {
            let sample = (UVec2::new(index % size.x, index / size.x) * stride).min(edge);
            let position = self.vertex(sample);
            let normal = self.normal_at(position.xz());
            let weights = self.weights(sample, normal);
            let color: Vec3 = (0..4).map(|layer| albedos[layer] * weights[layer]).sum();
            (position.as_vec3(), (normal.as_vec3(), color.min(Vec3::ONE).extend(1.0)))
        };
        let (positions, (normals, colors)) = (0..size.element_product()).into_par_iter().map(vertex).unzip();
        let cells = (0..size.y - 1).flat_map(|row| (0..size.x - 1).map(move |column| row * size.x + column));
        let indices = cells.flat_map(|a| [a, a + size.x, a + size.x + 1, a, a + size.x + 1, a + 1]).collect();
        let geometry =
            Geometry::new(GeometryData { positions, normals, colors, indices, ..Default::default() })?;
        let material = Material {
            name: "Terrain".into(),
            base_color: Vec4::ONE,
            roughness: self.layer_covers().iter().map(|cover| cover.roughness).sum::<f32>() / 4.0,
            ..Material::clay()
        };
        let primitives = vec![Primitive::new(Handle::new(geometry), Handle::new(material))];
        Ok(Mesh { name: "Terrain".into(), primitives, ..Mesh::default() })
    }
}
