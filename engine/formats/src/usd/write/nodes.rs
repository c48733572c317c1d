//! The hierarchy. A mesh that several nodes draw is written once, as a class, of which they are instances.

use glam::{DAffine3, DVec3};
use longshot_scene::Bounds;
use longshot_scene::asset::{HandleKey, Model, Primitive};
use longshot_scene::components::Transform;
use rustc_hash::FxHashMap;

use super::keys::{Keyed, Keys};
use super::materials::{self, Materials};
use super::rigs::{self, Rig};
use super::tree::{Document, Names, Prim, TOP, word};
use super::{fixtures, meshes};
use crate::Destination;
use crate::error::Parsed;
use crate::usd::value::{Token, Value};
use crate::usd::{check_depth, path};

const PROTOTYPES: &str = "Prototypes";

struct Hierarchy<'a> {
    model: &'a Model,
    keys: &'a Keys<'a>,
    to: &'a Destination<'a>,
    materials: Materials<'a>,
    /// The nodes below each node, and last those at the top.
    families: Vec<Vec<u32>>,
    rigs: Vec<Rig>,
    /// The rigs that go under each node, or at the top.
    anchored: FxHashMap<Option<u32>, Vec<usize>>,
    /// The rig of each node that has one.
    worn: FxHashMap<u32, usize>,
    /// For each mesh, how many nodes draw it as it is, and its prototype once that is written.
    uses: Vec<(usize, Option<Token>)>,
    prototypes: (Prim, Names),
}

pub(super) fn document(
    model: &Model,
    images: FxHashMap<HandleKey, Token>,
    to: &Destination,
) -> Parsed<Document> {
    let (keys, rigs) = (&Keys::of(model), rigs::all(model));
    warn_of_losses(model, keys, to);
    let (mut anchored, mut worn) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
    let mut is_wanted = vec![true; model.nodes.len()];
    for (index, rig) in rigs.iter().enumerate() {
        anchored.entry(rig.anchor).or_default().push(index);
        worn.extend(rig.wearers.iter().map(|&node| (node, index)));
        rig.joints.iter().for_each(|&(joint, _)| is_wanted[joint as usize] = false);
    }
    // A joint is in its skeleton, and is a prim too only if it carries something.
    let (mut families, mut uses) =
        (vec![Vec::new(); model.nodes.len() + 1], vec![(0, None); model.meshes.len()]);
    for (index, node) in model.nodes.iter().enumerate().rev() {
        let carries =
            node.mesh.or(node.camera).or(node.light).is_some() || anchored.contains_key(&Some(index as u32));
        families[index].reverse();
        if is_wanted[index] || carries || !families[index].is_empty() {
            families[node.parent.map_or(model.nodes.len(), |parent| parent as usize)].push(index as u32);
        }
        node.mesh
            .filter(|_| !worn.contains_key(&(index as u32)))
            .into_iter()
            .for_each(|mesh| uses[mesh as usize].0 += 1);
    }
    families[model.nodes.len()].reverse();

    let mut top = Prim::new(if rigs.is_empty() { "Xform" } else { "SkelRoot" }, TOP);
    if let Some(bounds) = (!rigs.is_empty()).then(|| bounds(model)).and_then(Bounds::non_empty) {
        top.set("float3[]", "extent", meshes::extent(bounds));
    }
    let prototypes = (Prim { is_class: true, ..Prim::new("Scope", PROTOTYPES) }, Names::default());
    let materials = Materials::new(model, keys, images, to);
    let mut hierarchy =
        Hierarchy { model, keys, to, materials, families, rigs, anchored, worn, uses, prototypes };
    let mut names = Names::default();
    names.claim(materials::SCOPE);
    top.children = hierarchy.family(None, &path::join("", TOP), names, 1)?;
    top.children.extend(Some(hierarchy.materials.scope).filter(|scope| !scope.children.is_empty()));
    let children = [top]
        .into_iter()
        .chain(Some(hierarchy.prototypes.0).filter(|all| !all.children.is_empty()))
        .collect();
    Ok(Document { root: Prim { children, ..Prim::default() }, end: keys.end() })
}

