//! Shapes, materials and textures for tests.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use longshot_scene::asset::{Geometry, GeometryData, Handle, Image, Material, Mesh, Primitive, Texture};

/// A unit square round the origin that faces +Z.
pub(crate) fn square() -> GeometryData {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    GeometryData {
        positions: corners.map(|corner| (corner - 0.5).extend(0.0)).into(),
        normals: vec![Vec3::Z; 4],
        uvs: corners.map(|corner| Vec2::new(corner.x, 1.0 - corner.y)).to_vec().into(),
        indices: vec![0, 1, 2, 0, 2, 3],
        ..GeometryData::default()
    }
}

/// A unit cube round the origin.
pub(crate) fn cube() -> GeometryData {
    let (mut cube, face) = (GeometryData::default(), square());
    for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let across = Vec3::new(normal.y, normal.z, normal.x);
        cube.indices.extend(face.indices.iter().map(|index| index + cube.positions.len() as u32));
        cube.positions
            .extend(face.positions.iter().map(|p| across * p.x + normal.cross(across) * p.y + normal * 0.5));
        cube.normals.extend([normal; 4]);
        cube.uvs[0].extend(&face.uvs[0]);
    }
    cube
}

/// A sphere of unit diameter.
pub(crate) fn sphere() -> GeometryData {
    const ROWS: u32 = 16;
    const COLUMNS: u32 = 32;
    let mut sphere = GeometryData::default();
    for (row, column) in (0..=ROWS).flat_map(|row| (0..=COLUMNS).map(move |column| (row, column))) {
        let uv = Vec2::new(column as f32 / COLUMNS as f32, row as f32 / ROWS as f32);
        let ((sin, cos), (level, up)) = ((uv.x * TAU).sin_cos(), (uv.y * PI).sin_cos());
        let normal = Vec3::new(sin * level, up, cos * level);
        sphere.positions.push(normal * 0.5);
        sphere.normals.push(normal);
        sphere.tangents.push(Vec4::new(cos, 0.0, -sin, 1.0));
        sphere.uvs[0].push(uv);
        if row < ROWS && column < COLUMNS {
            let (first, below) = (row * (COLUMNS + 1) + column, COLUMNS + 1);
            sphere.indices.extend([0, below, below + 1, 0, below + 1, 1].map(|step| first + step));
        }
    }
    sphere
}

pub(crate) fn mesh(geometry: GeometryData, material: Material) -> Handle<Mesh> {
    let primitive = Primitive::new(Handle::new(Geometry::new(geometry).unwrap()), Handle::new(material));
    Handle::new(Mesh { primitives: vec![primitive], ..Mesh::default() })
}

pub(crate) fn paint(color: [f32; 3], roughness: f32) -> Material {
    Material { base_color: Vec3::from(color).extend(1.0), metallic: 0.0, roughness, ..Material::default() }
}

pub(crate) fn unlit(color: [f32; 3]) -> Material {
    Material { unlit: true, ..paint(color, 1.0) }
}

/// A square texture of `side` texels, each given by its place.
pub(crate) fn texture(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    let rgba = (0..side * side).map(|index| texel(index % side, index / side)).collect();
    Texture::new(Handle::new(Image::new("", [side; 2], rgba)))
}

/// Four squares a side.
pub(crate) fn checks(colors: [[u8; 4]; 2]) -> Texture {
    texture(64, |x, y| colors[((x / 16 + y / 16) % 2) as usize])
}
