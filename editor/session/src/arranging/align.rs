//! Aligning, spacing and mirroring along the world's axes.

use glam::{DMat3, DQuat, DVec3};
use longshot_ecs::Entity;
use longshot_scene::components::Transform;
use longshot_scene::{Bounds, Scene};
use rayon::prelude::*;

use super::arranging;
use crate::actions::shared::place_each;
use crate::selected::selected_tops;
use crate::tools::{Summary, Target, targets};
use crate::{Command, CommandResult, Session, Setting};

const TO_LAST: Setting<bool> = Setting::flag("tools.align_to_last", "Align to Last Selected", false)
    .help("What was selected last stays, and the rest line up with it.");

/// Where a box is lined up.
pub(super) type Edge = fn(&Bounds) -> DVec3;

pub(super) fn register(session: &mut Session) {
    let edges: [(_, Edge); 3] = [("min", |b| b.min), ("centre", Bounds::centre), ("max", |b| b.max)];
    let sides = [["Left", "Centre", "Right"], ["Bottom", "Centre", "Top"], ["Back", "Centre", "Front"]];
    for (axis, (id, name)) in [("x", "X"), ("y", "Y"), ("z", "Z")].into_iter().enumerate() {
        for ((part, edge), side) in edges.into_iter().zip(sides[axis]) {
            let label = format!("Align {side} ({name})");
            let command =
                arranging(&format!("align_{part}_{id}"), &label, axis as i32, move |s| align(s, axis, edge));
            let help = "Line the selection up by its bounds: with what is locked in it, if anything is.";
            session.commands.add(command.menu("Arrange/Align").help(help));
        }
        let label = format!("Distribute Along {name}");
        let command = arranging(&format!("distribute_{id}"), &label, 0, move |s| distribute(s, axis));
        session
            .commands
            .add(command.menu("Arrange/Distribute").help("Make the gaps equal. The outer two stay."));
        let command =
            arranging(&format!("mirror_{id}"), &format!("Mirror Along {name}"), 0, move |s| mirror(s, axis));
        let help = "Reflect the selection about its middle, or its pivot if that is set.";
        session.commands.add(command.menu("Arrange/Mirror").help(help));
    }
    session.settings.declare(&TO_LAST);
    let toggle =
        |session: &mut Session| Ok(session.settings.set(TO_LAST, !session.settings.flag(TO_LAST))?);
    let command = Command::new("toggle_align_to_last", TO_LAST.label, toggle).help(TO_LAST.help);
    session
        .commands
        .add(command.menu("Arrange/Align").group(3).checked(|session| session.settings.flag(TO_LAST)));
}

/// Tight round what an entity draws, else its origin.
pub(super) fn box_of(scene: &Scene, entity: Entity) -> Bounds {
    let origin = || Bounds::of_points([scene.world_transform(entity).translation]);
    scene.tight_bounds_of(entity).non_empty().unwrap_or_else(origin)
}

pub(super) fn boxes_of(scene: &Scene, targets: &[Target]) -> Vec<Bounds> {
    targets.par_iter().map(|target| box_of(scene, target.entity)).collect()
}

/// Moves each target by its distance along an axis.
pub(super) fn shift_each(
    session: &mut Session,
    verb: &str,
    targets: &[Target],
    axis: usize,
    distances: Vec<f64>,
) -> CommandResult {
    let mut offsets = distances.into_iter().map(|distance| DVec3::AXES[axis] * distance);
    place_each(session, verb, targets, |target| target.placed.moved(offsets.next().unwrap_or_default()))
}

fn align(session: &mut Session, axis: usize, edge: Edge) -> CommandResult {
    let (scene, targets) = (session.active().scene(), targets(session));
    let boxes = boxes_of(scene, &targets);
    let mut anchors = selected_tops(session);
    match session.settings.flag(TO_LAST) {
        true => anchors = Vec::from_iter(anchors.pop()),
        false => anchors.retain(|&top| scene.is_locked(top)),
    }
    let anchor: Bounds = anchors.into_iter().map(|top| box_of(scene, top)).collect();
    let goal = edge(&anchor.non_empty().unwrap_or_else(|| boxes.iter().copied().collect()))[axis];
    shift_each(session, "Align", &targets, axis, boxes.iter().map(|own| goal - edge(own)[axis]).collect())
}

fn distribute(session: &mut Session, axis: usize) -> CommandResult {
    let targets = targets(session);
    let boxes = boxes_of(session.active().scene(), &targets);
    let (mut order, mut distances) = (Vec::from_iter(0..boxes.len()), vec![0.0; boxes.len()]);
    order.sort_by(|&a, &b| boxes[a].centre()[axis].total_cmp(&boxes[b].centre()[axis]));
    match order[..] {
        [first, ref inner @ .., last] if !inner.is_empty() => {
            let (start, width) = (boxes[first].max[axis], |nth: &usize| boxes[*nth].size()[axis]);
            let room = boxes[last].min[axis] - start - inner.iter().map(width).sum::<f64>();
            // Summed from the start, since far from the origin each addition would round.
            let (gap, mut taken) = (room / (inner.len() + 1) as f64, 0.0);
            for nth in inner {
                distances[*nth] = start - boxes[*nth].min[axis] + taken + gap;
                taken += gap + width(nth);
            }
        }
        _ => session.notify("Select three or more to distribute: the outer two stay"),
    }
    shift_each(session, "Distribute", &targets, axis, distances)
}

fn mirror(session: &mut Session, axis: usize) -> CommandResult {
    let (scene, targets) = (session.active().scene(), targets(session));
    let middle = || Bounds::from_iter(boxes_of(scene, &targets)).centre();
    let (plane, normal) = (Summary::of(session).chosen_pivot().unwrap_or_else(middle), DVec3::AXES[axis]);
    let flip = |axis: usize| DVec3::ONE - DVec3::AXES[axis] * 2.0;
    let mirrored = |&Target { placed, entity, .. }: &Target| {
        // A camera or a light only turns, so that its picture stays the right way round.
        let is_drawn = !scene.bounds_of(entity).is_empty() || !scene.world().children(entity).is_empty();
        let own = if is_drawn { (placed.orientation().inverse() * normal).abs().max_position() } else { 0 };
        let axes = DMat3::from_diagonal(flip(axis))
            * DMat3::from_quat(placed.orientation())
            * DMat3::from_diagonal(flip(own));
        Transform {
            translation: placed.moved(normal * 2.0 * (plane - placed.position())).translation,
            rotation: placed.facing(DQuat::from_mat3(&axes)).rotation,
            scale: if is_drawn { placed.local.scale * flip(own) } else { placed.local.scale },
        }
    };
    let mut places = targets.par_iter().map(mirrored).collect::<Vec<_>>().into_iter();
    place_each(session, "Mirror", &targets, |target| places.next().unwrap_or(target.placed.local))
}
