//! The items of the build and their components, as nodes.

use indexmap::IndexSet;
use longshot_scene::asset::{Handle, Mesh, Model, Node, Primitive};
use longshot_scene::components::Transform;
use rustc_hash::FxHashSet;

use super::Package;
use super::part::{NONE, Object, Paint, Use};
use super::slicer::Project;
use super::surface::Wardrobe;
use crate::error::{Cause, Parsed};
use crate::source::Source;
use crate::{instancing, mesh, transform};

/// A part, and an object's id in it.
type Address = (usize, u32);

impl Package {
    fn find(&self, part: usize, used: &Use) -> Parsed<(Address, &Object)> {
        let part = self.numbers.get(&used.path).copied().unwrap_or(part);
        let object = self.parts[part].objects.get(&used.object);
        Ok((
            (part, used.object),
            object.ok_or_else(|| Cause::Invalid(format!("there is no object {}", used.object)))?,
        ))
    }

    fn object(&self, (part, id): Address) -> &Object {
        &self.parts[part].objects[&id]
    }
}

pub(super) fn place(package: &Package, project: &Project, model: &mut Model, source: &Source) -> Parsed<()> {
    let build = &package.parts[0].build;
    instancing::reach(None, |address: Option<Address>| {
        let (part, uses) = address.map_or((0, build), |own| (own.0, &package.object(own).components));
        Ok((uses.iter().map(|used| Ok(Some(package.find(part, used)?.0))).collect::<Parsed<_>>()?, 1))
    })?;

    // Each object with the paint that it has by default, and the part that that is of.
    let (mut nodes, mut wanted) = (Vec::new(), IndexSet::<(Address, (usize, Paint))>::new());
    let mut pending: Vec<_> =
        build.iter().rev().map(|item| (item, None::<(u32, Address)>, (0, Paint::NONE))).collect();
    while let Some((used, above, inherited)) = pending.pop() {
        let (address @ (part, id), object) = package.find(above.map_or(0, |(_, (part, _))| part), used)?;
        let settings =
            above.map_or(project.settings(id, None), |(_, (_, owner))| project.settings(owner, Some(id)));
        let sliced = settings.and_then(|own| own.paint).map(|paint| (0, paint));
        let paint =
            if object.paint.group == NONE { sliced.unwrap_or(inherited) } else { (part, object.paint) };
        let name = [settings.map(|own| &own.name), Some(&object.name)]
            .into_iter()
            .flatten()
            .find(|own| !own.is_empty());
        let name = name.cloned().unwrap_or_else(|| smol_str::format_smolstr!("Object {id}"));

        let (parent, transform) = (above.map(|(node, _)| node), Transform::from_affine(&used.transform));
        transform::check(&transform).map_err(|cause| cause.within(&name))?;
        let mut node = Node { name, parent, transform, ..Node::default() };
        if transform::has_shear(&used.transform) {
            let [outer, inner] = transform::without_shear(&used.transform);
            nodes.push(Node { transform: outer, ..node.clone() });
            (node.parent, node.transform) = (Some(nodes.len() as u32 - 1), inner);
        }
        if !object.triangles.is_empty() || !object.beams.is_empty() {
            node.mesh = Some(wanted.insert_full((address, paint)).0 as u32);
        }
        let own = Some((nodes.len() as u32, address));
        nodes.push(node);
        pending.extend(object.components.iter().rev().map(|component| (component, own, paint)));
    }

    let parts = package.parts.iter().map(|part| &part.properties).collect();
    let wardrobe = Wardrobe { parts, project, source, known: Default::default() };
    let make = |(address, paint): (Address, _)| {
        let object = package.object(address);
        let dressed = wardrobe.dress((address.0, object), paint)?;
        let origin = mesh::origin(dressed.iter().map(|(draft, _)| draft));
        let finish = |(draft, material): (crate::GeometryDraft, _)| {
            Ok(Primitive::new(draft.finish(origin, None, source)?, material))
        };
        let primitives = dressed.into_iter().map(finish).collect::<Parsed<_>>()?;
        Ok((Handle::new(Mesh { name: object.name.to_string(), primitives, ..Mesh::default() }), origin))
    };
    let named = |own: (Address, _)| {
        make(own).map_err(|cause: Cause| cause.within(format_args!("object {}", own.0.1)))
    };
    let origins: Vec<_>;
    (model.meshes, origins) =
        source.progress.map(0.5..0.95, wanted.into_iter().collect(), named)?.into_iter().unzip();
    for at in 0..nodes.len() {
        if let Some(mesh) = nodes[at].mesh.take_if(|mesh| origins[*mesh as usize] != glam::DVec3::ZERO) {
            let transform = Transform::at(origins[mesh as usize]);
            nodes.push(Node { parent: Some(at as u32), transform, mesh: Some(mesh), ..nodes[at].clone() });
        }
    }
    let mut listed = FxHashSet::default();
    let worn = model.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|own| own.material.clone());
    model.materials = worn.filter(|own| listed.insert(own.key())).collect();
    model.nodes = nodes.into();
    Ok(())
}
