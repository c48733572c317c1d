//! A model's clips, to try out and to put on the timeline, and its morph sliders.

use imgui::Ui;
use longshot_ecs::Entity;
use longshot_scene::components::{Mesh, Morph};
use longshot_scene::timeline::{Animation, ClipSequence, Keyframes, StateMachine};
use longshot_session::Session;
use longshot_session::timeline::character::Character;
use longshot_session::timeline::{properties, staging};

use crate::panels::timeline::{Editing, enum_choice};
use crate::ui::icon::Icon;
use crate::ui::widgets::{self, Button, List, number};
use crate::ui::{paint, theme};

#[derive(Default)]
pub(super) struct ClipsPanel {
    list: List,
    editing: Editing,
}

pub(super) fn draw(panel: &mut ClipsPanel, ui: &Ui, session: &mut Session) {
    let Some(character) = super::current(ui, session) else { return };
    let clips = session.animator().clips(character.root).iter();
    let clips: Vec<_> = clips.map(|clip| (clip.name().to_owned(), clip.duration())).collect();
    if !clips.is_empty() {
        let title = format!("Clips of {}", session.active().world().name(character.root));
        if widgets::section(ui, "clips/list", Icon::Character, &title) {
            list(panel, ui, session, character.root, &clips);
            trial(ui, session);
        }
        if widgets::section(ui, "clips/timeline", Icon::Play, "On the timeline") {
            on_timeline(&mut panel.editing, ui, session, character.root, &clips);
        }
    }
    for &mesh in &character.morphed {
        morphs(&mut panel.editing, ui, session, &character, mesh);
    }
    if clips.is_empty() && character.morphed.is_empty() {
        widgets::placeholder(
            ui,
            Icon::Character,
            &["This model has no clips", "Its bones can be keyed in the Timeline."],
        );
    }
}

fn list(panel: &mut ClipsPanel, ui: &Ui, session: &mut Session, root: Entity, clips: &[(String, f64)]) {
    let tried = session.auditioning().map(|(_, clip, _)| clip.to_owned());
    let height = clips.len().min(9) as f32 * theme::ROW_HEIGHT + 6.0;
    panel.list.show(ui, "clips/rows", height, clips.len(), |row, mut rect| {
        let (name, duration) = &clips[row];
        let is_tried = tried.as_ref() == Some(name);
        ui.set_cursor_screen_pos(rect.cut_right(theme::FIELD_HEIGHT).min);
        if widgets::icon_button(
            ui,
            &format!("clips/{name}/add"),
            Icon::Add,
            "Play it on the timeline, after what is there.",
        ) {
            let added = staging::clips::add(session, root, name);
            session.report(added);
        }
        if widgets::list_row(ui, format_args!("clips/{name}"), rect, is_tried) {
            session.audition(session.active().world().id(root), Some(name.as_str()).filter(|_| !is_tried));
        }
        paint::icon(ui, rect.cut_left(24.0), theme::LABEL, if is_tried { Icon::Eye } else { Icon::Play });
        paint::text_right(ui, rect.cut_right(64.0).inset(6.0, 0.0), theme::DIM, &format!("{duration:.2} s"));
        paint::text(ui, rect, theme::TEXT, name);
    });
}

/// The controls of the clip that is being tried out.
fn trial(ui: &Ui, session: &mut Session) {
    let Some((model, _, clock)) = session.auditioning() else {
        return widgets::note(ui, "Click a clip to preview it. The scene is not changed.");
    };
    if Button::new("clips/pause", "").icon(if clock.is_paused() { Icon::Play } else { Icon::Pause }).show(ui)
    {
        clock.set_paused(!clock.is_paused());
    }
    ui.same_line_with_spacing(0.0, theme::GAP);
    let (mut time, width) = (
        (clock.time() * 100.0).round() / 100.0,
        (ui.content_region_avail()[0] - theme::FIELD_HEIGHT - theme::GAP).max(24.0),
    );
    ui.set_next_item_width(width);
    if number("clips/time")
        .unit("s")
        .range(0.0, clock.duration())
        .step(clock.duration() / f64::from(width))
        .show(ui, &mut time)
        .changed()
    {
        clock.set_paused(true);
        clock.seek(time.min(clock.duration().next_down()));
    }
    ui.same_line_with_spacing(0.0, theme::GAP);
    if widgets::icon_button(ui, "clips/stop", Icon::Close, "End the preview.") {
        session.audition(model, None);
    }
}

