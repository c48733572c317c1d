//! Cameras and lights that have a target, whose own rotations mean nothing.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::{rotation, vector};

/// A camera or light, and the nodes that it turns toward.
pub(super) struct Aim<'a> {
    pub(super) node: &'a ufbx::Node,
    target: &'a ufbx::Node,
    up: Option<&'a ufbx::Node>,
}

/// The node that another's property is connected to.
fn linked<'a>(scene: &'a ufbx::Scene, node: &ufbx::Node, property: &str) -> Option<&'a ufbx::Node> {
    let mut links = node.element.connections_dst.iter();
    let link = links.find(|link| link.dst_prop == property && link.src.type_ == ufbx::ElementType::Node)?;
    scene.nodes.get(link.src.typed_id as usize).map(|node| &**node)
}

/// The node that `node` looks at, if any.
pub(super) fn target<'a>(scene: &'a ufbx::Scene, node: &ufbx::Node) -> Option<&'a ufbx::Node> {
    linked(scene, node, "LookAtProperty")
}

pub(super) fn find_all(scene: &ufbx::Scene) -> Vec<Aim<'_>> {
    let nodes = (&scene.nodes).into_iter().filter(|node| node.camera.is_some() || node.light.is_some());
    let aim =
        |node| Some(Aim { node, target: target(scene, node)?, up: linked(scene, node, "UpVectorProperty") });
    nodes.filter_map(aim).collect()
}

fn lineage(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::Node> {
    std::iter::successors(Some(node), |node| node.parent.as_deref())
}

impl Aim<'_> {
    /// The nodes whose motion turns it.
    pub(super) fn movers(&self) -> impl Iterator<Item = &ufbx::Node> {
        [self.node, self.target].into_iter().chain(self.up).flat_map(lineage)
    }

    /// Its rotation in its parent, at rest or at a time of a take.
    pub(super) fn rotation(&self, moment: Option<(&ufbx::Anim, f64)>) -> DQuat {
        let local = |node: &ufbx::Node| {
            moment.map_or(node.local_transform, |(take, time)| ufbx::evaluate_transform(take, node, time))
        };
        let world = |node: &ufbx::Node| {
            lineage(node).map(local).fold(DAffine3::IDENTITY, |below, own| {
                let (scale, translation) = (vector(own.scale), vector(own.translation));
                DAffine3::from_scale_rotation_translation(scale, rotation(own.rotation), translation) * below
            })
        };
        let into_parent = self.node.parent.as_deref().map_or(DAffine3::IDENTITY, world).inverse();
        let own = local(self.node);
        let toward = |other| into_parent.transform_point3(world(other).translation) - vector(own.translation);
        let stated = rotation(own.rotation);
        let Some(back) = (-toward(self.target)).try_normalize() else { return stated };

        let up = self.up.map_or(into_parent.transform_vector3(DVec3::Y), toward);
        // Looking straight up or down leaves the picture's top to the stated rotation.
        let ups = [up.normalize_or_zero(), stated * DVec3::Y, stated * DVec3::NEG_Z];
        let right = ups.into_iter().map(|up| up.cross(back)).find(|right| right.length() > 1e-6);
        let right = right.map_or(back.any_orthonormal_vector(), DVec3::normalize);
        let roll = self.node.camera.as_ref().map_or(0.0, |camera| match moment {
            Some((take, time)) => ufbx::evaluate_prop(take, &camera.element, "Roll", time).value_vec4.x,
            None => ufbx::find_prop(&camera.element.props, "Roll").map_or(0.0, |roll| roll.value_vec4.x),
        });
        let level = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Some(level * DQuat::from_rotation_z(-roll.to_radians()))
            .filter(|turn| turn.is_finite())
            .unwrap_or(stated)
    }
}
