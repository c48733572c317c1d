//! What the modeller hid: by its visibility, by its display layer, or as a coarser level of detail.

use longshot_scene::asset::{Model, Node};
use rustc_hash::FxHashSet;

use super::nodes::{GEOMETRY, Place};

/// The property of a node that a take keys.
pub(super) const VISIBILITY: &str = "Visibility";

#[derive(Clone, Copy, Default)]
struct State {
    /// By its own word or an ancestor's.
    is_hidden: bool,
    /// Whether it or something under it is a mesh or a light.
    shows: bool,
    /// Whether it or something under it has to stay: what is visible, a joint, or a camera.
    is_needed: bool,
}

/// Hiding a node here hides all under it, and leaves it out of an export. So a hidden node that holds
/// something needed stays, and only its own mesh and its other children are hidden.
pub(super) fn hide(scene: &ufbx::Scene, places: &mut [Option<Place>], model: &mut Model) {
    let id = |node: &ufbx::Node| node.element.typed_id as usize;
    let (unlisted, revealed) = (unlisted(scene), revealed(scene));
    let mut states = vec![State::default(); scene.nodes.len()];
    // ufbx lists parents before their children.
    for node in &scene.nodes {
        let inherits = is_on(node, "Visibility Inheritance");
        let follows = node.parent.as_ref().is_some_and(|parent| inherits && states[id(parent)].is_hidden);
        let is_off = !node.visible || !is_on(node, "Show") || unlisted.contains(&node.element.element_id);
        states[id(node)].is_hidden = follows || is_off;
    }
    for bone in scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
        states[id(bone)].is_needed = true;
    }
    for node in scene.nodes.iter().rev() {
        let state = &mut states[id(node)];
        state.shows |= node.mesh.is_some() || node.light.is_some();
        state.is_needed |= !state.is_hidden || node.camera.is_some();
        let state = *state;
        if let Some(parent) = &node.parent {
            states[id(parent)].shows |= state.shows;
            states[id(parent)].is_needed |= state.is_needed;
        }
    }

    let mut is_covered = vec![false; scene.nodes.len()];
    for node in &scene.nodes {
        let (state, Some(place)) = (states[id(node)], &mut places[id(node)]) else { continue };
        let is_under_hidden = node.parent.as_ref().is_some_and(|parent| is_covered[id(parent)]);
        is_covered[id(node)] = is_under_hidden;
        let is_own = !node.visible || unlisted.contains(&node.element.element_id);
        if !(state.is_hidden && state.shows) || is_under_hidden && !is_own {
            continue;
        }
        if !state.is_needed || revealed.contains(&node.element.element_id) {
            (model.nodes[place.node as usize].hidden, is_covered[id(node)]) = (true, true);
            continue;
        }
        model.nodes[place.node as usize].light = None;
        let drawer = &mut model.nodes[place.drawn_by as usize];
        if drawer.mesh.is_some() {
            let (mesh, skin, parent) = (drawer.mesh.take(), drawer.skin.take(), Some(place.drawn_by));
            place.drawn_by = model.nodes.len() as u32;
            model.nodes.push(Node {
                name: GEOMETRY.into(),
                parent,
                mesh,
                skin,
                hidden: true,
                ..Node::default()
            });
        }
    }
}

fn is_on(node: &ufbx::Node, property: &str) -> bool {
    ufbx::find_prop(&node.element.props, property).is_none_or(|property| property.value_int != 0)
}

/// The nodes of hidden layers, and all but the finest of each group of levels of detail.
fn unlisted(scene: &ufbx::Scene) -> FxHashSet<u32> {
    let layered = scene.display_layers.iter().filter(|layer| !layer.visible).flat_map(|layer| &layer.nodes);
    let groups = scene.lod_groups.iter().flat_map(|group| &group.element.instances);
    let levels = groups.flat_map(|group| {
        let levels = (&group.children).into_iter();
        levels.filter(|level| !level.is_scale_helper && !level.is_geometry_transform_helper).skip(1)
    });
    layered.chain(levels).map(|node| node.element.element_id).collect()
}

/// The nodes that some take makes visible, which must then be hidden as a whole for its keys to show them.
fn revealed(scene: &ufbx::Scene) -> FxHashSet<u32> {
    let keyed = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let reveals = |property: &&ufbx::AnimProp| {
        property.prop_name == VISIBILITY
            && property.anim_value.curves[0].as_ref().is_some_and(|curve| curve.max_value >= 0.5)
    };
    keyed.filter(reveals).map(|property| property.element.element_id).collect()
}
