//! Collada.

use glam::{DVec3, Vec4};
use longshot_scene::asset::{AlphaMode, NodeLightKind, TextureSlot, Topology};

use crate::support::*;

fn source(id: &str, stride: usize, numbers: &str) -> String {
    let kind = if numbers.starts_with(char::is_alphabetic) { "Name" } else { "float" };
    format!(
        "<source id='{id}'><{kind}_array>{numbers}</{kind}_array>\
         <technique_common><accessor stride='{stride}'/></technique_common></source>"
    )
}

fn mesh(id: &str, points: &str, rest: &str) -> String {
    format!(
        "<library_geometries><geometry id='{id}'><mesh>{}<vertices><input semantic='POSITION' source='#points'/>\
         </vertices>{rest}</mesh></geometry></library_geometries>",
        source("points", 3, points)
    )
}

const POINTS: &str = "0 0 0 1 0 0 0 1 0";
const FACE: &str = "<triangles material='m'><input semantic='VERTEX' offset='0'/><p>0 1 2</p></triangles>";
const DRAWN: &str = "<instance_geometry url='#g'><bind_material><technique_common>\
    <instance_material symbol='m' target='#m'><bind_vertex_input semantic='UV' input_set='7'/></instance_material>\
    </technique_common></bind_material></instance_geometry>";

fn file(asset: &str, libraries: &str, nodes: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<COLLADA><asset>{asset}</asset>{libraries}<library_visual_scenes>\n\
         <visual_scene id='s'>{nodes}</visual_scene></library_visual_scenes></COLLADA>"
    )
}

fn effect(profile: &str) -> String {
    format!(
        "<library_materials><material id='m'><instance_effect url='#m'/></material></library_materials>\
         <library_effects><effect id='m'><profile_COMMON>{profile}</profile_COMMON></effect></library_effects>"
    )
}

fn animation(
    id: &str,
    target: &str,
    [times, values, ways]: [&str; 3],
    tangents: Option<[&str; 2]>,
) -> String {
    let tangents = ["IN_TANGENT", "OUT_TANGENT"]
        .into_iter()
        .zip(tangents.into_iter().flatten())
        .map(|(name, own)| (name, 2, own));
    let all: Vec<_> = [("INPUT", 1, times), ("OUTPUT", 1, values), ("INTERPOLATION", 1, ways)]
        .into_iter()
        .chain(tangents)
        .collect();
    let sources = all.iter().map(|(name, stride, own)| source(name, *stride, own));
    let inputs = all.iter().map(|(name, ..)| format!("<input semantic='{name}' source='#{name}'/>"));
    format!(
        "<library_animations><animation id='{id}'>{}<sampler id='{id}'>{}</sampler>\
         <channel source='#{id}' target='{target}'/></animation></library_animations>",
        String::from_iter(sources),
        String::from_iter(inputs)
    )
}

/// A triangle that morphs, whose top follows a joint that slides and turns, with a camera and a light.
pub(crate) fn everything() -> String {
    let controllers = format!(
        "<library_controllers><controller id='morph'><morph source='#g'>{}{}<targets>\
         <input semantic='MORPH_TARGET' source='#targets'/><input semantic='MORPH_WEIGHT' source='#shares'/></targets>\
         </morph></controller><controller id='skin'><skin source='#morph'>\
         <bind_shape_matrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</bind_shape_matrix>{}{}{}<joints>\
         <input semantic='JOINT' source='#joints'/><input semantic='INV_BIND_MATRIX' source='#binds'/></joints>\
         <vertex_weights><input semantic='JOINT' offset='0'/><input semantic='WEIGHT' source='#weights' offset='1'/>\
         <vcount>0 1 1</vcount><v>-1 0 0 0</v></vertex_weights></skin></controller></library_controllers>",
        source("targets", 1, "wide"),
        source("shares", 1, "0"),
        source("joints", 1, "bone"),
        source("binds", 16, "1 0 0 0 0 1 0 -1 0 0 1 0 0 0 0 1"),
        source("weights", 1, "1"),
    );
    let libraries = [
        mesh("g", POINTS, FACE),
        mesh("wide", "0 0 0 3 0 0 0 1 0", ""),
        controllers,
        effect("<phong><diffuse><color>1 0 0 1</color></diffuse><shininess><float>30</float></shininess></phong>"),
        animation("slide", "Bone/at.Z", ["0 1", "0 4", "BEZIER BEZIER"], Some([".0 0 .6667 4", ".3333 0 1 4"])),
        animation("turn", "Bone/turn.ANGLE", ["1 2", "0 360", "LINEAR LINEAR"], None),
        animation("swell", "shares(0)", ["0 1", "0 1", "STEP STEP"], None),
        "<library_cameras><camera id='c'><optics><technique_common><perspective><xfov>90</xfov>\
         <aspect_ratio>2</aspect_ratio><znear>1</znear></perspective></technique_common></optics></camera></library_cameras>\
         <library_lights><light id='l'><technique_common><spot><color>4 2 0</color><falloff_angle>60</falloff_angle></spot>\
         </technique_common></light></library_lights>"
            .into(),
    ];
    let nodes = "<node id='Bone' sid='bone'><translate sid='at'>0 1 0</translate><rotate sid='turn'>0 0 1 0</rotate></node>\
        <node id='Body'><instance_controller url='#skin'><skeleton>#Bone</skeleton></instance_controller></node>\
        <node id='Eye'><lookat>0 0 5 0 0 0 0 1 0</lookat><instance_camera url='#c'/><instance_light url='#l'/></node>";
    file("<unit meter='1'/><up_axis>Y_UP</up_axis>", &libraries.concat(), nodes)
}

