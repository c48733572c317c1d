//! The model that the Character workspace is about: its bones in the viewport, and attaching things to them.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{ModelNode, Morph, Transform};
use longshot_scene::timeline::parent_frame;
use longshot_scene::{ModelInstance, asset, relative_to};

use crate::overlay::{Color, Overlay, Shape, Stroke};
use crate::{Clicked, CommandResult, Drag, Pointer, Press, Session};

/// The workspace's name.
pub const WORKSPACE: &str = "Character";
const BONE: Color = Color([0.55, 0.85, 1.0, 1.0]);
/// How many pixels a click may miss a joint by.
const REACH: f64 = 7.0;

/// An animated, skinned or morphed copy of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Character {
    /// The root of the copy.
    pub root: Entity,
    /// What it is a copy of.
    pub model: Arc<asset::Model>,
    /// Its joints, or all its nodes if it has no skin; parents come before their children.
    pub bones: Vec<Bone>,
    /// Its meshes that have morph targets.
    pub morphed: Vec<Entity>,
}

/// A joint of a [`Character`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bone {
    /// Its entity.
    pub entity: Entity,
    /// The nearest bone above it.
    pub parent: Option<Entity>,
    /// How many bones are above it.
    pub depth: usize,
}

/// The character, and the revisions of the selection and of the hierarchy that it was found at.
#[derive(Default)]
pub(super) struct Current {
    character: Option<Arc<Character>>,
    found_at: Option<(u64, u64, bool)>,
}

pub(super) fn register(session: &mut Session) {
    session.hooks.step.push(|session, _| refresh(session));
    session.hooks.overlay.push(draw);
    session.hooks.pointer.push(press);
}

/// In the Character workspace: the model that the selection is in, else the one before, else the first that moves.
pub fn current(session: &Session) -> Option<Arc<Character>> {
    session
        .timeline
        .character
        .character
        .clone()
        .filter(|character| session.active().world().contains(character.root))
}

fn refresh(session: &mut Session) {
    let (scene, before) = (session.active().scene(), current(session));
    let world = scene.world();
    let open = session.settings.text(crate::settings::WORKSPACE) == WORKSPACE;
    let now = open
        .then(|| (session.selection.revision(), world.structure_revision(), session.document.is_running()));
    if session.timeline.character.found_at == now {
        return;
    }
    let selected = session.selection.primary().and_then(|id| world.entity(id));
    let models =
        selected.into_iter().flat_map(|entity| std::iter::once(entity).chain(world.ancestors(entity)));
    let candidates = models.filter(|entity| ModelInstance::root_of(world, *entity) == Some(*entity));
    let others = before
        .as_ref()
        .map(|character| character.root)
        .into_iter()
        .chain(session.animator().clip_spans().map(|span| span.0));
    let character =
        candidates.chain(others).filter(|_| open).find_map(|root| describe(session, root)).map(Arc::new);
    if character.as_ref().map(|now| now.root) != before.map(|before| before.root) {
        session.audition(Uuid::nil(), None);
    }
    session.timeline.character = Current { character, found_at: now };
    session.request_frame();
}

fn describe(session: &Session, root: Entity) -> Option<Character> {
    let (world, instance) = (session.active().world(), session.active().scene().model_instance(root)?);
    let model = instance.model;
    if model.animations.is_empty()
        && model.skins.is_empty()
        && model.meshes.iter().all(|mesh| mesh.morph_weights.is_empty())
    {
        return None;
    }
    let joints: rustc_hash::FxHashSet<u32> =
        model.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
    let (mut bones, mut morphed) = (Vec::new(), Vec::new());
    let mut unvisited: Vec<(Entity, Option<Entity>, usize)> = vec![(root, None, 0)];
    while let Some((entity, parent, depth)) = unvisited.pop() {
        if entity != root && world.has::<longshot_scene::components::Model>(entity) {
            continue;
        }
        morphed.extend(world.has::<Morph>(entity).then_some(entity));
        let is_bone = world
            .get::<ModelNode>(entity)
            .is_some_and(|node| joints.is_empty() || joints.contains(&node.index));
        bones.extend(is_bone.then_some(Bone { entity, parent, depth }));
        let (parent, depth) = if is_bone { (Some(entity), depth + 1) } else { (parent, depth) };
        unvisited.extend(world.children(entity).iter().rev().map(|&child| (child, parent, depth)));
    }
    Some(Character { root, model, bones, morphed })
}