fn warn_of_losses(model: &Model, keys: &Keys, to: &Destination) {
    if let [first, _, ..] = &model.animations[..] {
        to.warn(format!("of the animations only {} was exported, since USD has one timeline", first.name));
    }
    if !model.variants.is_empty() {
        to.warn("of the material variants only the one in use was exported");
    }
    for keyed in keys.all().filter(|keyed| !fixtures::KEYED.contains(keyed)) {
        let name = match keyed {
            Keyed::Camera(property) => format!("a camera's {property:?}").to_lowercase(),
            Keyed::Light(property) => format!("a light's {property:?}").to_lowercase(),
            Keyed::Material(property) if !materials::KEYED.contains(&property) => {
                format!("a material's {property}")
            }
            _ => continue,
        };
        to.warn(format!("the keys of {name} were not exported"));
    }
}

/// Of all that is drawn, at rest. A skeleton root answers for everything below it.
fn bounds(model: &Model) -> Bounds {
    let mut frames = Vec::<DAffine3>::new();
    for node in &model.nodes {
        frames.push(
            node.parent.map_or(DAffine3::IDENTITY, |parent| frames[parent as usize])
                * node.transform.to_affine(),
        );
    }
    let mut all = Bounds::EMPTY;
    for (node, frame) in model.nodes.iter().zip(&frames) {
        let skin = node.skin.map(|skin| &model.skins[skin as usize]);
        let joints = skin.iter().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
        let joints: Vec<_> = joints.map(|(&joint, unbind)| frames[joint as usize] * *unbind).collect();
        for Primitive { geometry, .. } in
            node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh as usize].primitives)
        {
            let skinned = |(vertex, position): (usize, &glam::Vec3)| -> DVec3 {
                let share = |(joint, weight): (u16, f32)| {
                    joints.get(usize::from(joint)).unwrap_or(frame).transform_point3(position.as_dvec3())
                        * f64::from(weight)
                };
                geometry.influences(vertex).map(share).sum()
            };
            all = all.union(match joints.is_empty() || geometry.joints.is_empty() {
                true => geometry.bounds().transformed(frame),
                false => Bounds::of_points(geometry.positions.iter().enumerate().map(skinned)),
            });
        }
    }
    all
}

impl<'a> Hierarchy<'a> {
    /// The prims below a node, whose path is `path`. Skeletons come first, since meshes need their paths.
    fn family(
        &mut self,
        parent: Option<u32>,
        path: &str,
        mut names: Names,
        depth: usize,
    ) -> Parsed<Vec<Prim>> {
        let mut prims = Vec::new();
        for &rig in self.anchored.get(&parent).into_iter().flatten() {
            self.rigs[rig].path = path::join(path, &names.claim("Skeleton"));
            prims.push(self.rigs[rig].prim(self.model, self.keys));
        }
        for node in
            std::mem::take(&mut self.families[parent.map_or(self.model.nodes.len(), |own| own as usize)])
        {
            let name = names.claim(&self.model.nodes[node as usize].name);
            prims.push(self.node(node, name, path, depth + 1)?);
        }
        Ok(prims)
    }

    fn node(&mut self, index: u32, name: Token, above: &str, depth: usize) -> Parsed<Prim> {
        // With room for a mesh, a blend shape of that and a property of that.
        check_depth(depth + 3)?;
        self.to.progress.step(0.5..0.7, index as usize, self.model.nodes.len())?;
        let (path, mut names) = (path::join(above, &name), Names::default());
        let is_leaf = self.families[index as usize].is_empty() && !self.anchored.contains_key(&Some(index));
        let mut prim = self.contents(index, &path, is_leaf, &mut names);
        prim.children.extend(self.family(Some(index), &path, names, depth)?);
        let own = &self.model.nodes[index as usize].name;
        (prim.display_name, prim.name) = ((*own != name && !own.is_empty()).then(|| own.clone()), name);
        self.place(&mut prim, index);
        Ok(prim)
    }

