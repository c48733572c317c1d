//! 3MF.

use glam::Vec4;
use longshot_scene::asset::TextureSlot;

use crate::support::*;

const POINTS: &str =
    "<vertices><vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/><vertex x='0' y='1' z='0'/></vertices>";

fn triangle(object: &str, face: &str) -> String {
    format!(
        "<object id='1' {object}><mesh>{POINTS}<triangles><triangle v1='0' v2='1' v3='2' {face}/></triangles></mesh></object>"
    )
}

fn part(resources: &str, build: &str) -> String {
    format!("<model unit='centimeter'><resources>{resources}</resources><build>{build}</build></model>")
}

pub(crate) fn package(part: &[u8], others: &[(&str, &[u8])]) -> Vec<u8> {
    let relationships =
        b"<Relationships><Relationship Target='/3D/main%20part.model' Type='a/3dmodel'/></Relationships>";
    zip(&[others, &[("_rels/.rels", relationships), ("3D/main part.model", part)]].concat())
}

const ITEM: &str = "<item objectid='1'/>";
const GROUPS: &str = "<m:pbmetallicdisplayproperties id='9'><m:pbmetallic metallicness='1' roughness='0.25'/></m:pbmetallicdisplayproperties>\
    <basematerials id='2' displaypropertiesid='9'><base name='Red' displaycolor='#FF000000'/><base name='Blue' displaycolor='#0000ff'/></basematerials>\
    <m:colorgroup id='3'><m:color color='#00FF00'/><m:color color='#FFFFFF80'/></m:colorgroup>\
    <m:texture2d id='4' path='/3D/a.png'/><m:texture2dgroup id='5' texid='4'><m:tex2coord u='0' v='0.25'/></m:texture2dgroup>\
    <m:multiproperties id='6' pids='2 5'><m:multi pindices='1 0'/></m:multiproperties>\
    <m:compositematerials id='7' matid='2' matindices='0 1'><m:composite values='0.1 0.3'/></m:compositematerials>";

/// A part with every kind of property, and components.
pub(crate) fn everything() -> String {
    let faces = ["pid='3' p1='0' p2='1' p3='1'", "pid='5' p1='0'", "pid='6' p1='0'", "pid='7' p1='0'"];
    let faces = faces.join("/><triangle v1='0' v2='2' v3='1' ");
    let whole = "<object id='8'><components><component objectid='1' transform='1 0 0 1 1 0 0 0 1 5 0 0'/></components></object>";
    part(
        &[GROUPS, &triangle("pid='2' pindex='0'", &faces), whole].concat(),
        "<item objectid='8'/><item objectid='1'/>",
    )
}

#[test]
fn components_of_other_parts_stand_up_at_their_size() {
    let whole = "<object id='1' name='Pair'><components><component p:path='/3D/b.model' objectid='1'/>\
        <component p:path='/3D/b.model' objectid='1' transform='0 1 0 -1 0 0 0 0 1 0 0 3'/></components></object>";
    let (first, other) = (
        part(whole, "<item objectid='1' transform='1 0 0 0 1 0 0 0 1 10 0 0'/>"),
        part(&triangle("", ""), ""),
    );
    let model = load("a.3MF", package(first.as_bytes(), &[("3D/b.model", other.as_bytes())]));
    assert_bounds(&model, [0.09, 0.0, -0.01], [0.11, 0.03, 0.0]);
    assert_eq!((model.nodes.name(0), model.nodes.len(), model.meshes.len()), ("Pair", 3, 1));
}

#[test]
fn every_kind_of_property_colours_its_triangles() {
    let png = Folder::new().png("a.png", [255, 0, 0, 128]);
    let read = |object, face| {
        load(
            "a.3mf",
            package(
                part(&(GROUPS.to_owned() + &triangle(object, face)), ITEM).as_bytes(),
                &[("3D/a.png", &png)],
            ),
        )
    };
    let red = material(&read("pid='2' pindex='0'", "")).clone();
    assert_eq!(
        (&*red.name, red.base_color, red.metallic, red.roughness),
        ("Red", Vec4::new(1.0, 0.0, 0.0, 1.0), 1.0, 0.25)
    );
    assert_eq!(material(&read("pid='2' pindex='0'", "p1='1'")).name, "Blue");
    assert_eq!(
        geometry(&read("", "pid='3' p1='0' p2='1' p3='1'")).colors[..2],
        [Vec4::new(0.0, 1.0, 0.0, 1.0), Vec4::ONE]
    );
    assert!(
        geometry(&read("", "pid='7' p1='0'")).colors[0].abs_diff_eq(Vec4::new(0.25, 0.0, 0.75, 1.0), 1e-6)
    );
    let pictured = read("", "pid='5' p1='0'");
    assert_eq!(
        (texel(&pictured, TextureSlot::BaseColor), geometry(&pictured).uvs[0][0].y),
        ([255, 0, 0, 128], 0.75)
    );
    assert_eq!(texel(&read("", "pid='6' p1='0'"), TextureSlot::BaseColor), [188, 0, 187, 255]);
}

#[test]
fn a_slicer_s_project_has_its_names_and_filaments() {
    let files: [(_, &[u8]); 2] = [
        ("Metadata/project_settings.config", br##"{"filament_colour": ["#FF0000", "#00FF00", "#0000FF"]}"##),
        ("Metadata/model_settings.config", b"<config><object id='1'><metadata key='name' value='Boat'/><metadata key='extruder' value='2'/></object></config>"),
    ];
    for (face, color) in [
        ("", [0.0, 1.0, 0.0, 1.0]),
        ("paint_color='4'", [1.0, 0.0, 0.0, 1.0]),
        ("paint_color='0C0C42'", [0.0, 0.0, 1.0, 1.0]),
    ] {
        let model = load("a.3mf", package(part(&triangle("", face), ITEM).as_bytes(), &files));
        assert_eq!((model.nodes.name(0), material(&model).base_color.to_array()), ("Boat", color));
    }
}

#[test]
fn faults_are_named() {
    let whole = part(&triangle("", ""), ITEM);
    let refused = |part: &str, cause| assert_refused("a.3mf", package(part.as_bytes(), &[]), cause);
    refused(&whole[..whole.len() - 8], "main part.model: line 1: the file is truncated");
    refused(&whole.replace("v3='2'", "v3='3'"), "index 3 is past the last of 3");
    refused(&whole.replace("centimeter", "ell"), "`ell` is not a unit");
    refused(&whole.replace("objectid='1'", "objectid='2'"), "no object 2");
    refused(
        &part("<object id='1'><components><component objectid='1'/></components></object>", ITEM),
        "instance of itself",
    );
    assert_refused("a.3mf", &package(whole.as_bytes(), &[])[..200], "truncated");
    assert_refused("a.3mf", zip(&[("a.txt", b"a")]), "not 3MF");
}
