//! The Environment panel: lighting presets, backdrop, sun, ground and fog.

use imgui::Ui;
use longshot_ecs::Component;
use longshot_scene::components::{Backdrop, Environment, Fog};
use longshot_scene::presets::{FogPreset, LightingPreset};
use longshot_session::Session;

use crate::ui::Registry;
use crate::ui::icon::Icon;
use crate::ui::inspector::{self, Subject};
use crate::ui::registry::{Panel, Slot};
use crate::ui::widgets::{self, Edited};

const PREFIX: &str = "environment";

pub(in crate::ui) fn register(registry: &mut Registry) {
    registry.panel(Panel::new("Environment", Slot::Right, (), draw));
}

/// The scene's one `T`, and whom to edit for it.
pub(super) fn of_scene<T: Component>(session: &Session) -> (Subject, T) {
    let scene = session.active().scene();
    let holder = scene.holder_of::<T>();
    (Subject::Scene(holder), holder.and_then(|holder| scene.world().cloned(holder)).unwrap_or_default())
}

/// The first of `presets` that would leave `value` as it is.
pub(super) fn in_effect<P, T: Clone + PartialEq>(
    presets: &[P],
    value: &T,
    apply: fn(&P, &mut T),
) -> Option<usize> {
    presets.iter().position(|preset| {
        let mut applied = value.clone();
        apply(preset, &mut applied);
        applied == *value
    })
}

pub(in crate::ui) fn change<T: Component>(session: &mut Session, step: &str, change: impl Fn(&mut T)) {
    let (subject, _) = of_scene::<T>(session);
    subject.edit(session, T::NAME, (step, Edited::Done), |edit, holder| edit.update(holder, &change));
}

fn draw(_: &mut (), ui: &Ui, session: &mut Session) {
    let (subject, environment) = of_scene::<Environment>(session);
    if widgets::section(ui, "environment/lighting", Icon::Globe, "Lighting") {
        let (presets, names) =
            (LightingPreset::ALL, LightingPreset::ALL.iter().map(|p| p.name).collect::<Vec<_>>());
        let current = in_effect(presets, &environment, LightingPreset::apply);
        if let Some(index) = widgets::chips(ui, "environment/preset", current, &names) {
            change(session, &format!("Light as {}", names[index]), |environment| {
                presets[index].apply(environment)
            });
        }
        inspector::component(ui, session, PREFIX, subject, "Environment.exposure");
    }
    if widgets::section(ui, "environment/backdrop", Icon::Image, "Backdrop") {
        inspector::some_fields(ui, session, PREFIX, subject, "Environment", |field| field == "backdrop");
        if !matches!(environment.backdrop, Backdrop::File | Backdrop::None) {
            backdrop_presets(ui, session, &environment);
        }
        let elsewhere = ["backdrop", "sun", "ground", "exposure"];
        inspector::some_fields(ui, session, PREFIX, subject, "Environment", |field| {
            !elsewhere.contains(&field)
        });
    }
    if widgets::section(ui, "environment/sun", Icon::Sun, "Sun") {
        if environment.backdrop == Backdrop::File {
            widgets::note(ui, "The sun is the one in the backdrop's picture.");
        } else {
            inspector::component(ui, session, PREFIX, subject, "Environment.sun");
        }
    }
    if widgets::section(ui, "environment/ground", Icon::Grid, "Ground") {
        inspector::component(ui, session, PREFIX, subject, "Environment.ground");
        widgets::row(ui, "Grid", "The editor's grid in the active view. It is never in a render.");
        let shows = &mut session.viewports.active_mut().shows;
        shows.grid = widgets::checkbox(ui, "environment/grid", Some(shows.grid)).unwrap_or(shows.grid);
    }
    if widgets::section(ui, "environment/fog", Icon::Fog, "Fog") {
        let (subject, fog) = of_scene::<Fog>(session);
        let (presets, names) = (FogPreset::ALL, FogPreset::ALL.iter().map(|p| p.name).collect::<Vec<_>>());
        let current = in_effect(presets, &fog, FogPreset::apply);
        if let Some(index) = widgets::chips(ui, "environment/fog", current, &names) {
            change(session, &format!("{} fog", names[index]), |fog| presets[index].apply(fog));
        }
        inspector::component(ui, session, PREFIX, subject, "Fog");
    }
}

/// Sets the backdrop's brightness apart from the sun and the exposure.
fn backdrop_presets(ui: &Ui, session: &mut Session, environment: &Environment) {
    let presets = LightingPreset::ALL;
    let current = presets.iter().find(|preset| preset.sky_nits == environment.brightness);
    widgets::row(
        ui,
        "As bright as",
        "Gives the backdrop a preset's brightness, and leaves the sun and the exposure.",
    );
    let names: Vec<_> = presets.iter().map(|preset| preset.name).collect();
    if let Some(index) =
        widgets::choice(ui, "environment/brightness", current.map_or("Custom", |p| p.name), &names)
    {
        change(session, "Set the backdrop's brightness", |sky: &mut Environment| {
            sky.brightness = presets[index].sky_nits
        });
    }
}
