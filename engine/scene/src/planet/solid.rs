//! A planet as a solid, and as an ordinary mesh for export.

use glam::{DAffine3, DVec3, Vec3, Vec4};
use longshot_globe::{CELLS, Globe, Tile, TileMesh, map_coordinates};

use super::Body;
use crate::asset::{Geometry, GeometryData, GeometryError, Handle, Material, Mesh, Primitive};
use crate::{Bounds, Ray, Solid, SolidMesh};

/// What an export without a map of colours paints the sea and what grows.
const SEA: Vec3 = Vec3::new(0.01, 0.025, 0.06);
const GREEN: Vec3 = Vec3::new(0.06, 0.09, 0.03);

/// The tiles of an export.
fn exported() -> impl Iterator<Item = Tile> {
    Tile::faces().flat_map(Tile::children).flat_map(Tile::children)
}

impl Solid for Body {
    fn bounds(&self) -> Bounds {
        Bounds::around(DVec3::ZERO, DVec3::splat(self.globe.shell()[1]))
    }

    fn tight_bounds(&self, transform: &DAffine3) -> Bounds {
        let rows = transform.matrix3.transpose();
        let reach = DVec3::new(rows.x_axis.length(), rows.y_axis.length(), rows.z_axis.length());
        Bounds::around(transform.translation, reach * self.globe.shell()[1])
    }

    fn cast_ray(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        let back = self.turn.transpose();
        let (distance, normal) = self.globe.cast_ray(back * ray.origin, back * ray.direction)?;
        Some((distance, self.turn * normal))
    }

    fn triangle_count(&self) -> usize {
        exported().count() * (2 * CELLS * CELLS) as usize
    }

    fn to_mesh(&self) -> Result<SolidMesh, GeometryError> {
        let (globe, mut data) = (Globe { sites: Vec::new(), ..self.globe.clone() }, GeometryData::default());
        let map = self.color_map.as_ref().and_then(|image| Some((image.size(), image.rgba().ok()?)));
        let color = |up: DVec3| match &map {
            Some(([width, height], texels)) => {
                let at = map_coordinates(up);
                let [x, y] = [(at.x, *width), (at.y, *height)]
                    .map(|(part, all)| ((part * f64::from(all)) as u32).min(all - 1));
                (Vec4::from(texels[y as usize * *width as usize + x as usize].map(f32::from)).truncate()
                    / 255.0)
                    .powf(2.2)
            }
            None if globe.shape.ground(up, globe.shape.radius() / 100.0).is_sea => SEA,
            None => self.planet.soil.lerp(GREEN, 0.8 * self.planet.life),
        };
        let without_skirt = &TileMesh::indices(1)[..(6 * CELLS * CELLS) as usize];
        for mesh in exported().map(|tile| globe.mesh(tile)) {
            data.indices.extend(without_skirt.iter().map(|index| index + data.positions.len() as u32));
            for [vertex, _] in &mesh.vertices {
                let position = mesh.origin + vertex.position.as_dvec3();
                data.positions.push((self.turn * position).as_vec3());
                data.normals.push((self.turn * position.normalize()).as_vec3());
                data.colors.push(color(position.normalize()).extend(1.0));
            }
        }
        let material =
            Material { name: "Planet".into(), base_color: Vec4::ONE, roughness: 0.9, ..Material::clay() };
        let primitives = vec![Primitive::new(Handle::new(Geometry::new(data)?), Handle::new(material))];
        Ok(SolidMesh {
            mesh: Mesh { name: "Planet".into(), primitives, ..Mesh::default() },
            warning: Some("is a planet: only a coarse globe was exported".into()),
        })
    }
}