#[test]
fn skins_morphs_and_curves_play() {
    let folder = Folder::new();
    let model = folder.load("a.dae", everything()).unwrap();
    assert_eq!((&model.warnings[..], material(&model).base_color), (&[][..], Vec4::new(1.0, 0.0, 0.0, 1.0)));
    for (time, min, max) in [
        (0.0, [0.0; 3], [2.0, 2.0, 0.0]),
        (0.2, [0.0; 3], [2.0, 2.0, 0.416]),
        (1.0, [0.0; 3], [6.0, 2.0, 4.0]),
        (1.2, [-0.951, 0.0, 0.0], [6.0, 1.309, 4.0]),
    ] {
        assert_posed(&folder.path("a.dae"), time, min, max);
    }
    assert!((model.cameras[0].fov - 53.13).abs() < 0.01);
    let light = model.lights[0];
    assert!(matches!(light.kind, NodeLightKind::Spot { outer_angle: 30.0, .. }) && light.intensity == 4.0);
}

#[test]
fn clips_are_cut_from_the_animations_that_they_name() {
    let clips = "<library_animation_clips><animation_clip name='Half' start='1.5' end='2'>\
        <instance_animation url='#turn'/></animation_clip></library_animation_clips></COLLADA>";
    let model = load("a.dae", everything().replace("</COLLADA>", clips));
    let [clip] = &model.animations[..] else { panic!() };
    let turn = &clip.channels[1];
    assert_eq!((&*clip.name, turn.times[0], turn.times.last()), ("Half", 0.0, Some(&0.5)));
    assert!((turn.values[2].abs() - 1.0).abs() < 1e-9);
}

#[test]
fn axes_units_instances_and_shear_place_the_mesh() {
    let libraries =
        format!("{}<library_nodes><node id='part'>{DRAWN}</node></library_nodes>", mesh("g", POINTS, FACE));
    let nodes = "<node><instance_node url='#part'/></node>\
        <node><matrix>1 2 0 10 0 1 0 0 0 0 1 4 0 0 0 1</matrix><instance_node url='#part'/></node>";
    for (up, min, max) in [
        ("Y", [0.0; 3], [6.0, 0.5, 2.0]),
        ("Z", [0.0, 0.0, -0.5], [6.0, 2.0, 0.0]),
        ("X", [-0.5, 0.0, 0.0], [0.0, 6.0, 2.0]),
    ] {
        let model =
            load("a.dae", file(&format!("<unit meter='0,5'/><up_axis>{up}_UP</up_axis>"), &libraries, nodes));
        assert_bounds(&model, min, max);
        assert_eq!(model.meshes.len(), 1);
    }
}

#[test]
fn every_kind_of_face_covers_its_area() {
    let points = "0 0 0 4 0 0 4 4 0 0 4 0 1 1 0 1 2 0 2 2 0 2 1 0";
    for (kind, inside, expected) in [
        ("polylist", "<vcount>4 3</vcount><p>0 1 2 3 4 7 6</p>", 16.5),
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph><p>4 7 6</p>", 15.5),
        ("tristrips", "<p>0 1 3 2</p>", 16.0),
        ("trifans", "<p>0 1 2 3</p>", 16.0),
    ] {
        let faces = format!("<{kind}><input semantic='VERTEX'/>{inside}</{kind}>");
        let corners =
            corners(&load("a.dae", file("", &mesh("g", points, &faces), &format!("<node>{DRAWN}</node>"))));
        let area: f64 = corners.chunks(3).map(|own| (own[1] - own[0]).cross(own[2] - own[0]).z / 2.0).sum();
        assert_eq!(area, expected, "{kind}");
    }
    let lines = mesh("g", points, "<linestrips><input semantic='VERTEX'/><p>0 1 2</p></linestrips>");
    let model = load("a.dae", file("", &lines, &format!("<node>{DRAWN}</node>")));
    assert_eq!((geometry(&model).topology, corners(&model)[3]), (Topology::Lines, DVec3::new(4.0, 4.0, 0.0)));
}