    /// A leaf that holds one thing is that thing. Any other node is a transform above what it holds.
    fn contents(&mut self, index: u32, path: &str, is_leaf: bool, names: &mut Names) -> Prim {
        let (model, mut held) = (self.model, Vec::<(Prim, Option<&Primitive>)>::new());
        let node = &model.nodes[index as usize];
        held.extend(
            node.camera.map(|own| (fixtures::camera(&model.cameras[own as usize], own, self.keys), None)),
        );
        held.extend(
            node.light.map(|own| (fixtures::light(&model.lights[own as usize], own, self.keys), None)),
        );
        let rig = self.worn.get(&index).copied();
        match node.mesh.map(|mesh| mesh as usize) {
            Some(mesh) if rig.is_none() && self.uses[mesh].0 > 1 => {
                held.push((
                    Prim { prototype: Some(self.prototype(mesh)), ..Prim::new("Xform", "Mesh") },
                    None,
                ));
            }
            Some(mesh) => held.extend(self.primitives(mesh).into_iter().map(|(prim, own)| (prim, Some(own)))),
            None => {}
        }
        let (is_one, mut whole) = (is_leaf && held.len() == 1, Prim::new("Xform", ""));
        for (mut prim, primitive) in held {
            prim.name = names.claim(&prim.name);
            if let Some((rig, primitive)) = rig.zip(primitive) {
                let path = if is_one { path.into() } else { path::join(path, &prim.name) };
                self.rigs[rig].bind(&mut prim, &path, index, primitive, model);
            }
            if is_one { whole = prim } else { whole.children.push(prim) }
        }
        whole
    }

    fn primitives(&mut self, mesh: usize) -> Vec<(Prim, &'a Primitive)> {
        let drawn = self.model.meshes[mesh].primitives.iter().filter(|own| !own.geometry.indices.is_empty());
        drawn
            .map(|own| (Prim { name: "Mesh".into(), ..meshes::prim(own, &mut self.materials) }, own))
            .collect()
    }

    fn prototype(&mut self, mesh: usize) -> Token {
        if let Some(known) = &self.uses[mesh].1 {
            return known.clone();
        }
        let own = &self.model.meshes[mesh].name;
        let mut whole =
            Prim::new("Xform", self.prototypes.1.claim(if own.is_empty() { "Mesh" } else { own }));
        let mut names = Names::default();
        let named = |(prim, _): (Prim, _)| Prim { name: names.claim(&prim.name), ..prim };
        whole.children = self.primitives(mesh).into_iter().map(named).collect();
        let path = path::join(&path::join("", PROTOTYPES), &whole.name);
        self.prototypes.0.children.push(whole);
        self.uses[mesh].1.insert(path).clone()
    }

    fn place(&self, prim: &mut Prim, index: u32) {
        type Part = fn(Transform) -> Vec<f64>;
        let parts: [(_, _, _, Part); 3] = [
            ("double3", "xformOp:translate", Keyed::Translation, |own| own.translation.to_array().into()),
            ("quatd", "xformOp:orient", Keyed::Rotation, |own| own.rotation.to_array().into()),
            ("double3", "xformOp:scale", Keyed::Scale, |own| own.scale.to_array().into()),
        ];
        let (node, mut order) = (&self.model.nodes[index as usize], Vec::new());
        for (kind, name, keyed, part) in parts {
            let value = |time| Value::Doubles(part(self.keys.transform(index, time, node.transform)));
            let samples = self.keys.samples([(index, keyed)], value);
            if !samples.is_empty() || part(node.transform) != part(Transform::IDENTITY) {
                prim.set(kind, name, value(None)).samples = samples;
                order.push(name.into());
            }
        }
        if !order.is_empty() {
            prim.set_uniform("token[]", "xformOpOrder", Value::Words(order));
        }
        let visibility = |time| {
            let [shown] =
                self.keys.numbers((index, Keyed::Visible), time, [f64::from(u8::from(!node.hidden))]);
            word(if shown >= 0.5 { "inherited" } else { "invisible" })
        };
        let samples = self.keys.samples([(index, Keyed::Visible)], visibility);
        if node.hidden || !samples.is_empty() {
            prim.set("token", "visibility", visibility(None)).samples = samples;
        }
    }
}
