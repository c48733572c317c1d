//! USD in and out.

use glam::Vec4;
use longshot_formats::{LoadOptions, load_model};
use longshot_scene::asset::{NodeLightKind, Reading, TextureSlot};

use crate::fixtures::Gltf;
use crate::support::*;

const START: &str = "#usda 1.0\n(\nmetersPerUnit = 1\ndefaultPrim = \"A\"\n)\n";

/// A textured, skinned triangle that moves, instances of a variant, a camera and a light.
pub(crate) const EVERYTHING: &str = r#"#usda 1.0
(
    metersPerUnit = 1
    timeCodesPerSecond = 10
)
def SkelRoot "A" {
    def Skeleton "Bones" {
        uniform token[] joints = ["Arm"]
        uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
        uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
        rel skel:animationSource = <Moves>
        def SkelAnimation "Moves" {
            uniform token[] joints = ["Arm"]
            float3[] translations.timeSamples = {0: [(0, 0, 0)], 10: [(0, 0, 4)]}
        }
    }
    def Mesh "Sail" {
        point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        uniform token subdivisionScheme = "none"
        texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = "vertex")
        int[] primvars:skel:jointIndices = [0]
        float[] primvars:skel:jointWeights = [1]
        rel skel:skeleton = <../Bones>
        rel material:binding = </Paint>
    }
}
def Material "Paint" {
    token outputs:surface.connect = <Surface.outputs:surface>
    def Shader "Surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = <../Picture.outputs:rgb>
        float inputs:roughness = 0.25
    }
    def Shader "Picture" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @a.png@
    }
}
class "Stone" (variantSets = "size"; variants = {string size = "small"}) {
    variantSet "size" = {
        "small" { def Cube "Shape" { double size = 0.5 } }
        "large" { def Cube "Shape" { double size = 8 } }
    }
}
def PointInstancer "Stones" {
    rel prototypes = <Stone>
    int[] protoIndices = [0, 0, 0]
    point3f[] positions = [(-1, 0.25, 0.25), (-2, 0.25, 0.25), (-9, 0, 0)]
    int64[] invisibleIds = [2]
    def Xform "Stone" (references = </Stone>; instanceable = true) {}
}
def Camera "Eye" {
    float focalLength = 10
    float verticalAperture = 20
}
def RectLight "Window" {
    float inputs:intensity = 100
    float inputs:width = 2
}
"#;

/// A cube that wears [`MATERIAL_X`], from `a.mtlx`, and overrides its metal.
pub(crate) const WEARER: &str = r#"#usda 1.0
def Cube "A" { rel material:binding = </Looks/Paint> }
def Scope "Looks" (references = @a.mtlx@</MaterialX/Materials>) { over "Paint" { float inputs:metalness = 1 } }
"#;

pub(crate) const MATERIAL_X: &str = r#"<materialx version="1.38" fileprefix="maps/">
  <nodegraph name="Graph">
    <input name="picture" type="filename" value="a.png" colorspace="srgb_texture"/>
    <image name="Wood" type="color3"><input name="file" type="filename" interfacename="picture"/></image>
    <multiply name="Tinted" type="color3">
      <input name="in1" type="color3" nodename="Wood"/><input name="in2" type="color3" value="1, 0.5, 0"/>
    </multiply>
    <output name="color" type="color3" nodename="Tinted"/>
  </nodegraph>
  <standard_surface name="Surface" type="surfaceshader">
    <input name="base_color" type="color3" nodegraph="Graph" output="color"/>
    <input name="specular_roughness" type="float" value="0.75"/>
    <input name="metalness" type="float" value="0"/>
  </standard_surface>
  <surfacematerial name="Paint" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="Surface"/>
  </surfacematerial>
</materialx>"#;

#[test]
fn a_material_x_file_is_a_layer_of_materials() {
    let folder = Folder::new();
    folder.write("maps/a.png", Folder::new().png("a.png", [1, 2, 3, 255]));
    folder.write("a.mtlx", MATERIAL_X);
    let model = folder.load("a.usda", WEARER).unwrap();
    let own = material(&model);
    assert_eq!((texel(&model, TextureSlot::BaseColor), &model.warnings[..]), ([1, 2, 3, 255], &[][..]));
    assert_eq!((own.base_color, own.roughness, own.metallic), (Vec4::new(1.0, 0.5, 0.0, 1.0), 0.75, 1.0));
    folder.write("a.mtlx", MATERIAL_X.replace("specular_roughness", "sheen"));
    assert_warned(&folder.load("a.usda", WEARER).unwrap(), "its sheen is not shown");
    folder.write("a.mtlx", &MATERIAL_X[..200]);
    assert_warned(&folder.load("a.usda", WEARER).unwrap(), "a.mtlx: line 4: the file is truncated");
}

