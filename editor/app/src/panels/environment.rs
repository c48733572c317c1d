//! The Environment panel: lighting presets, backdrop, air, sun, ground and fog.

use imgui::Ui;
use longshot_ecs::Component;
use longshot_scene::air::{Atmosphere, TimeOfDay};
use longshot_scene::components::{Backdrop, Environment, Fog};
use longshot_scene::presets::{FogPreset, LightingPreset};
use longshot_session::{Session, State};

use crate::graphics::Pictures;
use crate::inspector::Fields;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::parts::{Panel, Slot};
use crate::ui::theme;
use crate::ui::widgets::{self, Edited};
use crate::{App, files};

const PREFIX: &str = "environment";

pub(crate) fn plugin(app: &mut App) {
    let environment = Hints::<Environment>::new(Icon::Globe)
        .marks_entities_as(Rank::Scenery, theme::GOOD)
        .shows(has_an_effect)
        .file("file", |_| files::sky_choice());
    let pictures = app.shared::<Pictures>();
    super::air::add_hints(app);
    app.add_panel(Panel::new("Environment", Slot::Right, move |ui, session| draw(ui, session, pictures)))
        .add_hints(environment)
        .add_hints(Hints::<Fog>::new(Icon::Fog).shows(|fog, field| fog.enabled || field == "enabled"));
}

fn has_an_effect(environment: &Environment, field: &str) -> bool {
    use Backdrop::{Clouds, Color, File, Gradient, Stars};
    match field {
        "brightness" => matches!(environment.backdrop, Gradient | Clouds | Stars | Color),
        "exposure.compensation" => environment.exposure.automatic,
        "color" => environment.backdrop == Color,
        "cloud_cover" => environment.backdrop == Clouds,
        "file" | "file_exposure" | "resolution" => environment.backdrop == File,
        "rotation" => matches!(environment.backdrop, Clouds | Stars | File),
        _ => {
            environment.ground.enabled || field.strip_prefix("ground.").is_none_or(|field| field == "enabled")
        }
    }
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

fn change<T: Component>(session: &mut Session, step: &str, change: impl Fn(&mut T)) {
    Owner::of_scene::<T>(session).update(session, step, Edited::Done, change);
}

fn draw(ui: &Ui, session: &mut Session, pictures: State<Pictures>) {
    let owner = Owner::of_scene::<Environment>(session);
    let (environment, fields) = (owner.get::<Environment>(session), Fields::of::<Environment>(PREFIX, owner));
    let scene = session.active().scene();
    let (has_air, has_time) =
        (scene.holder_of::<Atmosphere>().is_some(), scene.holder_of::<TimeOfDay>().is_some());
    if widgets::section(ui, "environment/lighting", Icon::Globe, "Lighting") {
        let (presets, names) =
            (LightingPreset::ALL, LightingPreset::ALL.iter().map(|p| p.name).collect::<Vec<_>>());
        let current = in_effect(presets, &environment, LightingPreset::apply);
        // The presets stand in for what air does to the sun, which would then be done twice.
        if !has_air && let Some(index) = widgets::chips(ui, "environment/preset", current, &names) {
            change(session, &format!("Light as {}", names[index]), |environment| {
                presets[index].apply(environment)
            });
        }
        super::exposure::rows(ui, session, PREFIX, pictures);
    }
    if has_air {
        super::air::time_section(ui, session);
        super::air::air_section(ui, session);
        if widgets::section(ui, "environment/backdrop", Icon::Image, "Backdrop") {
            stars(ui, session, &environment);
        }
    } else if widgets::section(ui, "environment/backdrop", Icon::Image, "Backdrop") {
        fields.show_only(ui, session, |field| field == "backdrop");
        if !matches!(environment.backdrop, Backdrop::File | Backdrop::None) {
            backdrop_presets(ui, session, &environment);
        }
        let elsewhere = ["backdrop", "sun", "ground", "exposure"];
        fields.show_only(ui, session, |field| !elsewhere.contains(&field));
    }
    if widgets::section(ui, "environment/sun", Icon::Sun, "Sun") {
        if environment.backdrop == Backdrop::File && !has_air {
            widgets::note(ui, "The sun is the one in the backdrop's picture.");
        } else {
            let is_set_by_time = |field: &str| has_time && matches!(field, "azimuth" | "elevation");
            fields.inside("sun").show_only(ui, session, |field| !is_set_by_time(field));
        }
    }
    if !has_air {
        super::air::air_section(ui, session);
        super::air::time_section(ui, session);
    }
    if widgets::section(ui, "environment/ground", Icon::Grid, "Ground") {
        fields.inside("ground").show(ui, session);
        widgets::row(ui, "Grid", "The editor's grid in the active view. It is never in a render.");
        let shows = &mut session.viewports.active_mut().shows;
        shows.grid = widgets::checkbox(ui, "environment/grid", Some(shows.grid)).unwrap_or(shows.grid);
    }
    if widgets::section(ui, "environment/fog", Icon::Fog, "Fog") {
        let owner = Owner::of_scene::<Fog>(session);
        let fog = owner.get::<Fog>(session);
        let (presets, names) = (FogPreset::ALL, FogPreset::ALL.iter().map(|p| p.name).collect::<Vec<_>>());
        let current = in_effect(presets, &fog, FogPreset::apply);
        if let Some(index) = widgets::chips(ui, "environment/fog", current, &names) {
            change(session, &format!("{} fog", names[index]), |fog| presets[index].apply(fog));
        }
        Fields::of::<Fog>(PREFIX, owner).show(ui, session);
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

/// All that is left of a backdrop behind air.
fn stars(ui: &Ui, session: &mut Session, environment: &Environment) {
    widgets::row(ui, "Stars", "The air takes the backdrop's place, but for the stars.");
    if let Some(has_stars) =
        widgets::checkbox(ui, "environment/stars", Some(environment.backdrop == Backdrop::Stars))
    {
        change(session, "Set the stars", |sky: &mut Environment| {
            sky.backdrop = if has_stars { Backdrop::Stars } else { Backdrop::None };
            sky.brightness = LightingPreset::NIGHT.sky_nits * sky.sun.lux / Atmosphere::SUN_LUX;
        });
    }
}
