//! An imported file as plain data, in metres with +Y up. Indices refer to the model's own lists.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, Vec2, Vec3};
use longshot_ecs::{AssetRef, Components};

use super::{Choice, Geometry, GeometryData, GeometryError, Handle, Material, Node, Nodes, Reading, Stated};
use crate::Bounds;

/// One geometry with one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    pub geometry: Handle<Geometry>,
    pub material: Handle<Material>,
    /// Materials to use instead, by index into [`Model::variants`].
    pub variants: Vec<(u32, Handle<Material>)>,
}

impl Primitive {
    pub fn new(geometry: Handle<Geometry>, material: Handle<Material>) -> Self {
        Self { geometry, material, variants: Vec::new() }
    }
}

/// What one entity draws.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
    /// The weight of each morph target at rest.
    pub morph_weights: Vec<f32>,
    /// Empty, or a name for each morph target.
    pub morph_names: Vec<String>,
}

impl Mesh {
    /// One geometry with one material. Triangles without normals are smooth where they share vertices.
    /// It fails if the geometry's lists do not fit each other.
    pub fn new(mut geometry: GeometryData, material: Material) -> Result<Self, GeometryError> {
        geometry.fill_in_normals();
        let primitive = Primitive::new(Handle::new(Geometry::new(geometry)?), Handle::new(material));
        Ok(Self { primitives: vec![primitive], ..Self::default() })
    }

    /// At rest, with no morph applied.
    pub fn bounds(&self) -> Bounds {
        self.primitives.iter().map(|primitive| primitive.geometry.bounds()).collect()
    }

    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.geometry.triangle_count()).sum()
    }
}

/// Joints that deform a mesh.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Nodes.
    pub joints: Vec<u32>,
    /// For each joint, from the mesh's space to the joint's at bind time.
    pub inverse_binds: Vec<DAffine3>,
}

/// A camera as the file has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeCamera {
    /// Vertical, in degrees.
    pub fov: f64,
    pub near: f64,
    /// Metres from bottom to top, if it is orthographic.
    pub orthographic_height: Option<f64>,
    /// Width over height. Like `far`, it changes no picture and is kept for export.
    pub aspect: Option<f64>,
    pub far: Option<f64>,
}

/// A light as the file has it. It shines along its node's −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeLight {
    pub kind: NodeLightKind,
    pub color: Vec3,
    /// Lux if directional, else candela.
    pub intensity: f32,
    pub range: Option<f32>,
}

/// The shape of a [`NodeLight`]. Angles are degrees from the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeLightKind {
    Directional,
    Point,
    Spot {
        inner_angle: f32,
        outer_angle: f32,
    },
    /// A matte rectangle, in its node's units. Its intensity is that straight ahead.
    Area {
        size: Vec2,
    },
}

/// How a channel gets from one key to the next, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// A number of a camera that can be keyed. Its keys are in glTF's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraProperty {
    /// Vertical, in radians.
    Fov,
    Near,
    Far,
    Aspect,
    /// Of an orthographic camera's picture, in metres.
    HalfWidth,
    HalfHeight,
}

/// A value of a light that can be keyed. Its keys are in glTF's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LightProperty {
    Color,
    Intensity,
    Range,
    /// Radians from the axis.
    InnerAngle,
    OuterAngle,
}

/// What a channel moves.
#[derive(Clone, Debug, PartialEq)]
pub enum ChannelTarget {
    Translation {
        node: u32,
    },
    Rotation {
        node: u32,
    },
    Scale {
        node: u32,
    },
    MorphWeights {
        node: u32,
    },
    /// One of a node's morph weights.
    MorphWeight {
        node: u32,
        target: u32,
    },
    /// 1 while the node and those below it are drawn, else 0.
    Visible {
        node: u32,
    },
    Camera {
        camera: u32,
        property: CameraProperty,
    },
    Light {
        light: u32,
        property: LightProperty,
    },
    /// `property` is glTF's pointer below the material, such as `pbrMetallicRoughness/baseColorFactor`.
    Material {
        material: u32,
        property: String,
    },
}

/// One animated value.
#[derive(Clone, Debug)]
pub struct Channel {
    pub target: ChannelTarget,
    pub interpolation: Interpolation,
    /// Seconds, rising.
    pub times: Vec<f64>,
    /// The same count of numbers for each key.
    pub values: Vec<f64>,
}

/// A glTF animation or an FBX take.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
}

/// A part of a model that can have [`Notes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    File,
    /// What the file says of its making.
    Asset,
    Scene,
    Node(u32),
    Mesh(u32),
    /// A mesh, and one of its primitives.
    Primitive(u32, u32),
    Skin(u32),
    Camera(u32),
    Light(u32),
    Animation(u32),
}

/// Properties of a glTF object that change nothing that is seen, such as `extras`. An export hands them on.
pub type Notes = serde_json::Map<String, serde_json::Value>;

