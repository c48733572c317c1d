use glam::{DVec3, Vec2, Vec3};
use longshot_ecs::{AssetRef, Edit, EntityRef, Prefab};

use super::*;
use crate::asset::{AlphaMode, GeometryData, Handle, Image, Material, Mesh, Model, Node, TextureSlot};
use crate::components::{self, Block, MaterialOverride, Shape, Transform};

/// A picture's name is its one texel, as `10,20,30`.
fn scene() -> Scene {
    let read = ImageReader(|file, _| {
        let name = file.display().to_string();
        let channels: Result<Vec<u8>, _> = name.split(',').map(str::parse).collect();
        let channels = channels.map_err(|_| format!("{name}: no such file"))?;
        Ok(Image::new(name, [1, 1], vec![[channels[0], channels[1], channels[2], 255]]))
    });
    let mut registry = components::registry();
    registry.attach::<Surface>(read).unwrap();
    Scene::with_registry(registry)
}

fn change<R>(scene: &mut Scene, change: impl FnOnce(&mut Edit) -> longshot_ecs::Result<R>) -> R {
    let result = change(&mut scene.world_mut().edit()).unwrap();
    scene.update();
    result
}

fn drawn(scene: &Scene, entity: Entity) -> Vec<Handle<Material>> {
    scene.instance(entity).unwrap().mesh.primitives.iter().map(|own| own.material.clone()).collect()
}

fn names(scene: &Scene, entity: Entity) -> Vec<String> {
    drawn(scene, entity).iter().map(|material| material.name.clone()).collect()
}

fn textured() -> Surface {
    Surface { base_color_texture: AssetRef::new("1,2,3"), ..Surface::default() }
}

#[test]
fn wearers_follow_their_material_its_variants_and_its_end() {
    let mut scene = scene();
    let (group, blocks, oak, dark) = change(&mut scene, |edit| {
        let group = edit.spawn("Group", None, ())?;
        let blocks = [
            edit.spawn("A", Some(group), (Block::default(),))?,
            edit.spawn("B", Some(group), (Block::default(),))?,
        ];
        let oak = edit.spawn("Oak", None, (Prefab, Surface::default()))?;
        Ok((group, blocks, oak, edit.instantiate("Dark oak", None, oak)?))
    });
    change(&mut scene, |edit| edit.relate(group, MADE_OF, oak));
    assert_eq!(scene.instance(blocks[0]).unwrap().mesh, scene.instance(blocks[1]).unwrap().mesh);
    change(&mut scene, |edit| {
        edit.relate(blocks[1], MADE_OF, oak)?;
        edit.relate(blocks[1], MADE_OF, dark)?;
        edit.update(dark, |surface: &mut Surface| surface.base_color = Vec3::splat(0.1))
    });
    assert_eq!(scene.world().targets(blocks[1], MADE_OF), [dark]);
    change(&mut scene, |edit| edit.update(oak, |surface: &mut Surface| surface.roughness = 0.25));
    let looks = |scene: &Scene| {
        blocks.map(|block| drawn(scene, block).remove(0)).map(|own| (own.base_color.x, own.roughness))
    };
    assert_eq!(looks(&scene), [(1.0, 0.25), (0.1, 0.25)]);

    let ((), undo) = scene.world_mut().transaction(|edit| edit.despawn(dark)).unwrap();
    scene.update();
    assert_eq!(names(&scene, blocks[1]), ["Oak"]);
    scene.world_mut().replay(undo).unwrap();
    change(&mut scene, |edit| edit.unrelate(group, MADE_OF, oak));
    assert_eq!(looks(&scene), [(0.6, 0.7), (0.1, 0.25)]);
}

#[test]
fn a_posed_material_costs_its_wearers_alone() {
    let mut scene = scene();
    let (block, lamp) = change(&mut scene, |edit| {
        (0..50).try_for_each(|_| edit.spawn("Other", None, (Block::default(),)).map(drop))?;
        let (block, lamp) =
            (edit.spawn("Block", None, (Block::default(),))?, edit.spawn("Lamp", None, (textured(),))?);
        edit.relate(block, MADE_OF, lamp).map(|()| (block, lamp))
    });
    let (visited, image) =
        (scene.entities_visited(), drawn(&scene, block)[0].textures[&TextureSlot::BaseColor].image.clone());
    scene.pose_mut().set(lamp, Surface { emission: 500.0, ..textured() });
    scene.update();
    let posed = drawn(&scene, block).remove(0);
    assert_eq!((posed.emissive.x, scene.entities_visited() - visited), (500.0, 2));
    assert_eq!(posed.textures[&TextureSlot::BaseColor].image, image);
}

