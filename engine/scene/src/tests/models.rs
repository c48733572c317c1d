use glam::{DAffine3, DVec3, Vec3, Vec4};
use longshot_ecs::AssetRef;

use crate::asset::*;
use crate::components::{Morph, Transform};
use crate::{Ray, Scene};

/// Two metres wide, facing +Z.
pub(super) fn square() -> GeometryData {
    GeometryData {
        positions: [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, y)| Vec3::new(x, y, 0.0))
            .into(),
        normals: vec![Vec3::Z; 4],
        indices: vec![0, 1, 2, 0, 2, 3],
        ..GeometryData::default()
    }
}

pub(super) fn model_of(geometry: GeometryData, material: Material) -> Model {
    let primitive = Primitive::new(Handle::new(Geometry::new(geometry).unwrap()), Handle::new(material));
    Model {
        nodes: vec![Node { name: "Panel".into(), mesh: Some(0), ..Node::default() }].into(),
        meshes: vec![Handle::new(Mesh { primitives: vec![primitive], ..Mesh::default() })],
        ..Model::default()
    }
}

#[test]
fn copies_share_a_mesh_and_an_override_survives_a_reload_that_adds_a_node() {
    let (mut scene, path) = (Scene::new(), AssetRef::new("/models/sign.glb"));
    scene.place_model(path.clone(), model_of(square(), Material::clay()).into()).unwrap();
    let prefab = scene.model_prefabs(&path)[0];
    let mut edit = scene.world_mut().edit();
    edit.instantiate("second", None, prefab).unwrap();
    edit.set(edit.find("second/Panel").unwrap(), Transform::at(DVec3::X)).unwrap();
    drop(edit);

    let mut changed = model_of(square(), Material::default());
    changed.nodes.insert(0, Node { name: "Post".into(), ..Node::default() });
    let mesh = changed.meshes[0].clone();
    scene.add_model(path, changed.into()).unwrap();
    scene.update();
    let drawn =
        ["sign/Panel", "second/Panel"].map(|path| scene.instance(scene.world().find(path).unwrap()).unwrap());
    assert_eq!(drawn.map(|i| (i.mesh, i.transform.translation.x)), [(mesh.clone(), 0.0), (mesh, 1.0)]);
    assert_eq!((scene.world().len(), scene.triangle_count()), (6, 4));
}

#[test]
fn bounds_and_rays_follow_joints_and_morphs() {
    let geometry = GeometryData {
        joints: vec![[0; 4]; 4],
        weights: vec![Vec4::X; 4],
        morph_targets: vec![MorphTarget { positions: vec![Vec3::Z; 4], ..MorphTarget::default() }],
        ..square()
    };
    let mut model = model_of(geometry, Material::clay());
    model.nodes[0].skin = Some(0);
    model.nodes.push(Node { name: "Bone".into(), ..Node::default() });
    model.skins.push(Skin { joints: vec![1], inverse_binds: vec![DAffine3::IDENTITY] });
    let mut scene = Scene::new();
    let root = scene.place_model(AssetRef::new("/flag.glb"), model.into()).unwrap();
    let [panel, bone] = [0, 1].map(|index| scene.model_instance(root).unwrap().node(index).unwrap());
    scene.take_delta();

    scene.pose_mut().set(bone, Transform::at(DVec3::X * 10.0));
    scene.pose_mut().set(panel, Morph { weights: vec![0.5] });
    assert_eq!(
        scene.take_delta().instances.iter().next().unwrap().1.bounds().centre(),
        DVec3::new(10.0, 0.0, 0.5)
    );
    let cast = |x| {
        scene.cast_ray(&Ray::new(DVec3::new(x, 0.1, 2.0), DVec3::NEG_Z), |_| true).map(|hit| hit.distance)
    };
    assert_eq!([cast(0.0), cast(10.0)], [None, Some(1.5)]);
}

#[test]
fn many_meshes_arrive_as_they_would_one_by_one() {
    use crate::asset::{GeometryData, Handle, Material, Mesh, Model, Node};
    use crate::components::{Locked, Transform};

    let positions = vec![glam::Vec3::ZERO, glam::Vec3::X, glam::Vec3::Y];
    let triangle = GeometryData { positions, indices: vec![0, 1, 2], ..GeometryData::default() };
    let node = |index: u32| Node {
        parent: (index >= 3).then_some(index % 3),
        transform: Transform::at(DVec3::splat(index.into())),
        mesh: Some(0),
        hidden: index == 1 || index % 1000 == 999,
        ..Node::default()
    };
    let meshes = vec![Handle::new(Mesh::new(triangle, Material::default()).unwrap())];
    let model = Model { nodes: (0..6000).map(node).collect(), meshes, ..Model::default() };
    let mut scene = Scene::new();
    let prefab = scene.add_model(longshot_ecs::AssetRef::new("many"), model.into()).unwrap();
    scene.take_delta();
    let copy = scene.world_mut().edit().instantiate("Copy", None, prefab).unwrap();
    scene.world_mut().edit().set(copy, Locked).unwrap();
    assert_eq!(scene.take_delta().instances.len(), 3996);
    assert!(scene.instances().all(|(entity, _)| scene.is_locked(entity)));
    // Restyling them one by one finds nothing to send.
    scene.world_mut().edit().remove::<Locked>(copy).unwrap();
    assert!(scene.take_delta().is_empty());
}
