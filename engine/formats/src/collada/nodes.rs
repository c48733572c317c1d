//! The visual scene, with every instance of a node as nodes of its own.

use longshot_scene::asset::{Model, Node, Skin};
use longshot_scene::components::Transform;
use rustc_hash::FxHashMap;

use super::controller::Weights;
use super::document::{Document, label};
use super::shapes::{Shapes, Wanted};
use super::{fixtures, numbers, placement};
use crate::error::{Cause, Parsed, ensure};
use crate::xml::Element;
use crate::{instancing, transform};

/// What became of the file's elements.
#[derive(Default)]
pub(super) struct Places<'a> {
    /// The copies of each `<node>`, and those that each `<morph>` shapes.
    pub(super) nodes: FxHashMap<Element<'a>, Vec<u32>>,
    /// For a node with shear, the one above it that has the outer half of its transform.
    pub(super) outer: FxHashMap<u32, u32>,
    pub(super) cameras: FxHashMap<Element<'a>, u32>,
}

/// A node with what it holds, before it is copied.
struct Template<'a> {
    outer: Option<Transform>,
    /// The node itself, and then children for what it has no room for. With each, its instance and shape if it deforms.
    nodes: Vec<(Node, Option<(Element<'a>, usize)>)>,
}

pub(super) fn read<'a>(document: &'a Document<'a>, model: &mut Model) -> Parsed<Places<'a>> {
    let stated = document.root.child("scene").and_then(|own| own.child("instance_visual_scene"));
    let scene = stated.and_then(|own| document.get("visual_scene", own.attribute("url")));
    let scene = scene.or_else(|| document.library("library_visual_scenes").next());
    let scene = scene.ok_or_else(|| Cause::invalid("the file has no scene"))?;
    if document.library("library_visual_scenes").count() > 1 {
        document.source.warn(format!("of its scenes only {} is read", label(scene)));
    }

    let (mut wanted, mut drawn) = (Wanted::new(document), FxHashMap::default());
    let families = instancing::reach(scene, |node| {
        let (mut children, mut count) = (Vec::new(), 1);
        for child in node.children() {
            match child.name() {
                "node" => children.push(child),
                "instance_node" => children.extend(document.follow("node", child.attribute("url"))),
                "instance_geometry" | "instance_controller" => {
                    drawn.extend(wanted.add(child)?.map(|shape| (child, shape)))
                }
                _ => {}
            }
            count += usize::from(child.name().starts_with("instance_") && child.name() != "instance_node");
        }
        Ok((children, count))
    })?;
    let (mut shapes, mut places) = (wanted.build()?, Places::default());
    let mut templates = Vec::new();
    for &node in families.keys() {
        let made = template(node, document, (&mut shapes, &drawn), &mut places, model);
        templates.push(made.map_err(|cause| cause.within(label(node)))?);
    }

    let (mut nodes, mut skinned) = (Vec::<Node>::new(), Vec::new());
    let mut pending: Vec<_> = families[&scene].iter().rev().map(|&top| (top, None)).collect();
    while let Some((element, mut parent)) = pending.pop() {
        let Some((at, _, children)) = families.get_full(&element) else { continue };
        let Template { outer, nodes: own } = &templates[at];
        if let Some(transform) = *outer {
            nodes.push(Node { name: own[0].0.name.clone(), parent, transform, ..Node::default() });
            parent = Some(nodes.len() as u32 - 1);
            places.outer.insert(nodes.len() as u32, nodes.len() as u32 - 1);
        }
        let index = nodes.len() as u32;
        places.nodes.entry(element).or_default().push(index);
        for (node, deformed) in own {
            if let Some((instance, shape)) = *deformed {
                let (shape, node) = (shapes.get(shape), nodes.len() as u32);
                skinned.extend(shape.weights.as_ref().map(|weights| (node, instance, weights)));
                shape.morph.into_iter().for_each(|morph| places.nodes.entry(morph).or_default().push(node));
            }
            nodes.push(Node { parent: parent.replace(index), ..node.clone() });
        }
        pending.extend(children.iter().rev().map(|&child| (child, Some(index))));
    }
    let why = document.source.first_warning().map(|why| format!(": {why}")).unwrap_or_default();
    ensure!(!nodes.is_empty(), "its scene is empty{why}");

    let mut joints = Joints::new(families.keys().copied().filter(|_| !skinned.is_empty()));
    for (node, instance, weights) in skinned {
        document.source.reserve(weights.inverse_binds.len(), 128)?;
        nodes[node as usize].skin = Some(model.skins.len() as u32);
        model.skins.push(joints.skin(node, instance, weights, &places, document));
    }
    model.nodes = nodes.into();
    Ok(places)
}

/// `drawn` has the shape of each instance.
fn template<'a>(
    element: Element<'a>,
    document: &Document<'a>,
    (shapes, drawn): (&mut Shapes, &FxHashMap<Element<'a>, usize>),
    places: &mut Places<'a>,
    model: &mut Model,
) -> Parsed<Template<'a>> {
    let product = placement::product(&placement::steps(element)?);
    let mut own = Node { name: label(element).into(), transform: product.parts(), ..Node::default() };
    transform::check(&own.transform)?;
    let mut outer = None;
    if transform::has_shear(&product.matrix()) {
        let [first, second] = transform::without_shear(&product.matrix());
        (outer, own.transform) = (Some(first), second);
    }
    own.hidden = element.all("extra").any(|extra| numbers::real(extra, "visibility") == Some(0.0));

    let (mut still, mut others) = (Vec::new(), Vec::new());
    for instance in element.children() {
        let url = instance.attribute("url");
        match (instance.name(), drawn.get(&instance).map(|&number| (number, shapes.get(number)))) {
            (_, Some((number, shape))) => {
                let deforms = shape.weights.is_some() || shape.morph.is_some();
                if deforms || shape.origin != glam::DVec3::ZERO {
                    let node = Node {
                        name: shape.name.into(),
                        transform: Transform::at(shape.origin),
                        ..Node::default()
                    };
                    let mesh = Some(shapes.mesh(&[number], model));
                    others.push((Node { mesh, ..node }, deforms.then_some((instance, number))));
                } else {
                    still.push(number);
                }
            }
            ("instance_camera", _) if let Some(camera) = document.follow("camera", url) => {
                let add = || {
                    model.cameras.push(fixtures::camera(camera, document));
                    model.cameras.len() as u32 - 1
                };
                let node = Node {
                    camera: Some(*places.cameras.entry(camera).or_insert_with(add)),
                    ..Node::default()
                };
                match own.camera {
                    None => own.camera = node.camera,
                    Some(_) => others.push((Node { name: label(camera).into(), ..node }, None)),
                }
            }
            ("instance_light", _) if let Some(light) = document.follow("light", url) => {
                let Some(made) = fixtures::light(light, document) else { continue };
                let node = Node { light: Some(model.lights.len() as u32), ..Node::default() };
                model.lights.push(made);
                match own.light {
                    None => own.light = node.light,
                    Some(_) => others.push((Node { name: label(light).into(), ..node }, None)),
                }
            }
            _ => {}
        }
    }
    let mut deformed = None;
    if !still.is_empty() {
        own.mesh = Some(shapes.mesh(&still, model));
    } else if let Some(at) =
        others.iter().position(|(node, _)| node.mesh.is_some() && node.transform == Transform::IDENTITY)
    {
        let first = others.remove(at);
        (own.mesh, deformed) = (first.0.mesh, first.1);
    }
    Ok(Template { outer, nodes: [(own, deformed)].into_iter().chain(others).collect() })
}

