//! FBX.

use base64::Engine;
use glam::{DQuat, DVec3, Vec2, Vec3};
use longshot_scene::asset::{Channel, ChannelTarget, Model, TextureSlot};

use crate::fixtures::FBX;
use crate::support::*;

#[test]
fn units_axes_pivots_and_instances_are_resolved() {
    let utf16 = format!("\u{feff}{FBX}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_bounds(&load("a.fbx", latin1(&FBX.replace('\n', "\r\n"))), [0.0; 3], [2.0, 1.0, 0.0]);
    for bytes in
        [FBX.into(), FBX.replace('\n', "\r").into_bytes(), format!("\u{feff}{FBX}").into_bytes(), utf16]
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
    assert!(DVec3::from_slice(&lift.values[3..]).abs_diff_eq(DVec3::Y, 1e-9));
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

const SECOND: f64 = 46_186_158_000.0;

/// A text file in metres under construction. Object 1 is a triangle, and 2 and 3 are a take and its layer.
struct Fbx {
    objects: String,
    connections: String,
    last: u32,
}

impl Fbx {
    fn new() -> Self {
        Self::with("", "")
    }

    /// `layers` go in the triangle, and `take` are the take's properties.
    fn with(layers: &str, take: &str) -> Self {
        let mut fbx = Self { objects: String::new(), connections: String::new(), last: 0 };
        let lists =
            array("Vertices", &[0, 0, 0, 1, 0, 0, 0, 1, 0]) + &array("PolygonVertexIndex", &[0, 1, -3]);
        fbx.add("Geometry", "", "Mesh", &(lists + layers));
        fbx.add("AnimationStack", "Take", "", &properties(take));
        fbx.add("AnimationLayer", "", "", "");
        fbx.connect(3, 2, "");
        fbx
    }

    fn add(&mut self, class: &str, name: &str, kind: &str, body: &str) -> u32 {
        self.last += 1;
        self.objects += &format!("{class}: {}, \"{class}::{name}\", \"{kind}\" {{\n{body}\n}}\n", self.last);
        self.last
    }

    fn connect(&mut self, from: u32, to: u32, property: &str) {
        self.connections += &match property {
            "" => format!("C: \"OO\",{from},{to}\n"),
            _ => format!("C: \"OP\",{from},{to}, \"{property}\"\n"),
        };
    }

    fn node(&mut self, name: &str, parent: u32, stated: &str) -> u32 {
        let node = self.add("Model", name, "Null", &properties(stated));
        self.connect(node, parent, "");
        node
    }

    fn triangle(&mut self, name: &str, parent: u32, stated: &str) -> u32 {
        let node = self.node(name, parent, stated);
        self.connect(1, node, "");
        node
    }

    /// Adds an object that belongs to `owner`.
    fn attach(&mut self, owner: u32, class: &str, kind: &str, body: &str) -> u32 {
        let object = self.add(class, "", kind, body);
        self.connect(object, owner, "");
        object
    }

    fn painted(&mut self, stated: &str) -> u32 {
        let node = self.triangle("", 0, "");
        self.attach(node, "Material", "", &format!("ShadingModel: \"phong\"\n{}", properties(stated)))
    }

    fn texture(&mut self, material: u32, property: &str, stated: &str) {
        let texture = self.add("Texture", "", "", &format!("FileName: \"a.png\"\n{}", properties(stated)));
        self.connect(texture, material, property);
    }

    /// Weighs the triangle's first vertex to `bones`.
    fn skin(&mut self, bones: &[u32]) {
        let skin = self.attach(1, "Deformer", "Skin", "");
        let identity = glam::DMat4::IDENTITY.to_cols_array();
        let binds = array("Transform", &identity) + &array("TransformLink", &identity);
        for &bone in bones {
            let body = array("Indexes", &[0]) + &array("Weights", &[1]) + &binds;
            let cluster = self.attach(skin, "Deformer", "Cluster", &body);
            self.connect(bone, cluster, "");
        }
    }

    /// Linear keys of seconds and values, for a number or a vector's X.
    fn key(&mut self, object: u32, property: &str, keys: &[(f64, f64)]) {
        let (times, values): (Vec<_>, Vec<_>) = keys.iter().map(|key| (key.0 * SECOND, key.1)).unzip();
        let flags = array("KeyAttrFlags", &[4]) + &array("KeyAttrDataFloat", &[0; 4]);
        let body = array("KeyTime", &times) + &array("KeyValueFloat", &values) + &flags;
        let curve = self.add("AnimationCurve", "", "", &(body + &array("KeyAttrRefCount", &[keys.len()])));
        let value = self.attach(3, "AnimationCurveNode", "", "");
        self.connect(value, object, property);
        self.connect(curve, value, "d|X");
    }

    fn load(&self) -> Model {
        let (folder, unit) = (Folder::new(), properties("UnitScaleFactor=100"));
        folder.png("a.png", [255; 4]);
        let head = format!("FBXHeaderExtension: {{\nFBXVersion: 7500\n}}\nGlobalSettings: {{\n{unit}}}");
        let text =
            format!("{head}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n", self.objects, self.connections);
        folder.load("a.fbx", text).unwrap()
    }
}

fn array(name: &str, values: &[impl ToString]) -> String {
    let listed: Vec<_> = values.iter().map(ToString::to_string).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), listed.join(","))
}