#[test]
fn a_stage_comes_back_from_each_kind_of_file() {
    let folder = Folder::new();
    folder.png("a.png", [1, 2, 3, 255]);
    folder.write("a.usda", EVERYTHING);
    for name in ["b.usda", "b.usdc", "b.usdz"] {
        assert_eq!(convert(&folder, "a.usda", name), [""; 0]);
    }
    for name in ["a.usda", "b.usda", "b.usdc", "b.usdz"] {
        let model = load_model(&folder.path(name), &LoadOptions::default()).unwrap();
        assert_eq!((corners(&model).len(), &model.warnings[..]), (75, &[][..]), "{name}");
        assert_eq!(
            (texel(&model, TextureSlot::BaseColor), material(&model).roughness),
            ([1, 2, 3, 255], 0.25)
        );
        assert_eq!(model.lights[0].kind, NodeLightKind::Area { size: [2.0, 1.0].into() });
        assert!(
            (model.cameras[0].fov - 90.0).abs() < 1e-3 && (model.lights[0].intensity - 200.0).abs() < 1e-2
        );
        assert_posed(&folder.path(name), 0.5, [-2.25, 0.0, 0.0], [1.0, 1.0, 2.0]);
    }
}

#[test]
fn a_rigged_gltf_moves_the_same_as_usd() {
    let folder = Folder::new();
    folder.write("a.glb", Gltf::everything(&folder.png("a.png", [9; 4])).glb());
    convert(&folder, "a.glb", "b.usdz");
    for time in [0.0, 0.25, 0.75] {
        let bounds = posed_bounds(&folder.path("a.glb"), time);
        assert_posed(&folder.path("b.usdz"), time, bounds.min.into(), bounds.max.into());
    }
}

#[test]
fn a_variant_can_be_chosen() {
    let folder = Folder::new();
    let choice = folder.load("a.usda", EVERYTHING).unwrap().choices.pop().unwrap();
    assert_eq!((&*choice.name, &*choice.taken), ("Stone: size in /Stones", "small"));
    let mut reading = Reading::default();
    reading.choose(&choice.name, "large");
    let model = load_model(&folder.path("a.usda"), &LoadOptions::default().read_as(&reading)).unwrap();
    assert_bounds(&model, [-6.0, -3.75, -3.75], [3.0, 4.25, 4.25]);
}

#[test]
fn opinions_have_the_strength_that_usd_gives_them() {
    let (folder, size) = (Folder::new(), |size: u32| format!("{{ double size = {size} }}"));
    folder.write("parts/referred.usda", format!("{START}def Cube \"A\" {}", size(4)));
    folder.write("parts/loaded.usda", format!("{START}def Cube \"A\" {}", size(5)));
    folder.write("under.usda", format!("{START}over \"A\" {}", size(1)));
    let arcs = [
        "inherits = </Class>",
        "variantSets = \"set\"",
        "references = @parts/referred.usda@",
        "payload = @parts/loaded.usda@",
        "specializes = </Base>",
    ];
    for strongest in 1..=6_usize {
        let text = format!(
            "{}class \"Class\" {}\nclass \"Base\" {}\ndef Cube \"A\" (variants = {{string set = \"v\"}}\n{}) {{ variantSet \"set\" = {{ \"v\" {} }} }}",
            if strongest == 1 {
                START.replace("(\n", "(\nsubLayers = [@under.usda@]\n")
            } else {
                START.into()
            },
            size(2),
            size(6),
            arcs[strongest.saturating_sub(2)..].join("\n"),
            size(3),
        );
        let half = strongest as f64 / 2.0;
        assert_bounds(&folder.load("a.usda", text).unwrap(), [-half; 3], [half; 3]);
    }
}

#[test]
fn what_is_not_shown_is_a_warning() {
    let prims = "def Cube \"A\" (references = [@gone.usda@, </A>]) { color3f[] primvars:displayColor = [(1, 0, 0)] }\ndef Volume \"Smoke\" {}";
    let model = load("a.usda", [START, prims].concat());
    assert_eq!(material(&model).base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
    ["gone.usda was not found", "refers to itself", "a Volume is not shown"]
        .into_iter()
        .for_each(|own| assert_warned(&model, own));
}

#[test]
fn faults_are_named() {
    assert_refused("a.usda", &EVERYTHING[..300], "line 10: expected a value, but the file ends");
    assert_refused("a.usd", "PXR-USDC\0\x08\0", "cut short");
    assert_refused("a.usd", "solid", "not USD");
    assert_refused("a.usda", START.to_owned() + &"def \"A\" {".repeat(300), "more than 200 deep");
    let instance = |name, at: u32| {
        format!("def Xform \"{name}\" (references = </P{}>; instanceable = true) {{}}\n", at + 1)
    };
    let doubling =
        (0..30).map(|at| format!("def Xform \"P{at}\" {{ {} {} }}\n", instance("L", at), instance("R", at)));
    assert_refused("a.usda", START.to_owned() + &String::from_iter(doubling), "more than 20000000 nodes");
}
