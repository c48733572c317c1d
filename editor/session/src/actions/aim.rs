//! Pointing lights, cameras and the lens from the view.

use longshot_ecs::{Entity, Uuid, World};
use longshot_scene::components::{
    AreaLight, Camera, DirectionalLight, LightProfile, Rendering, SpotLight, Transform,
};
use longshot_scene::{Bounds, View};

use super::shared::{edit_selection, on_selection, place_each, selected};
use crate::selected::{extent, selected_bounds};
use crate::tools::{Target, targets};
use crate::{CommandResult, Session, State};

pub(super) fn register(session: &mut Session) {
    // The last thing selected that is not itself aimed: what a spot selected alone is aimed at.
    let last_target = State::<Option<Uuid>>::default();
    let aim_at_selection = move |session: &mut Session| aim_at_selection(session, session[last_target]);
    let commands = [
        on_selection("aim_with_view", "Aim with View", 33, aim_with_view).help("Face the way that the view does."),
        on_selection("aim_at_selection", "Aim at Selection", 33, aim_at_selection)
            .help("Point the selected spots and cameras at the rest of the selection, or at what was selected before."),
        on_selection("move_to_view", "Move to View", 33, move_to_view).help("Take the view's position and direction."),
        on_selection("focus_on_selected", "Focus Lens on Selected", 33, focus_lens)
            .help("Set the depth of field's focus distance to the selection."),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command.menu("Edit/Aim")));
    session.hooks.step.push(move |session, _| {
        let world = session.active().world();
        let primary =
            session.selection.primary().filter(|id| world.entity(*id).is_some_and(|e| !is_aimed(world, e)));
        session[last_target] = primary.or(session[last_target]);
    });
}

fn is_aimed(world: &World, entity: Entity) -> bool {
    world.has::<SpotLight>(entity)
        || world.has::<Camera>(entity)
        || world.has::<DirectionalLight>(entity)
        || world.has::<AreaLight>(entity)
        || world.has::<LightProfile>(entity)
}

fn aim_with_view(session: &mut Session) -> CommandResult {
    let (view, targets) = (session.viewports.active().view(), targets(session));
    place_each(session, "Aim", &targets, |target| target.placed.facing(view.rotation))
}

fn move_to_view(session: &mut Session) -> CommandResult {
    let (view, targets) = (session.viewports.active().view(), targets(session));
    place_each(session, "Move", &targets, |Target { placed, .. }| Transform {
        rotation: placed.facing(view.rotation).rotation,
        ..placed.moved(view.position - placed.position())
    })
}

fn aim_at_selection(session: &mut Session, last_target: Option<Uuid>) -> CommandResult {
    let scene = session.active().scene();
    let (aimed, mut others): (Vec<_>, Vec<_>) = selected(session).partition(|e| is_aimed(scene.world(), *e));
    if others.is_empty() {
        others.extend(last_target.and_then(|id| scene.world().entity(id)));
    }
    let bounds: Bounds = others.iter().filter_map(|entity| extent(scene, *entity)).collect();
    if aimed.is_empty() || bounds.is_empty() {
        return Err("Select a spot light or a camera, and with Ctrl what it should point at".into());
    }
    let targets: Vec<_> = aimed.into_iter().filter_map(|entity| Target::of(scene, entity)).collect();
    place_each(session, "Aim", &targets, |Target { placed, .. }| {
        placed.facing(View::facing(bounds.centre() - placed.position()))
    })
}

fn focus_lens(session: &mut Session) -> CommandResult {
    let bounds = selected_bounds(session).non_empty().ok_or("The selection has no place to focus on")?;
    let distance = -session.viewports.active().view().to_view(bounds.centre()).z;
    if distance <= 0.0 {
        return Err("The selection is behind the view".into());
    }
    let scene = session.active().scene();
    let holder = scene.holder_of::<Rendering>();
    let current = holder.and_then(|holder| scene.world().cloned(holder)).unwrap_or_default();
    let rendering = Rendering { focus_distance: distance as f32, ..current };
    let holder = holder.or(scene.holder_of::<longshot_scene::components::Environment>());
    Ok(edit_selection(session, "Focus on", |edit| match holder {
        Some(holder) => edit.set(holder, rendering),
        None => edit.spawn("Environment", None, (rendering,)).map(drop),
    })?)
}