/// From `Name=value; Name=value`.
fn properties(stated: &str) -> String {
    let pairs = stated.split("; ").filter_map(|pair| pair.split_once('='));
    let lines: Vec<_> =
        pairs.map(|(name, value)| format!("P: \"{name}\", \"\", \"\", \"A\",{value}\n")).collect();
    format!("Properties70: {{\n{}}}\n", lines.concat())
}

fn only_channel(model: &Model, is_wanted: fn(&ChannelTarget) -> bool) -> &Channel {
    model.animations[0].channels.iter().find(|channel| is_wanted(&channel.target)).unwrap()
}

#[test]
fn opacity_is_read_in_each_way_that_exporters_state_it() {
    for (stated, opacity) in [
        ("TransparencyFactor=0.75; Opacity=0.25", 0.25),
        ("TransparencyFactor=0.75", 0.25),
        ("TransparencyFactor=1; TransparentColor=0.5,0.5,0.5", 0.5),
        ("TransparencyFactor=1; TransparentColor=0,0,0", 1.0),
        ("TransparencyFactor=0; TransparentColor=1,1,1", 1.0),
        ("TransparencyFactor=1; TransparentColor=1,1,1; Opacity=0", 0.0),
        ("Opacity=0", 1.0),
    ] {
        let mut fbx = Fbx::new();
        fbx.painted(stated);
        assert_eq!(material(&fbx.load()).base_color.w, opacity, "{stated}");
    }
}

#[test]
fn a_map_is_scaled_by_its_factor_or_reported() {
    for factor in [0.0, 0.5] {
        let mut fbx = Fbx::new();
        let paint =
            fbx.painted(&format!("EmissiveColor=0,0,0; EmissiveFactor={factor}; DiffuseFactor={factor}"));
        fbx.texture(paint, "EmissiveColor", "");
        fbx.texture(paint, "DiffuseColor", "");
        let model = fbx.load();
        assert_eq!(
            [material(&model).emissive, material(&model).base_color.truncate()],
            [Vec3::splat(factor); 2]
        );
        assert_eq!(model.warnings, [""; 0]);
    }
    let mut fbx = Fbx::new();
    let paint = fbx.painted("");
    fbx.texture(paint, "DisplacementColor", "");
    fbx.key(paint, "EmissiveFactor", &[(0.0, 0.0), (1.0, 1.0)]);
    assert_warned(&fbx.load(), "DisplacementColor");
    assert_warned(&fbx.load(), "keys of a material's EmissiveFactor");
}

#[test]
fn every_uv_set_and_joint_weight_is_kept() {
    let set = |set: u32| {
        let kinds = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
        format!("LayerElementUV: {set} {{\nName: \"set{set}\"\n{kinds}\n{}}}\n", array("UV", &[set; 6]))
    };
    let mut fbx = Fbx::with(&[0, 1, 2].map(set).concat(), "");
    let paint = fbx.painted("");
    fbx.texture(paint, "DiffuseColor", "UVSet=\"set2\"");
    let bones = [(); 8].map(|()| fbx.node("", 0, ""));
    fbx.skin(&bones);
    let model = fbx.load();
    let (read, geometry) = (material(&model).textures[&TextureSlot::BaseColor].uv_set, geometry(&model));
    assert_eq!((geometry.uvs.iter().len(), geometry.uvs[read.into()][0]), (3, Vec2::new(2.0, -1.0)));
    assert_eq!(geometry.influences(0).map(|(_, weight)| weight).collect::<Vec<_>>(), [0.125; 8]);
    assert_eq!(geometry.influences(1).collect::<Vec<_>>(), [(8, 1.0)]);
}

#[test]
fn what_was_hidden_is_not_drawn_and_its_joints_stay() {
    let mut fbx = Fbx::new();
    fbx.triangle("Shown", 0, "");
    fbx.triangle("Collider", 0, "Visibility=0");
    let group = fbx.node("Group", 0, "Visibility=0");
    fbx.triangle("Inside", group, "");
    let parent = fbx.triangle("Parent", 0, "Visibility=0");
    fbx.triangle("Follower", parent, "");
    fbx.triangle("Independent", parent, "Visibility Inheritance=0");
    let (layered, layer) = (
        fbx.triangle("Layered", 0, ""),
        fbx.add("CollectionExclusive", "", "DisplayLayer", &properties("Show=0")),
    );
    fbx.connect(layered, layer, "");
    let levels = fbx.node("Levels", 0, "");
    fbx.attach(levels, "NodeAttribute", "LodGroup", "");
    fbx.triangle("Fine", levels, "");
    fbx.triangle("Coarse", levels, "");
    let rig = fbx.node("Rig", 0, "Visibility=0");
    fbx.triangle("Handle", rig, "");
    let bone = fbx.node("Bone", rig, "");
    fbx.skin(&[bone]);

    let (model, mut is_hidden) = (fbx.load(), Vec::new());
    for node in &model.nodes {
        is_hidden.push(node.hidden || node.parent.is_some_and(|parent| is_hidden[parent as usize]));
    }
    let shown = model
        .nodes
        .iter()
        .zip(is_hidden)
        .filter(|(node, is_hidden)| !is_hidden && (node.mesh.is_some() || node.name == "Bone"));
    assert_eq!(
        shown.map(|(node, _)| &node.name).collect::<Vec<_>>(),
        ["Shown", "Independent", "Fine", "Bone"]
    );
}