/// What a node holds that is no mesh, camera or light. An extractor finds it again with
/// [`Surroundings::payload`](crate::Surroundings::payload).
pub trait Payload: Any + std::fmt::Debug + Send + Sync {
    /// For a node that has no name.
    fn name(&self) -> &'static str;

    /// Adds the components of the entity of `node`, which is in the file `model`.
    fn components(&self, model: &AssetRef, node: u32, out: &mut Components<'_>);
}

/// Says that a model was measured on a site. It is imported at its true size, and beside others of that site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// The EPSG code of its coordinate system, if its file names one.
    pub system: Option<u32>,
}

/// Everything read from a model file.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Parents come before their children, and siblings are in order.
    pub nodes: Nodes,
    pub meshes: Vec<Handle<Mesh>>,
    pub materials: Vec<Handle<Material>>,
    pub skins: Vec<Skin>,
    pub cameras: Vec<NodeCamera>,
    pub lights: Vec<NodeLight>,
    /// By node.
    pub payloads: BTreeMap<u32, Arc<dyn Payload>>,
    pub survey: Option<Survey>,
    pub animations: Vec<Animation>,
    /// Names of material variants.
    pub variants: Vec<String>,
    /// An importer sets this if its file says which way is up, or how long its unit is.
    pub stated: Stated,
    /// How it was asked to be read.
    pub reading: Reading,
    /// The other ways in which it could have been.
    pub choices: Vec<Choice>,
    pub notes: BTreeMap<Owner, Notes>,
    /// What the file holds that changes nothing that is seen and is not kept. An export warns of it.
    pub unkept: Vec<String>,
    /// Other files that it was read from, or that it wants and were missing.
    pub dependencies: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Model {
    /// A still copy that draws at most `most` meshes: the largest, and of equal ones an even spread.
    pub fn thinned(&self, most: usize) -> Self {
        let sizes: Vec<_> = self.meshes.iter().map(|mesh| mesh.bounds().size().max_element()).collect();
        let (mut scales, mut drawn) = (Vec::<f64>::new(), Vec::new());
        for index in 0..self.nodes.len() as u32 {
            let node = self.nodes.unnamed(index);
            let above = node.parent.map_or(1.0, |parent| scales[parent as usize]);
            let scale = if node.hidden { 0.0 } else { above * node.transform.scale.abs().max_element() };
            scales.push(scale);
            drawn.extend(self.payloads.contains_key(&index).then_some((scale * f64::MAX, index)));
            drawn.extend(node.mesh.map(|mesh| (scale * sizes[mesh as usize], index)));
        }
        drawn.retain(|&(size, _)| size > 0.0);
        if drawn.len() > most {
            let lot = |index: u32| index.wrapping_mul(0x9e37_79b9);
            drawn.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0).then(lot(a.1).cmp(&lot(b.1))));
        }
        let mut kept = BTreeMap::new();
        for &(_, index) in drawn.iter().take(most) {
            let mut next = self.nodes.parent(index);
            kept.insert(index, true);
            while let Some(parent) = next.filter(|parent| !kept.contains_key(parent)) {
                kept.insert(parent, false);
                next = self.nodes.parent(parent);
            }
        }
        let order: Vec<_> = kept.keys().copied().collect();
        let copy = |(index, is_drawn)| {
            let Node { parent, transform, mesh, .. } = self.nodes.unnamed(index);
            let parent = parent.map(|parent| order.partition_point(|&other| other < parent) as u32);
            Node { parent, transform, mesh: mesh.filter(|_| is_drawn), ..Node::default() }
        };
        let payload = |(index, was)| Some((index, self.payloads.get(was)?.clone()));
        let payloads = (0..).zip(&order).filter_map(payload).collect();
        Self {
            nodes: kept.into_iter().map(copy).collect(),
            meshes: self.meshes.clone(),
            payloads,
            ..Self::default()
        }
    }
}

#[test]
fn a_thinned_model_keeps_the_largest_meshes_where_they_were() {
    let triangle = GeometryData {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
        indices: vec![0, 1, 2],
        ..<_>::default()
    };
    let node = |parent, scale| {
        let transform = crate::components::Transform { scale: glam::DVec3::splat(scale), ..<_>::default() };
        Node { parent, transform, mesh: Some(0), ..Node::default() }
    };
    let nodes = vec![node(None, 3.0), node(None, 2.0), node(Some(1), 0.5), node(Some(1), 2.0)].into();
    let meshes = vec![Handle::new(Mesh::new(triangle, Material::default()).unwrap())];
    let thinned = Model { nodes, meshes, ..Model::default() }.thinned(2);
    let kept: Vec<_> = thinned.nodes.iter().map(|node| (node.parent, node.mesh)).collect();
    assert_eq!(kept, [(None, Some(0)), (None, None), (Some(1), Some(0))]);
}
