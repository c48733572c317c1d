//! Makes sure that an importer's model can be indexed, before a scene does.

use longshot_scene::asset::{ChannelTarget, Model};

use crate::error::{Parsed, ensure};

pub(crate) fn indices(model: &Model) -> Parsed<()> {
    let nodes = model.nodes.len();
    for (index, node) in model.nodes.iter().enumerate() {
        let links = [
            (node.parent, index, "earlier nodes"),
            (node.mesh, model.meshes.len(), "meshes"),
            (node.skin, model.skins.len(), "skins"),
            (node.camera, model.cameras.len(), "cameras"),
            (node.light, model.lights.len(), "lights"),
        ];
        for (link, count, kind) in links {
            link.map_or(Ok(()), |link| one_of(link, count, kind))
                .map_err(|cause| cause.within(format_args!("node {index}")))?;
        }
    }
    for &node in model.payloads.keys() {
        one_of(node, nodes, "nodes").map_err(|cause| cause.within("a payload"))?;
    }
    for &joint in model.skins.iter().flat_map(|skin| &skin.joints) {
        one_of(joint, nodes, "nodes").map_err(|cause| cause.within("a skin"))?;
    }
    for animation in &model.animations {
        for channel in &animation.channels {
            match channel.target {
                ChannelTarget::Translation { node }
                | ChannelTarget::Rotation { node }
                | ChannelTarget::Scale { node }
                | ChannelTarget::MorphWeights { node }
                | ChannelTarget::MorphWeight { node, .. }
                | ChannelTarget::Visible { node } => one_of(node, nodes, "nodes"),
                ChannelTarget::Camera { camera, .. } => one_of(camera, model.cameras.len(), "cameras"),
                ChannelTarget::Light { light, .. } => one_of(light, model.lights.len(), "lights"),
                ChannelTarget::Material { material, .. } => {
                    one_of(material, model.materials.len(), "materials")
                }
            }
            .map_err(|cause| cause.within(format_args!("animation {}", animation.name)))?;
        }
    }
    Ok(())
}

fn one_of(index: u32, count: usize, kind: &str) -> Parsed<()> {
    ensure!((index as usize) < count, "index {index} is past the last of {count} {kind}");
    Ok(())
}