/// Finds the nodes that skins name.
struct Joints<'a> {
    /// By the attribute that has the name, and the name.
    named: FxHashMap<(&'static str, &'a str), Vec<Element<'a>>>,
    /// How many copies of each instance have had their skins.
    copies: FxHashMap<Element<'a>, usize>,
}

impl<'a> Joints<'a> {
    /// A skin should use the first, and some exporters use the others.
    const NAMES: [&'static str; 3] = ["sid", "id", "name"];

    fn new(nodes: impl Iterator<Item = Element<'a>>) -> Self {
        let mut named = FxHashMap::<_, Vec<_>>::default();
        for node in nodes {
            Self::NAMES
                .into_iter()
                .for_each(|kind| named.entry((kind, node.attribute(kind))).or_default().push(node));
        }
        Self { named, copies: FxHashMap::default() }
    }

    fn skin(
        &mut self,
        node: u32,
        instance: Element<'a>,
        weights: &Weights<'a>,
        places: &Places<'a>,
        document: &Document<'a>,
    ) -> Skin {
        let roots: Vec<_> =
            instance.all("skeleton").filter_map(|own| document.get("node", own.text())).collect();
        let copy = *self.copies.entry(instance).and_modify(|copies| *copies += 1).or_default();
        let mut skin = Skin { joints: Vec::new(), inverse_binds: weights.inverse_binds.clone() };
        for (at, &name) in weights.joints.iter().enumerate() {
            let all = || Self::NAMES.into_iter().filter_map(|kind| self.named.get(&(kind, name))).flatten();
            let found =
                all().find(|&&joint| roots.iter().any(|root| root.holds(joint))).or_else(|| all().next());
            let copies = found.and_then(|joint| places.nodes.get(joint));
            let joint = copies.and_then(|copies| copies.get(copy).or(copies.first()));
            if joint.is_none() {
                document.source.warn(format!("there is no joint {name}, so what it holds stays still"));
                skin.inverse_binds[at] = weights.inverse_binds[weights.joints.len()];
            }
            skin.joints.push(joint.copied().unwrap_or(node));
        }
        skin.joints.push(node);
        skin
    }
}