#[test]
fn a_face_of_a_room_differs_and_escapes_the_rooms_tint() {
    let mut scene = scene();
    let (room, child, oak) = change(&mut scene, |edit| {
        let (oak, plaster) =
            (edit.spawn("Oak", None, (textured(),))?, edit.spawn("Plaster", None, (Surface::default(),))?);
        let faces = RoomFaces { floor: EntityRef(edit.id(oak)), ..RoomFaces::default() };
        let tint = MaterialOverride { base_color: Some(Vec3::X), ..MaterialOverride::default() };
        let room = edit.spawn("Room", None, (Block::new(Shape::Room, DVec3::splat(4.0)), faces, tint))?;
        edit.relate(room, MADE_OF, plaster)?;
        Ok((room, edit.spawn("Cupboard", Some(room), (Block::new(Shape::Room, DVec3::ONE),))?, oak))
    });
    change(&mut scene, |edit| edit.rename(oak, "Ash"));
    assert_eq!(names(&scene, room)[..2], ["Ash", "Plaster"]);
    assert_eq!(Vec::from_iter(drawn(&scene, room)[..2].iter().map(|own| own.base_color.y)), [1.0, 0.0]);
    assert_eq!(names(&scene, child), ["Plaster"]);
}

#[test]
fn blocks_of_any_size_share_a_mesh_that_is_mapped_in_metres() {
    let mut scene = scene();
    let blocks = change(&mut scene, |edit| {
        let group = edit.spawn("Group", None, (textured(),))?;
        let mut block =
            |shape, size| edit.spawn("", Some(group), (Transform::IDENTITY, Block::new(shape, size)));
        let size = DVec3::new(2.0, 3.0, 4.0);
        Ok([
            block(Shape::Box, DVec3::ONE)?,
            block(Shape::Box, size)?,
            block(Shape::Wedge, size)?,
            block(Shape::Cylinder, DVec3::splat(2.0))?,
        ])
    });
    let [small, large, wedge, cylinder] = blocks.map(|block| scene.instance(block).unwrap());
    assert_eq!(small.mesh, large.mesh);
    for (instance, expected) in
        [(large, [4.0, 4.0]), (wedge, [4.0, 5.0]), (cylinder, [std::f32::consts::TAU, 2.0])]
    {
        let scale = instance.transform.to_scale_rotation_translation().0.as_vec3();
        let uvs = instance.mesh.primitives[0].geometry.uvs_in_metres(scale);
        let extent = uvs.into_iter().map(Vec2::abs).fold(Vec2::ZERO, Vec2::max);
        assert!(extent.abs_diff_eq(expected.into(), 1e-4), "{extent}");
    }
}

#[test]
fn a_swap_replaces_one_material_of_a_model_and_a_mesh_without_coordinates_gets_metres() {
    let triangle = || GeometryData {
        positions: vec![Vec3::ZERO, Vec3::X * 3.0, Vec3::Y],
        indices: vec![0, 1, 2],
        ..<_>::default()
    };
    let part =
        |name: &str| Mesh::new(triangle(), Material { name: name.into(), ..Material::clay() }).unwrap();
    let mesh =
        Mesh { primitives: [part("Paint").primitives, part("Glass").primitives].concat(), ..Mesh::default() };
    let nodes = vec![Node { name: "Body".into(), mesh: Some(0), ..Node::default() }].into();
    let mut scene = scene();
    let model = Model { nodes, meshes: vec![Handle::new(mesh)], ..Model::default() };
    scene.place_model(AssetRef::new("car.glb"), model.into()).unwrap();
    scene.update();
    let body = scene.instances().next().unwrap().0;
    change(&mut scene, |edit| {
        let (rust, mut swaps) = (edit.spawn("Rust", None, (textured(),))?, MaterialSwaps::default());
        swaps.set("Paint", EntityRef(edit.id(rust)));
        edit.set(edit.instance_root(body).unwrap(), swaps)
    });
    assert_eq!(names(&scene, body), ["Rust", "Glass"]);
    let uvs = scene.instance(body).unwrap().mesh.primitives[0].geometry.uvs_in_metres(Vec3::splat(2.0));
    assert_eq!(uvs, [Vec2::ZERO, Vec2::X * 6.0, Vec2::NEG_Y * 2.0]);
}

#[test]
fn separate_maps_are_packed_as_gltf_has_them_and_a_missing_one_is_reported() {
    let mut scene = scene();
    let surface = Surface {
        roughness_texture: AssetRef::new("70,0,0"),
        metallic_roughness_texture: AssetRef::new("1,2,200"),
        normal_texture: AssetRef::new("100,55,250"),
        normal_convention: NormalConvention::DirectX,
        opacity_texture: AssetRef::new("9,9,9"),
        occlusion_texture: AssetRef::new("gone.png"),
        ..textured()
    };
    let block = change(&mut scene, |edit| edit.spawn("Block", None, (Block::default(), surface)));
    let material = drawn(&scene, block).remove(0);
    let texels: Vec<_> = material.textures.values().map(|texture| texture.image.rgba().unwrap()[0]).collect();
    assert_eq!(texels, [[1, 2, 3, 9], [255, 70, 200, 255], [100, 200, 250, 255]]);
    assert_eq!(material.alpha_mode, AlphaMode::Mask { cutoff: 0.5 });
    assert_eq!(scene.problems(), ["missing texture gone.png: no such file"]);
    change(&mut scene, |edit| edit.set(block, textured()));
    assert!(scene.problems().is_empty());
}

