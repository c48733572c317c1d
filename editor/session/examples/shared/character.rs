//! Skinned characters, for the benchmarks.

use std::sync::Arc;

use glam::{DAffine3, Vec3, Vec4};
use longshot_ecs::AssetRef;
use longshot_scene::Scene;
use longshot_scene::asset::{
    self, Channel, ChannelTarget, Geometry, GeometryData, Handle, Interpolation, Material, Node, Primitive,
};
use longshot_scene::timeline::{Animation, Wrap};

use crate::Outcome;

/// A skin of ten joints, with a clip that moves them and keys each of its materials.
pub(crate) fn character(materials: usize) -> Outcome<asset::Model> {
    let geometry = Handle::new(Geometry::new(GeometryData {
        positions: Vec3::AXES.into(),
        normals: vec![Vec3::Z; 3],
        indices: vec![0, 1, 2],
        joints: vec![[0; 4], [4; 4], [9; 4]],
        weights: vec![Vec4::X; 3],
        ..GeometryData::default()
    })?);
    let materials: Vec<_> = (0..materials).map(|_| Handle::new(Material::default())).collect();
    let primitives =
        materials.iter().map(|material| Primitive::new(geometry.clone(), material.clone())).collect();
    let sway = |target| Channel {
        target,
        interpolation: Interpolation::Linear,
        times: vec![0.0, 0.5, 1.0],
        values: [0.0, 0.1, 0.0].into_iter().flat_map(|value| [value; 3]).collect(),
    };
    let fade = |material| sway(ChannelTarget::Material { material, property: "emissiveFactor".into() });
    let joints = (0..10).map(|node| sway(ChannelTarget::Translation { node }));
    let channels = joints.chain((0..materials.len() as u32).map(fade)).collect();
    let nodes = (0..10_u32).map(|joint| Node { parent: joint.checked_sub(1), ..Node::default() });
    Ok(asset::Model {
        nodes: nodes.chain([Node { mesh: Some(0), skin: Some(0), ..Node::default() }]).collect(),
        meshes: vec![Handle::new(asset::Mesh { primitives, ..asset::Mesh::default() })],
        skins: vec![asset::Skin { joints: (0..10).collect(), inverse_binds: vec![DAffine3::IDENTITY; 10] }],
        animations: vec![asset::Animation { name: "Sway".into(), channels }],
        materials,
        ..asset::Model::default()
    })
}

pub(crate) fn crowd(count: usize, materials: usize) -> Outcome<Scene> {
    let mut scene = Scene::new();
    let prefab = scene.add_model(AssetRef::new("character.glb"), Arc::new(character(materials)?))?;
    for index in 0..count {
        let mut edit = scene.world_mut().edit();
        let character = edit.instantiate("Character", None, prefab)?;
        edit.set(
            character,
            Animation { start: index as f64 / count as f64, wrap: Wrap::Loop, ..Animation::default() },
        )?;
    }
    Ok(scene)
}
