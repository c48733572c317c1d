//! Large generated scenes, for the benchmark and, at small sizes, for the tests that guard its counters.

use std::f32::consts::TAU;
use std::fmt::Write;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::Gltf;

/// Objects in a group, in rows of 40.
pub const GROUP: usize = 1000;
const COLORS: [[f32; 3]; 4] = [[0.75, 0.2, 0.12], [0.85, 0.7, 0.15], [0.15, 0.55, 0.3], [0.15, 0.3, 0.75]];

/// A model, and the `--eye` and `--target` that it is meant to be seen with.
pub struct Stress {
    /// The bytes of a `.glb`.
    pub glb: Vec<u8>,
    /// Arguments of `render` and `bench`.
    pub view: String,
}

/// Nodes are kept as text, since a million JSON values would take gigabytes.
#[derive(Default)]
struct Builder {
    gltf: Gltf,
    nodes: String,
    count: usize,
}

impl Builder {
    fn boxes(&mut self) -> [usize; 4] {
        COLORS.map(|color| self.gltf.cube(Gltf::matte(color)))
    }

    /// Upright rippled rings of about `triangles` triangles, 2 m high.
    fn rings(&mut self, triangles: usize) -> [usize; 4] {
        let (attributes, indices) = self.ring(triangles, 1.0);
        COLORS.map(|color| {
            let material = self.gltf.add("materials", Gltf::matte(color));
            self.mesh(&attributes, indices, material)
        })
    }

    fn mesh(&mut self, attributes: &Value, indices: usize, material: usize) -> usize {
        let primitive = json!({"attributes": attributes, "indices": indices, "material": material});
        self.gltf.add("meshes", json!({"primitives": [primitive]}))
    }

    /// The attributes, and the accessor of the indices.
    fn geometry(
        &mut self,
        positions: &[[f32; 3]],
        normals: &[[f32; 3]],
        indices: &[[u8; 4]],
    ) -> (Value, usize) {
        let attributes =
            json!({"POSITION": self.gltf.floats(positions), "NORMAL": self.gltf.floats(normals)});
        let view = self.gltf.view(indices.as_flattened());
        let indices =
            json!({"bufferView": view, "componentType": 5125, "count": indices.len(), "type": "SCALAR"});
        (attributes, self.gltf.add("accessors", indices))
    }

