//! The Inspector's part in staging a shot: a camera's lens in millimetres, paths, and what moves by rule.

use imgui::Ui;
use longshot_ecs::{Component, Entity, Value};
use longshot_scene::components::{Camera, Path};
use longshot_scene::play::{Follow, Orbit, Spin};
use longshot_scene::timeline::{
    BorrowedClips, CameraLens, ClipSequence, FollowPath, LookAtTarget, OnTimeline, Roll, Shake,
};
use longshot_session::timeline::playhead::Playhead;
use longshot_session::timeline::staging::{MOTION_MENU, clips};
use longshot_session::{Command, CommandResult, Session};

use crate::inspector::{Fields, PREFIX};
use crate::ui::file_choice::Choice;
use crate::ui::hints::{Hints, Place, Rank};
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::widgets::{self, Button, number};
use crate::ui::{edits, theme};
use crate::{App, files};

pub(crate) fn plugin(app: &mut App) {
    let follow_path = Hints::<FollowPath>::new(Icon::Path).shows(|follow, field| match field {
        "lean" => follow.on_ground,
        "stride" => follow.match_stride,
        _ => true,
    });
    let lens = Hints::<CameraLens>::new(Icon::Focus).editor(lens).switched_on(|scene, _| CameraLens {
        f_stop: Some(2.8),
        focus_distance: Some(f64::from(scene.look().rendering.focus_distance).clamp(1e-4, 1e13)),
        ..CameraLens::default()
    });
    app.add_hints(
        Hints::<Camera>::new(Icon::Camera).marks_entities_as(Rank::Camera, theme::GOOD).editor(camera),
    )
    .add_hints(lens.shows(|lens, field| field != "focus_pull" || lens.focus_target != Default::default()))
    .add_hints(Hints::<LookAtTarget>::new(Icon::Eye))
    .add_hints(Hints::<Roll>::new(Icon::Rotate))
    .add_hints(Hints::<Shake>::new(Icon::Move))
    .add_hints(Hints::<Path>::new(Icon::Path).marks_entities().place(Place::Last))
    .add_hints(follow_path.switched_on(|_, _| FollowPath { stride: Some(1.4), ..FollowPath::default() }))
    .add_hints(Hints::<Spin>::new(Icon::Rotate).editor(behaviour::<Spin>))
    .add_hints(Hints::<Orbit>::new(Icon::Rotate).editor(behaviour::<Orbit>))
    .add_hints(Hints::<Follow>::new(Icon::Link).editor(behaviour::<Follow>))
    .add_hints(Hints::<OnTimeline>::new(Icon::Key).place(Place::Last))
    .add_hints(Hints::<ClipSequence>::new(Icon::Character).place(Place::Last))
    .add_hints(Hints::<BorrowedClips>::new(Icon::Import).file("files", clip_files));
    let import = Command::new("import_clips", "Import Clips…", import_clips)
        .help("Have the selected character play the clips of files whose bones have the same names.")
        .needs(|session| clips::selected_model(session).is_some(), "no model is selected");
    app.add_command(import.menu(MOTION_MENU).group(1));
}

fn clip_files(session: &Session) -> Choice {
    Choice::open("Import Clips").of("Models", &session.document.formats().import_extensions())
}

fn import_clips(session: &mut Session) -> CommandResult {
    let root = session.active().world().id(clips::selected_model(session).ok_or("no model is selected")?);
    files::choose_many(session, clip_files(session), move |session, paths| {
        session.import_clips(root, paths);
        Ok(())
    });
    Ok(())
}

fn primary(session: &Session) -> Option<Entity> {
    Owner::Selection.entities(session, 1).pop()
}

fn camera(ui: &Ui, session: &mut Session) {
    let Some(entity) = primary(session) else { return };
    let scene = session.active().scene();
    let (lens, shown) =
        (scene.world().cloned::<CameraLens>(entity), scene.posed::<Camera>(entity).map(|posed| *posed));
    if let Some(shown) = shown.filter(|shown| shown.orthographic_height.is_none()) {
        let mut millimetres = (lens.unwrap_or_default().focal_length(shown.fov) * 100.0).round() / 100.0;
        widgets::row(
            ui,
            "Focal length",
            "The field of view, as a lens on the sensor of its Camera lens, or on a full frame.",
        );
        let field =
            number("inspector/Camera.focal_length").unit("mm").range(0.1, 1e5).step(0.01 * millimetres);
        let edited = field.show(ui, &mut millimetres);
        set_focal_length(session, edited, millimetres);
    }
    Fields::of::<Camera>(PREFIX, Owner::Selection).show(ui, session);
    if lens.is_none() {
        widgets::row(ui, "Lens", "A sensor, an aperture, a focus and a shift of its own.");
        if Button::new("inspector/Camera/add_lens", "Add Lens").width(ui.calc_item_width()).show(ui) {
            Owner::Selection.add_component(session, CameraLens::NAME);
        }
    }
}

/// Goes to the key at the playhead where a track has the field of view, as an edit of that does.
fn set_focal_length(session: &mut Session, edited: widgets::Edited, millimetres: f64) {
    const FOV: &str = "Camera.fov";
    if edited.changed() {
        let playhead = Playhead::of(session, Owner::Selection.entities(session, usize::MAX));
        Owner::Selection.edit(session, Camera::NAME, ("Focal length", edited), |edit, entity| {
            let fov = edit.cloned::<CameraLens>(entity).unwrap_or_default().fov(millimetres);
            playhead.set_property(edit, entity, FOV, &Value::from(fov.clamp(0.01, 179.0)))
        });
        playhead.hold(session, FOV);
    }
}

fn lens(ui: &Ui, session: &mut Session) {
    let height = Owner::Selection.get::<CameraLens>(session).sensor_height;
    let current =
        CameraLens::SENSORS.iter().find(|sensor| sensor.1 == height).map_or("Other", |sensor| sensor.0);
    widgets::row(ui, "Sensor", "The picture stays as it is, and the focal length changes.");
    if let Some(chosen) = widgets::choice(
        ui,
        "inspector/CameraLens/sensor",
        current,
        &CameraLens::SENSORS.map(|sensor| sensor.0),
    ) {
        let height = CameraLens::SENSORS[chosen].1;
        Owner::Selection
            .update(session, "Sensor", true.into(), |lens: &mut CameraLens| lens.sensor_height = height);
    }
    Fields::of::<CameraLens>(PREFIX, Owner::Selection).show(ui, session);
    widgets::row(ui, "Focus", "Then click in the view.");
    widgets::columns(ui, 2, |column| {
        let (command, id, label) = [
            ("focus_by_clicking", "inspector/CameraLens/click", "Click"),
            ("pull_focus", "inspector/CameraLens/pull", "Pull"),
        ][column];
        widgets::command_button(ui, session, command, Button::new(id, label).width(ui.calc_item_width()));
    });
}

fn behaviour<T: Component>(ui: &Ui, session: &mut Session) {
    Fields::of::<T>(PREFIX, Owner::Selection).show(ui, session);
    let is_on = primary(session).map(|entity| session.active().world().has::<OnTimeline>(entity));
    widgets::row(ui, "On the timeline", "Runs it in previews and films too, and not only during Play.");
    if let Some(on) = widgets::checkbox(ui, &format!("inspector/{}/on_timeline", T::NAME), is_on) {
        let entities = Owner::Selection.entities(session, usize::MAX);
        edits::once(session, "On the timeline", |edit| {
            entities.into_iter().try_for_each(|entity| {
                if on { edit.set(entity, OnTimeline) } else { edit.remove::<OnTimeline>(entity) }
            })
        });
    }
}
