//! Small files of every format.

use base64::Engine;
use serde_json::{Value, json};

pub(crate) const TRIANGLE: [f32; 9] = [0., 0., 0., 1., 0., 0., 0., 1., 0.];

/// A glTF file under construction.
pub(crate) struct Gltf {
    pub(crate) json: Value,
    binary: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle, whose positions are accessor 0.
    pub(crate) fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.floats(&TRIANGLE, "VEC3");
        gltf
    }

    /// A skinned, morphed, textured and animated triangle, with a light, a camera and a variant.
    pub(crate) fn everything(png: &[u8]) -> Self {
        let mut gltf = Self::triangle();
        let uvs = gltf.floats(&[0., 1., 1., 1., 0., 0.], "VEC2");
        let joints = gltf.accessor(&[0_u8, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0], 5121, "VEC4");
        let weights = gltf.floats(&[1., 0., 0., 0., 1., 0., 0., 0., 0.5, 0.5, 0., 0.], "VEC4");
        let indices = gltf.accessor(&[0_u16, 1, 2], 5123, "SCALAR");
        let (times, moves) = (gltf.floats(&[0., 1., 2.], "SCALAR"), gltf.floats(&TRIANGLE, "VEC3"));
        *gltf.primitive() = json!({
            "attributes": { "POSITION": 0, "TEXCOORD_0": uvs, "JOINTS_0": joints, "WEIGHTS_0": weights },
            "indices": indices,
            "material": 0,
            "targets": [{ "POSITION": moves }],
            "extensions": { "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } },
        });
        let pointer = json!({ "KHR_animation_pointer": { "pointer": "/materials/0/emissiveFactor" } });
        let image = gltf.view(png);
        gltf.with(json!({
            "nodes": [
                { "name": "Body", "mesh": 0, "skin": 0, "weights": [0.5], "children": [2, 3] },
                { "name": "Hand", "translation": [0, 1, 0], "camera": 0 },
                { "name": "Arm", "children": [1], "rotation": [0, 0, 0, 1] },
                { "name": "Lamp", "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            ],
            "skins": [{ "joints": [2, 1] }],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } }],
            "images": [{ "bufferView": image }],
            "samplers": [{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }],
            "textures": [{ "source": 0, "sampler": 0 }],
            "materials": [
                {
                    "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "extensions": {
                        "KHR_texture_transform": { "offset": [0.5, 0], "rotation": 1, "scale": [2, 2] } } } },
                    "normalTexture": { "index": 0, "scale": 0.5 },
                    "emissiveFactor": [1, 0.5, 0],
                    "alphaMode": "MASK",
                    "extensions": {
                        "KHR_materials_emissive_strength": { "emissiveStrength": 4 },
                        "KHR_materials_clearcoat": { "clearcoatFactor": 0.25 },
                        "KHR_materials_iridescence": { "iridescenceThicknessMaximum": 800 },
                    },
                },
                { "name": "Flat", "extensions": { "KHR_materials_unlit": {} } },
            ],
            "animations": [{
                "name": "Wave",
                "samplers": [{ "input": times, "output": moves, "interpolation": "STEP" }, { "input": times, "output": times }],
                "channels": [
                    { "sampler": 0, "target": { "node": 1, "path": "translation" } },
                    { "sampler": 1, "target": { "node": 0, "path": "weights" } },
                    { "sampler": 0, "target": { "path": "pointer", "extensions": pointer } },
                ],
            }],
            "extensions": {
                "KHR_lights_punctual": { "lights": [{ "type": "spot", "intensity": 30, "spot": { "outerConeAngle": 0.5 } }] },
                "KHR_materials_variants": { "variants": [{ "name": "Plain" }] },
            },
        }))
    }

    /// Replaces top-level properties.
    pub(crate) fn with(mut self, properties: Value) -> Self {
        self.json.as_object_mut().unwrap().extend(properties.as_object().unwrap().clone());
        self
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], code: u32, kind: &str) -> usize {
        let count = values.len() / kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        let view = self.view(bytemuck::cast_slice(values));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": code, "count": count, "type": kind }),
        )
    }

    pub(crate) fn floats(&mut self, values: &[f32], kind: &str) -> usize {
        self.accessor(values, 5126, kind)
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    /// As `.gltf`, with its data in a URI.
    pub(crate) fn text(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len(), "uri": format!("data:application/octet-stream;base64,{data}") }]);
        json.to_string()
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        let mut json = json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = 28 + json.len() + self.binary.len();
        [
            b"glTF",
            &word(2)[..],
            &word(length),
            &word(json.len()),
            b"JSON",
            &json,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }
}