#[test]
fn a_file_with_a_made_of_relation_of_its_own_keeps_every_pair() {
    let mut world = World::new();
    let mut edit = world.edit();
    let [cake, flour, sugar] = ["Cake", "Flour", "Sugar"].map(|name| edit.spawn(name, None, ()).unwrap());
    [flour, sugar].into_iter().for_each(|part| edit.relate(cake, MADE_OF, part).unwrap());
    let (path, mut scene) = (crate::file::absolute("cake.scene.json".as_ref()), scene());
    crate::file::read_text(scene.world_mut(), &crate::file::to_text(&world, &path), &path).unwrap();
    assert_eq!(scene.world().targets(scene.world().lookup("Cake").unwrap(), MADE_OF).len(), 2);
}

#[test]
fn wearers_follow_the_component_that_paints_their_material() {
    #[derive(longshot_ecs::Component, Clone, Default, PartialEq)]
    struct Rust {
        amount: u32,
    }

    let mut registry = crate::components::registry();
    let painter = |rust: &Rust| crate::asset::Painter { kind: rust.amount, parameters: [].into() };
    super::paint_with(&mut registry, painter).unwrap();
    let mut scene = Scene::with_registry(registry);
    let mut edit = scene.world_mut().edit();
    let iron = edit.spawn("Iron", None, (Surface::default(), Rust { amount: 1 })).unwrap();
    let gate = edit.spawn("Gate", None, (Block::default(),)).unwrap();
    edit.relate(gate, MADE_OF, iron).unwrap();
    let mut after = |change: &dyn Fn(&mut longshot_ecs::Edit)| {
        change(&mut scene.world_mut().edit());
        scene.update();
        scene.instance(gate).unwrap().mesh.primitives[0].material.painter.as_ref().map(|own| own.kind)
    };
    assert_eq!(after(&|_| {}), Some(1));
    assert_eq!(after(&|edit| edit.set(iron, Rust { amount: 2 }).unwrap()), Some(2));
    assert_eq!(after(&|edit| edit.update::<Surface>(iron, |own| own.tile = 3.0).unwrap()), Some(2));
    assert_eq!(after(&|edit| edit.remove::<Rust>(iron).unwrap()), None);

    let mut copy = scene.fork();
    change(&mut copy, |edit| edit.set(iron, Rust { amount: 3 }));
    assert_eq!(drawn(&copy, gate)[0].painter.as_ref().map(|own| own.kind), Some(3));
}

#[test]
fn a_paste_into_another_scene_brings_the_materials_once() {
    let (mut from, mut to) = (scene(), scene());
    let (room, chair) = change(&mut from, |edit| {
        let [oak, brick, linen, _] = ["Oak", "Brick", "Linen", "Unworn"]
            .map(|name| edit.spawn(name, None, (Surface::default(),)).unwrap());
        let faces = RoomFaces { back: edit.id(brick).into(), ..RoomFaces::default() };
        let room = edit.spawn("Room", None, (Block::new(Shape::Room, DVec3::splat(4.0)), faces))?;
        let prefab = edit.spawn("Seat", None, (Prefab, Block::default()))?;
        edit.relate(room, MADE_OF, oak)?;
        edit.relate(prefab, MADE_OF, linen)?;
        Ok((room, edit.instantiate("Chair", None, prefab)?))
    });
    let text = crate::file::copy(from.world(), &[room, chair]).unwrap();
    for _ in 0..2 {
        let pasted = change(&mut to, |edit| crate::file::paste(edit, &text, None));
        assert_eq!(names(&to, pasted[0]), names(&from, room));
        assert_eq!(names(&to, pasted[1]), ["Linen"]);
        assert_eq!(to.world().query::<&Surface>().iter().count(), 3);
    }
}

#[test]
fn an_oblong_picture_keeps_its_shape_in_metres_and_fits_once_by_coordinates() {
    let mut registry = components::registry();
    registry
        .attach::<Surface>(ImageReader(|_, _| Ok(Image::new("oblong", [3, 2], vec![[9; 4]; 6]))))
        .unwrap();
    let mut scene = Scene::with_registry(registry);
    let material = change(&mut scene, |edit| edit.spawn("Poster", None, (textured(),)));
    let Finish { in_metres, by_coordinates, .. } = scene.finish(material).unwrap();
    let scales = [in_metres, by_coordinates].map(|own| own.textures[&TextureSlot::BaseColor].transform.scale);
    assert_eq!(scales, [Vec2::new(1.0, 1.5), Vec2::ONE]);
}
