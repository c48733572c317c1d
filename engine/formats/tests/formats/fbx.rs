//! FBX.

use base64::Engine;
use longshot_scene::asset::{ChannelTarget, TextureSlot};

use crate::fixtures::FBX;
use crate::support::*;

#[test]
fn units_axes_pivots_and_instances_are_resolved() {
    let latin1: Vec<_> = FBX.replace('\n', "\r\n").chars().map(|letter| letter as u8).collect();
    for bytes in
        [FBX.into(), FBX.replace('\n', "\r").into_bytes(), format!("\u{feff}{FBX}").into_bytes(), latin1]
    {
        let model = load("a.FBX", bytes);
        assert_bounds(&model, [0.0; 3], [2.0, 1.0, 0.0]);
        assert_eq!((model.nodes[0].name.as_str(), corners(&model).len()), ("Café", 15));
        assert_eq!(model.nodes[0].mesh, model.nodes[1].mesh);
    }
}

#[test]
fn textures_are_found_beside_the_file_or_inside_it() {
    let folder = Folder::new();
    let png = base64::engine::general_purpose::STANDARD.encode(folder.png("wood.png", [1, 2, 3, 255]));
    assert_eq!(texel(&folder.load("a.fbx", FBX).unwrap(), TextureSlot::BaseColor), [1, 2, 3, 255]);

    let video =
        format!("Objects:  {{\n\tVideo: 22, \"Video::Wood\", \"Clip\" {{\n\t\tContent: , \"{png}\"\n\t}}");
    let embedded =
        FBX.replace("Objects:  {", &video).replace("Connections:  {", "Connections:  {\n\tC: \"OO\",22,21");
    assert_eq!(texel(&load("a.fbx", embedded), TextureSlot::BaseColor), [1, 2, 3, 255]);
    assert!(load("a.fbx", FBX).warnings[0].contains("WOOD.png was not found"));
}

#[test]
fn skins_blend_shapes_and_takes_are_read() {
    let model = load("a.fbx", FBX);
    assert_eq!(model.skins[model.nodes[2].skin.unwrap() as usize].joints, [3, 2]);
    let skinned = &primitives(&model).last().unwrap().geometry;
    assert_eq!(
        skinned.joints.iter().map(|joints| joints[0]).collect::<Vec<_>>(),
        [0, 0, 1],
        "no weight follows the mesh"
    );
    assert_eq!(geometry(&model).morph_targets[0].positions[0].x, 0.5);

    let [take] = &model.animations[..] else { panic!("the empty take is dropped") };
    let channel = |target| take.channels.iter().find(|channel| channel.target == target).unwrap();
    let lift = channel(ChannelTarget::Translation { node: 3 });
    assert_eq!((take.name.as_str(), &lift.times[..]), ("Lift", &[0.0, 1.0][..]));
    assert!(glam::DVec3::from_slice(&lift.values[3..]).abs_diff_eq(glam::DVec3::Y, 1e-9));
    assert_eq!(channel(ChannelTarget::MorphWeights { node: 1 }).values, [0.0, 1.0]);
}

#[test]
fn far_vertices_keep_their_millimetres() {
    let far = FBX.replace("a: 0,0,0,100,0,0,0,0,100", "a: 637813700.1,0,0,637813700.2,0,0,637813700.1,0,1");
    assert_bounds(&load("a.fbx", far), [0.0; 3], [6378137.002, 1.0, 0.0]);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    assert_refused("a.fbx", FBX.replace("0,1,2,-4", "0,1,9,-4"), "out of range");
    assert_refused("a.fbx", FBX.replace("a: 0,0,0,100", "a: nan,0,0,100"), "not a finite number");
    assert_refused("a.fbx", &FBX[..700], "truncated");
    assert_refused("a.fbx", b"Kaydara FBX Binary  \0\x1a\0\x4c\x1d\0\0\xff", "truncated");
    assert_refused("a.fbx", "<html>Not found</html>", "not FBX");
}
