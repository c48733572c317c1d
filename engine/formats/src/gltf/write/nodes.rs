//! Nodes, skins, cameras and lights. Nodes are plain structs and not JSON trees, since there may be millions.

use glam::{DMat4, DQuat, DVec3};
use longshot_scene::asset::{ChannelTarget, Model, NodeCamera, NodeLight, NodeLightKind, Owner, Skin};
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::binary::Binary;
use super::{noted, short, short_list};
use crate::export::DEFAULT_ASPECT;
use crate::transform::unit_rotation;

#[derive(Default, Serialize)]
pub(super) struct Node<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<DQuat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extensions: Option<Box<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<&'a Value>,
}

/// A model's nodes at their own indices, followed by any that glTF's rules for skins call for.
pub(super) struct Hierarchy<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) roots: Vec<u32>,
    pub(super) skins: Vec<Value>,
    /// Whether any node says that it is shown or hidden.
    pub(super) uses_visibility: bool,
}

impl<'a> Hierarchy<'a> {
    /// `meshes` gives the written index of each of the model's.
    pub(super) fn new(model: &'a Model, meshes: &[Option<u32>], binary: &mut Binary) -> Self {
        let nodes = Vec::with_capacity(model.nodes.len());
        let mut this = Self { nodes, roots: Vec::new(), skins: Vec::new(), uses_visibility: false };
        let channels = model.animations.iter().flat_map(|animation| &animation.channels);
        let switched: FxHashSet<_> =
            channels
                .filter_map(|channel| {
                    if let ChannelTarget::Visible { node } = channel.target { Some(node) } else { None }
                })
                .collect();
        let mut tops = Vec::with_capacity(model.nodes.len());
        for (index, node) in (0..).zip(&model.nodes) {
            node.parent
                .map_or(&mut this.roots, |parent| &mut this.nodes[parent as usize].children)
                .push(index);
            tops.push(node.parent.map_or(index, |parent| tops[parent as usize]));
            let transform = &node.transform;
            let mut extensions = node.light.map(|light| json!({ "KHR_lights_punctual": { "light": light } }));
            if node.hidden || switched.contains(&index) {
                extensions.get_or_insert_default()["KHR_node_visibility"] =
                    json!({ "visible": !node.hidden });
                this.uses_visibility = true;
            }
            this.nodes.push(Node {
                name: &node.name,
                translation: Some(transform.translation).filter(|&translation| translation != DVec3::ZERO),
                rotation: Some(unit_rotation(transform.rotation.into()))
                    .filter(|&rotation| rotation != DQuat::IDENTITY),
                scale: Some(transform.scale).filter(|&scale| scale != DVec3::ONE),
                mesh: node.mesh.and_then(|mesh| meshes[mesh as usize]),
                camera: node.camera,
                extensions: extensions.map(Box::new),
                extras: model.notes.get(&Owner::Node(index)).and_then(|notes| notes.get("extras")),
                ..Node::default()
            });
        }

        let mut written = vec![None; model.skins.len()];
        for (index, node) in model.nodes.iter().enumerate() {
            if let Some(skin) =
                node.skin.filter(|_| this.nodes[index].mesh.is_some()).map(|skin| skin as usize)
            {
                let skin = *written[skin].get_or_insert_with(|| {
                    let json = this.skin(&model.skins[skin], binary);
                    super::push(&mut this.skins, noted(json, model, Owner::Skin(skin as u32))) as u32
                });
                this.nodes[index].skin = Some(skin);
            }
        }
        // A skin's joints must have a common root.
        let top = |joint: &u32| tops[*joint as usize];
        if model.skins.iter().any(|skin| skin.joints.windows(2).any(|pair| top(&pair[0]) != top(&pair[1]))) {
            let children = std::mem::replace(&mut this.roots, vec![this.nodes.len() as u32]);
            this.nodes.push(Node { name: "Scene", children, ..Node::default() });
        }
        this
    }

    fn skin(&mut self, skin: &Skin, binary: &mut Binary) -> Value {
        // A node may be listed only once; a child in the same place stands in for it after that.
        let mut listed = FxHashSet::default();
        let joint = |&joint: &u32| {
            if listed.insert(joint) {
                return joint;
            }
            let stand_in = super::push(&mut self.nodes, Node::default()) as u32;
            self.nodes[joint as usize].children.push(stand_in);
            stand_in
        };
        let joints: Vec<_> = skin.joints.iter().map(joint).collect();
        let matrices =
            skin.inverse_binds.iter().flat_map(|&matrix| DMat4::from(matrix).as_mat4().to_cols_array());
        let matrices = binary.accessor(&matrices.collect::<Vec<_>>(), 16, None);
        json!({ "joints": joints, "inverseBindMatrices": matrices })
    }
}

pub(super) fn camera(camera: &NodeCamera) -> Value {
    let near = camera.near.max(1e-6);
    let far = camera.far.filter(|&far| far > near);
    match camera.orthographic_height {
        None => {
            let mut lens = json!({ "yfov": camera.fov.to_radians(), "znear": near });
            for (name, number) in [("aspectRatio", camera.aspect), ("zfar", far)] {
                number.into_iter().for_each(|number| lens[name] = number.into());
            }
            json!({ "type": "perspective", "perspective": lens })
        }
        Some(height) => {
            // glTF wants a far plane here, even if the camera has none.
            let far = far.unwrap_or(near + (height * 1000.0).max(1000.0));
            let xmag = height / 2.0 * camera.aspect.unwrap_or(DEFAULT_ASPECT);
            let lens = json!({ "xmag": xmag, "ymag": height / 2.0, "znear": near, "zfar": far });
            json!({ "type": "orthographic", "orthographic": lens })
        }
    }
}

pub(super) fn light(light: &NodeLight) -> Value {
    let brightest = light.color.max_element().max(1.0);
    let color = (light.color / brightest).min(glam::Vec3::ONE);
    let mut json =
        json!({ "color": short_list(color.as_ref()), "intensity": short(light.intensity * brightest) });
    json["type"] = match light.kind {
        NodeLightKind::Directional => "directional".into(),
        // A scene hands its area lights over as spots.
        NodeLightKind::Point | NodeLightKind::Area { .. } => "point".into(),
        NodeLightKind::Spot { inner_angle, outer_angle } => {
            let outer = f64::from(outer_angle).clamp(0.01, 90.0).to_radians();
            let inner = f64::from(inner_angle).to_radians().clamp(0.0, outer - 1e-5);
            json["spot"] = json!({ "innerConeAngle": inner, "outerConeAngle": outer });
            "spot".into()
        }
    };
    if let Some(range) = light.range.filter(|&range| range > 0.0 && light.kind != NodeLightKind::Directional)
    {
        json["range"] = short(range);
    }
    json
}