pub(crate) const OBJ: &str = "\
mtllib model.mtl
o Café
v 0 0 0
v 2 1 0
v 0 2 0
v 1 1 0
vt 0 0
vt 1 0.25
vn 0 0 1
usemtl red paint
f 1/1/1 2/2/1 -2/1/-1 -1/2/1
o Wire
l 1 2 \\
  3
p 4 # a comment
";

pub(crate) const MTL: &str = "newmtl red paint\nKd 1 0 0\nNs 30\nd 0.5\nmap_bump -bm 2 -s 2 2 1 bump.png\n";

pub(crate) const STL: &str = "\
solid Café
facet normal 0 0 0
outer loop
vertex 0 0 0
vertex 1 0 0
vertex 0 1.0e+00 0
endloop
endfacet
endsolid Café
";

/// One triangle, with `header` and the two bytes that may hold a colour.
pub(crate) fn binary_stl(header: &[u8], attribute: u16) -> Vec<u8> {
    let mut file = header.to_vec();
    file.resize(80, b' ');
    [&file[..], &1_u32.to_le_bytes(), &[0; 12], bytemuck::cast_slice(&TRIANGLE), &attribute.to_le_bytes()]
        .concat()
}

const PLY_ELEMENTS: &str = "\
comment Café
element vertex 3
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
end_header
";

pub(crate) fn text_ply() -> String {
    format!(
        "ply\nformat ascii 1.0\n{PLY_ELEMENTS}0 0 0 255 0 188\n1 0 0 255 0 188\n0 1 0 255 0 188\n3 0 1 2\n"
    )
}

pub(crate) fn binary_ply(big_endian: bool) -> Vec<u8> {
    let order = if big_endian { "big" } else { "little" };
    let mut file = format!("ply\nformat binary_{order}_endian 1.0\n{PLY_ELEMENTS}").into_bytes();
    let ordered =
        |bytes: &[u8]| if big_endian { bytes.iter().rev().copied().collect() } else { bytes.to_vec() };
    for vertex in TRIANGLE.chunks(3) {
        file.extend(vertex.iter().flat_map(|&number| ordered(&f64::from(number).to_le_bytes())));
        file.extend([255, 0, 188]);
    }
    file.push(3);
    file.extend((0..3_i32).flat_map(|index| ordered(&index.to_le_bytes())));
    file
}

/// In centimetres with +Z up: a 1 m quad, textured and morphed, on two nodes, of which the second is turned
/// about a pivot; a skinned triangle; and a take that lifts the bone by 1 m and applies the morph.
pub(crate) const FBX: &str = r#"; FBX 7.5.0 project file
FBXHeaderExtension:  {
	FBXVersion: 7500
}
GlobalSettings:  {
	Properties70:  {
		P: "UpAxis", "int", "Integer", "",2
		P: "UpAxisSign", "int", "Integer", "",1
		P: "FrontAxis", "int", "Integer", "",1
		P: "FrontAxisSign", "int", "Integer", "",-1
		P: "CoordAxis", "int", "Integer", "",0
		P: "CoordAxisSign", "int", "Integer", "",1
		P: "UnitScaleFactor", "double", "Number", "",1
	}
}
Objects:  {
	Geometry: 1, "Geometry::Quad", "Mesh" {
		Vertices: *12 {
			a: 0,0,0,100,0,0,100,0,100,0,0,100
		}
		PolygonVertexIndex: *4 {
			a: 0,1,2,-4
		}
	}
	Geometry: 2, "Geometry::Triangle", "Mesh" {
		Vertices: *9 {
			a: 0,0,0,100,0,0,0,0,100
		}
		PolygonVertexIndex: *3 {
			a: 0,1,-3
		}
	}
	Geometry: 3, "Geometry::Bulge", "Shape" {
		Indexes: *1 {
			a: 0
		}
		Vertices: *3 {
			a: 50,0,0
		}
	}
	Model: 10, "Model::Café", "Mesh" {
	}
	Model: 11, "Model::Turned", "Mesh" {
		Properties70:  {
			P: "RotationPivot", "Vector3D", "Vector", "",100,0,0
			P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,180
		}
	}
	Model: 12, "Model::Skinned", "Mesh" {
	}
	Model: 13, "Model::Bone", "LimbNode" {
	}
	Material: 20, "Material::Wood", "" {
		ShadingModel: "lambert"
	}
	Texture: 21, "Texture::Wood", "" {
		FileName: "D:\art\WOOD.png"
	}
	Deformer: 30, "Deformer::Skin", "Skin" {
	}
	Deformer: 31, "SubDeformer::Cluster", "Cluster" {
		Indexes: *2 {
			a: 0,1
		}
		Weights: *2 {
			a: 1,1
		}
		Transform: *16 {
			a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
		}
		TransformLink: *16 {
			a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
		}
	}
	Deformer: 32, "Deformer::Morph", "BlendShape" {
	}
	Deformer: 33, "SubDeformer::Bulge", "BlendShapeChannel" {
		DeformPercent: 0
		FullWeights: *1 {
			a: 100
		}
	}
	AnimationStack: 40, "AnimStack::Lift", "" {
	}
	AnimationLayer: 41, "AnimLayer::Base", "" {
	}
	AnimationCurveNode: 42, "AnimCurveNode::T", "" {
	}
	AnimationCurveNode: 43, "AnimCurveNode::DeformPercent", "" {
	}
	AnimationCurve: 44, "AnimCurve::", "" {
		KeyTime: *2 {
			a: 0,46186158000
		}
		KeyValueFloat: *2 {
			a: 0,100
		}
		KeyAttrFlags: *1 {
			a: 4
		}
		KeyAttrDataFloat: *4 {
			a: 0,0,0,0
		}
		KeyAttrRefCount: *1 {
			a: 2
		}
	}
	AnimationStack: 45, "AnimStack::Empty", "" {
	}
}
Connections:  {
	C: "OO",10,0
	C: "OO",11,0
	C: "OO",12,0
	C: "OO",13,0
	C: "OO",1,10
	C: "OO",1,11
	C: "OO",2,12
	C: "OO",20,10
	C: "OO",20,11
	C: "OP",21,20, "DiffuseColor"
	C: "OO",30,2
	C: "OO",31,30
	C: "OO",13,31
	C: "OO",32,1
	C: "OO",33,32
	C: "OO",3,33
	C: "OO",41,40
	C: "OO",42,41
	C: "OO",43,41
	C: "OP",42,13, "Lcl Translation"
	C: "OP",43,33, "DeformPercent"
	C: "OP",44,42, "d|Z"
	C: "OP",44,43, "d|DeformPercent"
}
"#;