fn on_timeline(editing: &mut Editing, ui: &Ui, session: &mut Session, root: Entity, clips: &[(String, f64)]) {
    const REST: &str = "Rest pose";
    let world = session.active().world();
    if world.has::<StateMachine>(root) {
        return widgets::note(ui, "Its state machine decides what it plays.");
    }
    if world.get::<ClipSequence>(root).is_some_and(|sequence| !sequence.bars.is_empty()) {
        return widgets::note(ui, "It plays several clips in a row. Their bars are in the Timeline.");
    }
    let mut animation = world.cloned::<Animation>(root).unwrap_or_default();
    let names: Vec<_> = std::iter::once(REST).chain(clips.iter().map(|(name, _)| name.as_str())).collect();
    let current = if !animation.enabled {
        REST
    } else if animation.clip.is_empty() {
        names[1]
    } else {
        &animation.clip
    };
    widgets::row(ui, "Clip", "What it plays on the timeline, in Play and in exported films.");
    let chosen = widgets::choice(ui, "animation/clip", current, &names);
    if let Some(index) = chosen {
        animation.enabled = index > 0;
        editing.take(&mut animation.clip, Some(if index > 0 { names[index].into() } else { String::new() }));
        session.audition(world.id(root), None);
    }
    widgets::row(ui, "Start", "When the clip begins on the timeline.");
    editing
        .note(number("animation/start").unit("s").range(-1e6, 1e6).step(0.02).show(ui, &mut animation.start));
    widgets::row(ui, "Speed", "A factor on the clip's own pace.");
    editing.note(
        number("animation/speed").unit("×").range(0.0, 1000.0).step(0.01).show(ui, &mut animation.speed),
    );
    widgets::row(ui, "At its end", "");
    let wrap = enum_choice(ui, "animation/wrap", &animation.wrap);
    editing.take(&mut animation.wrap, wrap);
    editing.write(session, "Edit animation", root, animation);
}

fn morphs(editing: &mut Editing, ui: &Ui, session: &mut Session, character: &Character, entity: Entity) {
    let scene = session.active().scene();
    let (Some(mut morph), Some(shown)) = (
        scene.world().cloned::<Morph>(entity),
        scene.posed::<Morph>(entity).map(|posed| posed.weights.clone()),
    ) else {
        return;
    };
    let (name, path) = (scene.world().name(entity).to_owned(), scene.world().path(entity));
    let mesh =
        scene.world().get::<Mesh>(entity).and_then(|mesh| character.model.meshes.get(mesh.index as usize));
    if !widgets::section(ui, &format!("morphs/{path}"), Icon::Mesh, &format!("Morphs of {name}")) {
        return;
    }
    let keyframes = scene.world().cloned::<Keyframes>(entity).unwrap_or_default();
    let (mut overruled, now) = (false, session.clock().time());
    for (index, shown) in shown.iter().enumerate().take(morph.weights.len()) {
        let label = mesh
            .and_then(|mesh| mesh.morph_names.get(index))
            .cloned()
            .unwrap_or_else(|| format!("Target {}", index + 1));
        let (id, property) = (format!("morphs/{path}/{index}"), format!("Morph.weights[{index}]"));
        let is_keyed = keyframes.tracks.iter().any(|track| track.property == property);
        overruled |= !is_keyed && *shown != morph.weights[index];
        widgets::row_with_margin(ui, &label, "", theme::FIELD_HEIGHT + theme::GAP);
        let mut weight = (f64::from(*shown) * 1e4).round() / 1e4;
        let changed = editing.note(number(&id).range(weight.min(0.0), weight.max(1.0)).show(ui, &mut weight));
        ui.same_line_with_spacing(0.0, theme::GAP);
        let keyed =
            editing.note(Button::new(&format!("{id}/key"), "").icon(Icon::Key).flat().on(is_keyed).show(ui));
        widgets::tooltip(ui, "Key this weight at the playhead. Once it has keys, the slider sets them.");
        if keyed || (changed && is_keyed) {
            editing.apply(session, "Set key", |edit| {
                properties::set_key(edit, entity, &property, now, vec![weight])
            });
        } else if changed {
            morph.weights[index] = weight as f32;
            editing.write(session, "Morph", entity, morph.clone());
        }
    }
    if overruled {
        widgets::note(ui, "A clip moves these weights. Choose Rest pose, or key them, to set your own.");
    }
}
