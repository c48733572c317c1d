//! Deleting, grouping and making prefabs.

use glam::DVec3;
use longshot_ecs::{Component, Edit, Entity, Prefab};
use longshot_scene::components::Transform;
use longshot_scene::{Kept, keeping_pose};

use super::shared::{edit_selection, on_selection, select};
use crate::selected::{selected_bounds, selected_tops};
use crate::{CommandResult, Notice, Session};

pub(super) fn register(session: &mut Session) {
    let commands = [
        on_selection("delete", "Delete", 10, delete).keys(&["Delete"]),
        on_selection("group", "Group", 30, group)
            .help("Put the selection under a new parent.")
            .keys(&["Ctrl+G"]),
        on_selection("ungroup", "Ungroup", 30, ungroup)
            .help("Move the children up a level.")
            .keys(&["Ctrl+Shift+G"]),
        on_selection("make_prefab", "Make Prefab", 30, make_prefab)
            .help("Make a template of the selection, which becomes its first instance."),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command));
}

pub(super) fn delete(session: &mut Session) -> CommandResult {
    let tops = selected_tops(session);
    edit_selection(session, "Delete", |edit| edit.despawn_all(&tops))?;
    session.selection.clear();
    Ok(())
}

fn warn_of_shear(session: &mut Session, kept: &[Kept]) {
    if kept.iter().any(|kept| *kept != Kept::Pose) {
        session.notices.post(Notice::warning("An unevenly scaled parent made something change shape"));
    }
}

/// The group stands under the middle of what it holds, beside the first of them.
fn group(session: &mut Session) -> CommandResult {
    let (scene, mut tops) = (session.active().scene(), selected_tops(session));
    let world = scene.world();
    tops.sort_by_cached_key(|&entity| (world.depth(entity), world.sibling_index(entity)));
    let first = *tops.first().ok_or("Nothing is selected")?;
    let parent = world.ancestors(first).find(|&above| tops.iter().all(|&top| world.is_within(top, above)));
    let frame = parent.map_or(glam::DAffine3::IDENTITY, |parent| scene.world_transform(parent));
    let foot = selected_bounds(session).non_empty().map(|bounds| bounds.centre().with_y(bounds.min.y));
    let local =
        foot.and_then(|foot| longshot_scene::relative_to(&frame, &glam::DAffine3::from_translation(foot)));
    let (group, kept) = edit_selection(session, "Group", |edit| {
        let group = edit.spawn("Group", parent, (Transform::at(local.unwrap_or_default().translation),))?;
        if edit.parent(first) == parent {
            edit.move_before(group, parent, Some(first))?;
        }
        let kept = tops.iter().map(|&top| longshot_scene::reparent(edit, top, Some(group)));
        Ok((group, kept.collect::<Result<Vec<_>, _>>()?))
    })?;
    warn_of_shear(session, &kept);
    select(session, [group]);
    Ok(())
}

/// A group that is nothing but a place is deleted afterwards.
fn ungroup(session: &mut Session) -> CommandResult {
    let (world, mut groups) = (session.active().world(), selected_tops(session));
    groups.retain(|&group| !world.children(group).is_empty());
    if groups.is_empty() {
        return Err("Nothing selected has children".into());
    }
    let (mut freed, mut kept) = (Vec::new(), Vec::new());
    edit_selection(session, "Ungroup", |edit| {
        for group in groups {
            let (parent, first) = (edit.parent(group), freed.len());
            freed.extend_from_slice(edit.children(group));
            for &child in &freed[first..] {
                kept.push(keeping_pose(edit, child, parent, |edit| {
                    edit.move_before(child, parent, Some(group))
                })?);
            }
            if edit.components(group).len() <= usize::from(edit.has::<Transform>(group)) {
                edit.despawn(group)?;
            }
        }
        Ok(())
    })?;
    warn_of_shear(session, &kept);
    select(session, freed);
    Ok(())
}

/// The entity keeps its UUID, so what refers to it still does.
fn make_prefab(session: &mut Session) -> CommandResult {
    let (world, tops) = (session.active().world(), selected_tops(session));
    let [entity] = tops[..] else {
        return Err("Group the selection first: a prefab has one top entity".into());
    };
    if world.is_part(entity) || world.is_template(entity) {
        return Err(format!("{} belongs to a prefab already", world.path(entity)).into());
    }
    let template = edit_selection(session, "Make a prefab of", |edit| make_template(edit, entity))?;
    session.notify(format!("Made {}: drag it from Assets for more", session.active().world().name(template)));
    Ok(())
}

/// Makes a prefab that is a copy of `entity`, and `entity` an instance that differs from it only by its place.
pub(crate) fn make_template(edit: &mut Edit, entity: Entity) -> longshot_ecs::Result<Entity> {
    let name = format!("{} Prefab", edit.name(entity));
    let template = longshot_scene::file::duplicate(edit, &[entity])?[0];
    edit.set_parent(template, None)?;
    edit.rename(template, &name)?;
    edit.set(template, Prefab)?;
    if edit.has::<Transform>(template) {
        edit.update(template, |transform: &mut Transform| transform.translation = DVec3::ZERO)?;
    }
    longshot_scene::file::rebase_on_copy(edit, entity, template)?;
    for info in edit.components(entity).iter().filter(|info| info.id != Transform::ID && info.inherited) {
        edit.revert(entity, info.name)?;
    }
    Ok(template)
}