/// The triangle, packed by Draco.
pub(crate) fn draco() -> Gltf {
    use draco_core::{
        DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute,
    };
    let mut positions = PointAttribute::new();
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 3);
    positions.buffer_mut().update_f32s_le(0, &TRIANGLE);
    let mut mesh = Mesh::new();
    mesh.set_num_points(3);
    mesh.add_attribute(positions);
    mesh.set_num_faces(1);
    mesh.set_faces_from_flat_indices(&[0, 1, 2]);
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut gltf = Gltf::triangle().with(json!({ "extensionsRequired": ["KHR_draco_mesh_compression"] }));
    gltf.json["accessors"][0]["bufferView"] = Value::Null;
    let view = gltf.view(packed.data());
    gltf.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({ "bufferView": view, "attributes": { "POSITION": 0 } });
    gltf
}

/// The triangle, with its vertices and indices packed by meshoptimizer.
pub(crate) fn meshopt() -> Gltf {
    let mut gltf = Gltf::triangle().with(json!({ "extensionsRequired": ["EXT_meshopt_compression"] }));
    let vertices = meshopt::encode_vertex_buffer(TRIANGLE.as_chunks::<3>().0).unwrap();
    let indices = meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap();
    gltf.primitive()["indices"] = gltf.accessor(&[0_u16; 3], 5123, "SCALAR").into();
    for (accessor, packed, stride, mode) in [(0, vertices, 12, "ATTRIBUTES"), (1, indices, 2, "TRIANGLES")] {
        let index = gltf.view(&packed);
        let view = &mut gltf.json["bufferViews"][index];
        let mut extension = view.clone();
        (extension["byteStride"], extension["count"], extension["mode"]) =
            (stride.into(), 3.into(), mode.into());
        view["extensions"]["EXT_meshopt_compression"] = extension;
        gltf.json["accessors"][accessor]["bufferView"] = index.into();
    }
    gltf
}

/// A KTX2 file of one UASTC block of one colour.
pub(crate) fn ktx2(texel: [u8; 4]) -> Vec<u8> {
    const SOLID_MODE: u128 = 0x17;
    let header = [0_u32, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160_u32, 0, 16, 0, 16, 0];
    let description = [
        44_u32,
        0,
        40 << 16 | 2,
        166 | 1 << 8 | 2 << 16,
        3 | 3 << 8,
        16,
        0,
        127 << 16 | 3 << 24,
        0,
        0,
        u32::MAX,
        0,
        0,
        0,
    ];
    let block = SOLID_MODE | u128::from(u32::from_le_bytes(texel)) << 5;
    let words = [&header[..], &level, &description].concat();
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), &block.to_le_bytes()].concat()
}