    fn ring(&mut self, triangles: usize, thickness: f32) -> (Value, usize) {
        let across = (triangles as f32 / 8.0).sqrt() as usize;
        let around = across * 4;
        let point = |u: f32, v: f32| {
            let tube = (0.27 + 0.035 * (u * 9.0 + v * 2.0).sin()) * thickness;
            Vec3::new(u.cos(), u.sin(), 0.0) * (0.7 + tube * v.cos()) + Vec3::Z * tube * v.sin()
        };
        let (mut positions, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        for (i, j) in (0..around * across).map(|vertex| (vertex / across, vertex % across)) {
            let (u, v) = (TAU * i as f32 / around as f32, TAU * j as f32 / across as f32);
            let tangents = [point(u + 0.01, v) - point(u - 0.01, v), point(u, v + 0.01) - point(u, v - 0.01)];
            positions.push(point(u, v).to_array());
            normals.push(tangents[0].cross(tangents[1]).normalize().to_array());
            let at = |(di, dj): (usize, usize)| ((i + di) % around * across + (j + dj) % across) as u32;
            indices.extend([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(at).map(u32::to_le_bytes));
        }
        self.geometry(&positions, &normals, &indices)
    }

    fn place(&mut self, mesh: usize, at: Vec3, scale: Vec3, yaw: f32) {
        let ((sine, cosine), number) = ((yaw / 2.0).sin_cos(), self.count);
        _ = write!(
            self.nodes,
            r#"{{"name":"Object {number}","mesh":{mesh},"translation":{at},"scale":{scale}"#
        );
        _ = write!(self.nodes, r#","rotation":[0,{sine},0,{cosine}]}},"#);
        self.count += 1;
    }

    /// Lays ground under it all, and puts the nodes in groups.
    fn finish(mut self, width: f32, view: &str) -> Stress {
        let ground = self.gltf.cube(Gltf::matte([0.4; 3]));
        self.place(ground, Vec3::NEG_Y * 0.5, Vec3::new(width, 1.0, width), 0.0);
        let all: Vec<usize> = (0..self.count).collect();
        let groups: Vec<_> =
            all.chunks(GROUP).map(|children| json!({"children": children}).to_string()).collect();
        let roots: Vec<usize> = (self.count..self.count + groups.len()).collect();

        self.gltf.json["nodes"] = "NODES".into();
        let small = self.gltf.to_glb();
        let (text, binary) =
            small[20..].split_at(u32::from_le_bytes(small[12..16].try_into().unwrap()) as usize);
        let text = str::from_utf8(text).unwrap().replace(r#""nodes":[]"#, &format!(r#""nodes":{roots:?}"#));
        let mut text =
            text.replace(r#""NODES""#, &format!("[{}{}]", self.nodes, groups.join(","))).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [whole, own] =
            [20 + text.len() + binary.len(), text.len()].map(|bytes| (bytes as u32).to_le_bytes());
        Stress { glb: [&small[..8], &whole, &own, b"JSON", &text, binary].concat(), view: view.into() }
    }
}

/// Where the `index`th of `count` things stands in a square field, 3 m from its neighbours and near its group.
fn in_field(index: usize, count: usize) -> Vec3 {
    let groups = count.div_ceil(GROUP);
    let across = (groups as f32 * 25.0 / 40.0).sqrt().ceil() as usize;
    let (group, within) = (index / GROUP, index % GROUP);
    let (x, z) = (group % across * 40 + within % 40, group / across * 25 + within / 40);
    Vec3::new(x as f32 - across as f32 * 20.0, 0.0, z as f32 - groups.div_ceil(across) as f32 * 12.5) * 3.0
}

impl Stress {
    /// A field of boxes, seen from over its middle: the cost of an object.
    pub fn cubes(count: usize) -> Self {
        let (mut builder, mut rng) = (Builder::default(), Rng::with_seed(1));
        let meshes = builder.boxes();
        for index in 0..count {
            let size = Vec3::new(1.2, [0.6, 1.0, 1.5, 2.0][rng.usize(..4)], 1.0);
            builder.place(meshes[rng.usize(..4)], in_field(index, count) + Vec3::Y * size.y / 2.0, size, 0.0);
        }
        builder.finish((count as f32).sqrt() * 4.0, "--eye 0,12,0 --target 20,0,-40")
    }

    /// Blocks of towers with ornaments round them, seen from the street: occlusion.
    pub fn city(blocks_a_side: usize) -> Self {
        let (mut builder, mut rng) = (Builder::default(), Rng::with_seed(2));
        let (towers, rings, half) = (builder.boxes(), builder.rings(2000), (blocks_a_side / 2) as f32);
        for block in 0..blocks_a_side * blocks_a_side {
            let middle =
                Vec3::new((block % blocks_a_side) as f32 - half, 0.0, (block / blocks_a_side) as f32 - half)
                    * 50.0;
            for side in 0..4 {
                let turn = glam::Quat::from_rotation_y(side as f32 * TAU / 4.0);
                let size = Vec3::new(18.0, rng.u8(25..85).into(), 18.0);
                let corner = (turn * Vec3::new(9.0, 0.0, 9.0)).round().with_y(size.y / 2.0);
                builder.place(towers[rng.usize(..4)], middle + corner, size, 0.0);
                for along in -3..=3 {
                    let at = middle + turn * Vec3::new(along as f32 * 5.0, 1.0, 20.0);
                    builder.place(rings[rng.usize(..4)], at, Vec3::ONE, rng.f32() * TAU);
                }
            }
        }
        let street = half * 50.0 + 10.0;
        builder.finish(street * 2.0 + 50.0, &format!("--eye 25,1.8,{street} --target 37,5,{}", street - 50.0))
    }

    /// Rows of 20 detailed shapes that run away from the eye: levels of detail.
    pub fn dense(rows: usize, triangles_each: usize) -> Self {
        let (mut builder, mut rng) = (Builder::default(), Rng::with_seed(3));
        let rings = builder.rings(triangles_each);
        for index in 0..rows * 20 {
            let at = Vec3::new((index % 20) as f32 * 3.0 - 28.5, 1.0, (index / 20) as f32 * -4.0);
            builder.place(rings[rng.usize(..4)], at, Vec3::ONE, rng.f32() * 2.0 - 1.0);
        }
        builder.finish(rows as f32 * 8.0 + 64.0, "--eye 0,7,8 --target 0,0,-22")
    }

    /// Three floors of small parts in 500 materials, no two with the same mesh: the cost of a draw.
    pub fn plant(parts: usize) -> Self {
        let (mut builder, mut rng) = (Builder::default(), Rng::with_seed(4));
        let materials =
            [(); 500].map(|()| builder.gltf.add("materials", Gltf::matte([(); 3].map(|()| rng.f32()))));
        for part in 0..parts {
            let (attributes, indices) = builder.ring(200, 0.6 + rng.f32() * 0.6);
            let mesh = builder.mesh(&attributes, indices, materials[rng.usize(..500)]);
            let at =
                Vec3::new((part / 3 % 100) as f32 - 49.5, (part % 3) as f32 + 0.5, -((part / 300) as f32))
                    * 2.0;
            builder.place(mesh, at, Vec3::splat(0.7), 0.0);
        }
        builder.finish(420.0, "--eye 0,45,40 --target 0,0,-40")
    }

    /// One mesh of rough land, 400 m across and of 2 × `side`² triangles, seen from on it: clusters.
    pub fn scan(side: u32) -> Self {
        let (mut builder, mut positions, mut normals, mut indices) =
            (Builder::default(), vec![], vec![], vec![]);
        let waves = Vec::from_iter(
            (0..20).map(|wave| Vec2::from_angle(wave as f32 * 2.4) * 1.3_f32.powi(wave) / 25.0),
        );
        for (row, column) in (0..=side).flat_map(|row| (0..=side).map(move |column| (row, column))) {
            let at = (Vec2::new(column as f32, row as f32) / side as f32 - 0.5) * 400.0;
            let (mut height, mut slope) = (6.0, Vec2::ZERO);
            for wave in &waves {
                let ((sine, cosine), size) = (wave.dot(at).sin_cos(), 0.09 / wave.length());
                (height, slope) = (height + sine * size, slope + wave * cosine * size);
            }
            positions.push([at.x, height, at.y]);
            normals.push(Vec3::new(-slope.x, 1.0, -slope.y).normalize().to_array());
            if row < side && column < side {
                let corners = [0, side + 1, 1, 1, side + 1, side + 2];
                indices.extend(corners.map(|step| (row * (side + 1) + column + step).to_le_bytes()));
            }
        }
        let (attributes, indices) = builder.geometry(&positions, &normals, &indices);
        let material = builder.gltf.add("materials", Gltf::matte(COLORS[1]));
        let mesh = builder.mesh(&attributes, indices, material);
        builder.place(mesh, Vec3::ZERO, Vec3::ONE, 0.0);
        builder.finish(400.0, "--eye 0,20,180 --target 10,6,100")
    }
}

/// A scene file with a field of `count` Blocks named as in `Group 0/Cube 7`.
pub fn authored_cubes(count: usize) -> String {
    let id = |number: usize| format!(r#""{number:08x}-0000-4000-8000-000000000000""#);
    let groups = (0..count.div_ceil(GROUP)).map(|group| {
        format!(r#"{{"id":{},"name":"Group {group}","components":{{"Transform":{{}}}}}}"#, id(count + group))
    });
    let cubes = (0..count).map(|index| {
        let (own, parent, at) = (id(index), id(count + index / GROUP), in_field(index, count));

        let components = format!(r#"{{"Transform":{{"translation":{at}}},"Block":{{}}}}"#);
        format!(r#"{{"id":{own},"name":"Cube {index}","parent":{parent},"components":{components}}}"#)
    });
    let entities: Vec<String> = groups.chain(cubes).collect();
    format!(r#"{{"format":"longshot-scene","version":1,"entities":[{}]}}"#, entities.join(",\n"))
}