#[test]
fn a_texture_is_found_through_its_sampler_and_read_by_its_set() {
    let folder = Folder::new();
    folder.png("old wood.png", [1, 2, 3, 255]);
    let faces = format!(
        "{}<triangles material='m'><input semantic='VERTEX' offset='0'/><input semantic='TEXCOORD' source='#uv' offset='1' set='7'/>\
         <input semantic='TEXCOORD' source='#uv' offset='2' set='2'/><p>0 1 0 1 1 0 2 1 0</p></triangles>",
        source("uv", 2, "0 0 0.5 0.25")
    );
    let profile = "<newparam sid='a'><surface><init_from>i</init_from></surface></newparam>\
        <newparam sid='b'><sampler2D><source>a</source></sampler2D></newparam>\
        <technique><lambert><diffuse><texture texture='b' texcoord='UV'/></diffuse></lambert></technique>";
    let image = "<library_images><image id='i'><init_from>file:///C:/maps/old%20wood.png</init_from></image></library_images>";
    let libraries = [&mesh("g", POINTS, &faces), &effect(profile), image].concat();
    let model = folder.load("a.dae", file("", &libraries, &format!("<node>{DRAWN}</node>"))).unwrap();
    let set = material(&model).textures[&TextureSlot::BaseColor].uv_set;
    assert_eq!(
        (texel(&model, TextureSlot::BaseColor), geometry(&model).uvs[set.into()][0].to_array()),
        ([1, 2, 3, 255], [0.5, 0.75])
    );
}

#[test]
fn each_exporter_s_transparency_and_sides_are_understood() {
    let read = |tool: &str, faces: &str, inside: &str| {
        let libraries = mesh("g", POINTS, faces) + &effect(&format!("<lambert>{inside}</lambert>"));
        let asset = format!("<contributor><authoring_tool>{tool}</authoring_tool></contributor>");
        material(&load("a.dae", file(&asset, &libraries, &format!("<node>{DRAWN}</node>")))).clone()
    };
    for (tool, mode, color, amount, opacity) in [
        ("Blender", "A_ONE", "0 0 0 0.25", 1.0, 0.25),
        ("Maya", "RGB_ZERO", "0.75 0.75 0.75 1", 1.0, 0.25),
        ("FBX", "RGB_ZERO", "1 1 1 1", 1.0, 1.0),
        ("Google SketchUp 6.4", "", "1 1 1 1", 0.75, 0.25),
    ] {
        let inside = format!(
            "<transparent opaque='{mode}'><color>{color}</color></transparent><transparency><float>{amount}</float></transparency>"
        );
        let own = read(tool, FACE, &inside);
        assert!((own.base_color.w - opacity).abs() < 1e-4 && own.double_sided, "{tool}");
        assert_eq!(own.alpha_mode == AlphaMode::Blend, opacity < 1.0);
    }
    let own = read(
        "SketchUp 14",
        &FACE.replace("0 1 2", "0 1 2 1 0 2"),
        "<diffuse><color>0.5 0.5 0.5 1</color></diffuse>",
    );
    assert!(!own.double_sided && (own.base_color.x - 0.214).abs() < 1e-3);
}

#[test]
fn names_survive_every_encoding() {
    let text = file("", "", "<node name='Café &amp; bar'/>");
    let wide: Vec<_> =
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let declared = text.replace("'1.0'", "'1.0' encoding='ISO-8859-1'");
    for bytes in [wide, latin1(&declared), declared.into(), text.replace('é', "&#xE9;").into()] {
        assert_eq!(load("a.dae", bytes).nodes.name(0), "Café & bar");
    }
}

#[test]
fn faults_are_named() {
    let whole = file("", &mesh("g", POINTS, FACE), &format!("<node id='n'>{DRAWN}</node>"));
    assert_refused("a.dae", &whole[..whole.len() - 10], "line 3: the file is truncated");
    assert_refused("a.dae", whole.replace("0 1 2<", "0 1 3<"), "index 3 is past the last of 3");
    assert_refused("a.dae", whole.replace(DRAWN, "<instance_node url='#n'/>"), "instance of itself");
    assert_refused("a.dae", "<html/>", "not Collada");
    assert_refused("a.dae", "<a>".repeat(100_001), "more than 100000 deep");
    assert_warned(&load("a.dae", whole.replace("#g", "parts.dae#g")), "another file, parts.dae");
    let doubling = (0..30).map(|at| {
        format!("<node id='{at}'>{}</node>", format!("<instance_node url='#{}'/>", at + 1).repeat(2))
    });
    assert_refused("a.dae", file("", "", &String::from_iter(doubling)), "more than 20000000 nodes");
}