/// Makes `entity` a child of `bone`, so that it moves with it. It stays where it is shown now, or with `snap`
/// jumps onto the bone; either way it keeps its size.
pub fn attach(session: &mut Session, entity: Entity, bone: Entity, snap: bool) -> CommandResult {
    let scene = session.active().scene();
    let authored = scene.world().cloned::<Transform>(entity).unwrap_or_default();
    let shown = parent_frame(scene, entity) * authored.to_affine();
    let local =
        relative_to(&scene.world_transform(bone), &shown).ok_or("the bone is scaled to nothing now")?;
    let mut local = Transform::from_affine(&local);
    if snap {
        local = Transform { scale: local.scale, ..Transform::IDENTITY };
    }
    let name = format!("Attach {} to {}", scene.world().name(entity), scene.world().name(bone));
    Ok(session
        .active_mut()
        .edit(&name, |edit| edit.set_parent(entity, Some(bone)).and_then(|()| edit.set(entity, local)))?)
}

fn draw(session: &Session, overlay: &mut Overlay) {
    let Some(character) = current(session) else { return };
    let scene = session.active().scene();
    let at = |entity| scene.world_transform(entity).translation;
    let is_selected = |entity| session.selection.contains(scene.world().id(entity));
    let color = |entity| if is_selected(entity) { Color::SELECTED } else { BONE };
    let alive = || character.bones.iter().filter(|bone| scene.world().contains(bone.entity));
    for bone in alive() {
        if let Some(parent) = bone.parent {
            spindle(overlay, at(parent), at(bone.entity), color(parent));
        }
    }
    for bone in alive() {
        overlay.dot(at(bone.entity), 2.5, color(bone.entity));
    }
    for bone in alive().filter(|bone| is_selected(bone.entity)) {
        overlay.label(at(bone.entity), scene.world().name(bone.entity), Color::SELECTED);
    }
}

/// A bone's shape: widest near the joint that it turns about.
fn spindle(overlay: &mut Overlay, from: DVec3, to: DVec3, color: Color) {
    let (Some(head), Some(tail)) = (overlay.project(from), overlay.project(to)) else {
        return overlay.line(from, to, color);
    };
    let (waist, half): (DVec2, DVec2) =
        (head.lerp(tail, 0.18), ((tail - head).perp() * 0.09).clamp_length_max(6.0));
    let points = vec![head, waist + half, tail, waist - half];
    overlay.add(Shape::Polygon { points: points.clone(), color: color.faded(0.35) });
    overlay.add(Shape::Polyline { points: [points, vec![head]].concat(), stroke: Stroke::new(color, 1.0) });
}

/// A click on a joint selects its bone. One that is selected already leaves the click to the gizmo.
fn press(session: &mut Session, press: &Press) -> Option<Box<dyn Drag>> {
    let (character, scene, Pointer { view, size, pixel, .. }) =
        (current(session)?, session.active().scene(), press.pointer);
    let misses = character.bones.iter().filter_map(|bone| {
        Some((
            bone.entity,
            view.project(scene.world_transform(bone.entity).translation, size)?.distance(pixel),
        ))
    });
    let (bone, _) = misses.filter(|(_, miss)| *miss <= REACH).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let id = Some(scene.world().id(bone))
        .filter(|id| !session.selection.contains(*id) && !session.is_on_gizmo(&press.pointer))?;
    if press.pointer.modifiers.ctrl {
        session.selection.toggle(id)
    } else {
        session.selection.set([id])
    }
    Some(Box::new(Clicked))
}