#[test]
fn keyed_visibility_is_a_channel() {
    let mut fbx = Fbx::new();
    let node = fbx.triangle("", 0, "Visibility=0");
    fbx.key(node, "Visibility", &[(0.0, 0.0), (1.0, 1.0), (2.0, 1.0)]);
    let model = fbx.load();
    let shown = only_channel(&model, |target| matches!(target, ChannelTarget::Visible { node: 0 }));
    assert_eq!((&shown.times[..2], &shown.values[..2]), (&[0.0, 0.5][..], &[0.0, 1.0][..]));
    assert!(model.nodes[0].hidden);
}

#[test]
fn cameras_and_lights_follow_their_targets() {
    for kind in ["Camera", "Light"] {
        let mut fbx = Fbx::new();
        let crane = fbx.node("Crane", 0, "Lcl Rotation=0,90,30");
        let (eye, rail) = (fbx.node("Eye", crane, ""), fbx.node("Rail", 0, "Lcl Translation=0,0,-4"));
        let target = fbx.node("Target", rail, "");
        fbx.attach(eye, "NodeAttribute", kind, "");
        fbx.connect(target, eye, "LookAtProperty");
        fbx.key(target, "Lcl Translation", &[(0.0, 0.0), (2.0, 8.0)]);
        let model = fbx.load();
        let [crane, eye] = [0, 1].map(|node| model.nodes[node].transform.rotation);
        assert!((crane * eye).angle_between(DQuat::IDENTITY) < 1e-6, "{kind}");
        let turns = only_channel(&model, |target| matches!(target, ChannelTarget::Rotation { node: 1 }));
        assert_eq!(turns.times.len(), 61);
        for (time, turn) in turns.times.iter().zip(turns.values.chunks(4)) {
            let forward = crane * DQuat::from_slice(turn) * DVec3::NEG_Z;
            assert!(forward.abs_diff_eq(DVec3::new(*time, 0.0, -1.0).normalize(), 1e-6), "{kind} at {time}");
        }
    }
}

#[test]
fn zooms_and_dimmers_are_channels() {
    let mut fbx = Fbx::new();
    let [eye, lamp] = [(); 2].map(|()| fbx.node("", 0, ""));
    let film = "ApertureMode=3; FilmWidth=1; FilmHeight=1; AspectWidth=1; AspectHeight=1; FocalLength=50";
    let camera = fbx.attach(eye, "NodeAttribute", "Camera", &properties(film));
    let light = fbx.attach(lamp, "NodeAttribute", "Light", &properties("Intensity=100"));
    fbx.key(camera, "FocalLength", &[(0.0, 12.7), (1.0, 50.0)]);
    fbx.key(light, "Intensity", &[(0.0, 0.0), (1.0, 300.0)]);
    let model = fbx.load();
    let fov = &only_channel(&model, |target| matches!(target, ChannelTarget::Camera { .. })).values;
    assert!(
        (fov[0].to_degrees() - 90.0).abs() < 1e-4
            && (fov[30].to_degrees() - model.cameras[0].fov).abs() < 1e-4
    );
    assert_eq!(
        only_channel(&model, |target| matches!(target, ChannelTarget::Light { .. })).values,
        [0.0, 3.0]
    );
    assert_eq!(model.warnings, [""; 0]);
}

#[test]
fn a_take_is_cut_to_its_start_and_stop() {
    for (start, stop, times, places) in [
        (1.0, 3.0, [0.0, 2.0].as_slice(), [10.0, 30.0].as_slice()),
        (-1.0, 5.0, &[0.0, 1.0, 5.0, 6.0], &[0.0, 0.0, 40.0, 40.0]),
    ] {
        let mut fbx = Fbx::with("", &format!("LocalStart={}; LocalStop={}", start * SECOND, stop * SECOND));
        let node = fbx.triangle("", 0, "");
        fbx.key(node, "Lcl Translation", &[(0.0, 0.0), (4.0, 40.0)]);
        let model = fbx.load();
        let moves = only_channel(&model, |target| matches!(target, ChannelTarget::Translation { .. }));
        let found: Vec<_> = moves.values.iter().copied().step_by(3).collect();
        assert_eq!((&moves.times[..], &found[..]), (times, places));
    }
}
