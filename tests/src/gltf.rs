//! A small glTF writer, so that tests make their own models. Anything it has no method for goes in as JSON.

use glam::Vec3;
use serde_json::{Value, json};

/// A `.glb` being built. Every node that is no other's child is in the scene.
pub struct Gltf {
    /// The document, to add to freely.
    pub json: Value,
    binary: Vec<u8>,
}

impl Default for Gltf {
    fn default() -> Self {
        Self::new()
    }
}

impl Gltf {
    /// An empty one.
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() }
    }

    /// Appends to a top-level list, such as `materials` or `cameras`, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list =
            self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    /// Adds a node.
    pub fn node(&mut self, node: Value) -> usize {
        self.add("nodes", node)
    }

    /// Adds a buffer view of `bytes`.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    /// Adds an accessor of floats.
    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let view = self.view(&values.as_flattened().iter().flat_map(|n| n.to_le_bytes()).collect::<Vec<_>>());
        let extreme = |pick: fn(f32, f32) -> f32| -> Vec<_> {
            (0..N).map(|axis| values.iter().map(|value| value[axis]).reduce(pick)).collect()
        };
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let (count, min, max) = (values.len(), extreme(f32::min), extreme(f32::max));
        self.add("accessors", json!({"bufferView": view, "componentType": 5126, "count": count, "type": kind, "min": min, "max": max}))
    }

    /// Adds a texture, sampled without filtering.
    pub fn texture(&mut self, picture: &image::RgbaImage) -> usize {
        let mut png = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
        let view = self.view(png.get_ref());
        let source = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        let sampler = self.add("samplers", json!({"magFilter": 9728}));
        self.add("textures", json!({"source": source, "sampler": sampler}))
    }

    /// A rough, non-metallic material of a linear colour, to pass to a mesh.
    pub fn matte([red, green, blue]: [f32; 3]) -> Value {
        json!({"pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1], "metallicFactor": 0}})
    }

    /// A material that shows its colour whatever the light.
    pub fn unlit(color: [f32; 3]) -> Value {
        let mut material = Self::matte(color);
        material["extensions"] = json!({"KHR_materials_unlit": {}});
        material
    }

    /// Adds a mesh of triangles, each vertex a position, a normal and a texture coordinate.
    pub fn mesh(&mut self, vertices: &[(Vec3, Vec3, [f32; 2])], material: Value) -> usize {
        let positions = self.floats(&vertices.iter().map(|vertex| vertex.0.to_array()).collect::<Vec<_>>());
        let normals = self.floats(&vertices.iter().map(|vertex| vertex.1.to_array()).collect::<Vec<_>>());
        let uvs = self.floats(&vertices.iter().map(|vertex| vertex.2).collect::<Vec<_>>());
        let attributes = json!({"POSITION": positions, "NORMAL": normals, "TEXCOORD_0": uvs});
        let material = self.add("materials", material);
        self.add("meshes", json!({"primitives": [{"attributes": attributes, "material": material}]}))
    }

    /// Adds a 1 m square about the origin that faces +Z.
    pub fn square(&mut self, material: Value) -> usize {
        self.mesh(&face(Vec3::Z, 0.0), material)
    }

    /// Adds a 1 m cube about the origin.
    pub fn cube(&mut self, material: Value) -> usize {
        let faces = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].map(|normal| face(normal, 0.5));
        self.mesh(faces.as_flattened(), material)
    }

    /// Adds a sphere of radius 1 about the origin.
    pub fn sphere(&mut self, material: Value) -> usize {
        const RINGS: u16 = 24;
        let cells = (0..RINGS).flat_map(|row| (0..2 * RINGS).map(move |column| (row, column)));
        let corners = cells.flat_map(|(row, column)| {
            SQUARE.map(|[u, v]| {
                let uv =
                    [(f32::from(column) + u) / f32::from(2 * RINGS), (f32::from(row) + v) / f32::from(RINGS)];
                let (around, down) = (uv[0] * std::f32::consts::TAU, uv[1] * std::f32::consts::PI);
                let point = Vec3::new(down.sin() * around.sin(), down.cos(), down.sin() * around.cos());
                (point, point, uv)
            })
        });
        self.mesh(&corners.collect::<Vec<_>>(), material)
    }

    /// A whole file with one matte cube, named `Cube`.
    pub fn one_cube(color: [f32; 3]) -> Vec<u8> {
        let mut gltf = Self::new();
        let mesh = gltf.cube(Self::matte(color));
        gltf.node(json!({"name": "Cube", "mesh": mesh}));
        gltf.to_glb()
    }

    /// The file's bytes.
    pub fn to_glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        let nodes = json["nodes"].as_array().cloned().unwrap_or_default();
        let children = nodes.iter().flat_map(|node| node["children"].as_array()).flatten();
        let children: std::collections::HashSet<_> = children.filter_map(Value::as_u64).collect();
        let roots: Vec<_> = (0..nodes.len() as u64).filter(|node| !children.contains(node)).collect();
        (json["scenes"], json["scene"]) = (json!([{"nodes": roots}]), json!(0));
        if !self.binary.is_empty() {
            json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        }
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let mut chunks = [&length(text.len())[..], b"JSON", &text].concat();
        if !self.binary.is_empty() {
            chunks.extend([&length(self.binary.len())[..], b"BIN\0", &self.binary].concat());
        }
        [&b"glTF"[..], &length(2), &length(12 + chunks.len()), &chunks].concat()
    }
}

/// Two counter-clockwise triangles, as texture coordinates.
const SQUARE: [[f32; 2]; 6] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];

fn face(normal: Vec3, distance: f32) -> [(Vec3, Vec3, [f32; 2]); 6] {
    let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::Z };
    SQUARE.map(|[u, v]| (normal * distance + up.cross(normal) * (u - 0.5) + up * (0.5 - v), normal, [u, v]))
}
