//! The Lights panel: every light in the scene, and the selected one's settings.

use glam::Vec3;
use imgui::{MouseButton, Ui};
use longshot_ecs::{ChangeCursor, ChangeKind, Component, Entity, Or, World};
use longshot_scene::components::{AreaLight, DirectionalLight, LightProfile, PointLight, SpotLight};
use longshot_scene::kelvin;
use longshot_scene::presets::LampPreset;
use longshot_session::Session;

use super::environment::in_effect;
use crate::App;
use crate::inspector::{self, Fields};
use crate::ui::file_choice::Choice;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::kind::icon_of;
use crate::ui::owner::Owner;
use crate::ui::parts::{Panel, Slot, keeping};
use crate::ui::widgets::{self, Button, Edited, List, sentence_case, thousands};
use crate::ui::{paint, theme};

/// Draws the selected lights' settings, with ids that begin with the text.
type Settings = fn(&Ui, &mut Session, &str);

const KINDS: [(&str, Settings); 4] = [
    (PointLight::NAME, point),
    (SpotLight::NAME, spot),
    (DirectionalLight::NAME, directional),
    (AreaLight::NAME, area),
];

#[derive(Default)]
struct Lights {
    /// By name.
    all: Vec<Entity>,
    listed_at: Option<(u64, ChangeCursor)>,
    list: List,
}

pub(crate) fn plugin(app: &mut App) {
    let profile = Hints::<LightProfile>::new(Icon::Spot)
        .file("file", |_| Choice::open("Choose a Light Profile").of("IES profiles", &["ies"]))
        .editor(|ui, session| draw_profile(ui, session, inspector::PREFIX));
    app.add_panel(Panel::new("Lights", Slot::Right, keeping(draw)))
        .add_hints(hints::<PointLight>(Icon::Light, point))
        .add_hints(hints::<SpotLight>(Icon::Spot, spot))
        .add_hints(hints::<AreaLight>(Icon::Area, area))
        .add_hints(hints::<DirectionalLight>(Icon::Sun, directional))
        .add_hints(profile);
}

fn hints<T: Component>(icon: Icon, settings: Settings) -> Hints<T> {
    Hints::new(icon)
        .marks_entities_as(Rank::Light, theme::WARNING)
        .editor(move |ui, session| settings(ui, session, inspector::PREFIX))
}

/// A light's colour and how much light it gives, if the entity is one.
fn summary(world: &World, entity: Entity) -> Option<(Vec3, f32, &'static str)> {
    let point =
        world.get::<PointLight>(entity).map(|it| (it.color, it.kelvin, it.lumens * it.multiplier, "lm"));
    let spot =
        || world.get::<SpotLight>(entity).map(|it| (it.color, it.kelvin, it.lumens * it.multiplier, "lm"));
    let sun = || world.get::<DirectionalLight>(entity).map(|it| (it.color, it.kelvin, it.lux, "lx"));
    let area =
        || world.get::<AreaLight>(entity).map(|it| (it.color, it.kelvin, it.lumens * it.multiplier, "lm"));
    let (color, temperature, amount, unit) = point.or_else(spot).or_else(sun).or_else(area)?;
    Some((color * kelvin::color(temperature), amount, unit))
}

impl Lights {
    fn follow(&mut self, session: &Session) {
        let (world, document) = (session.active().world(), session.active().id());
        let before =
            self.listed_at.replace((document, world.change_cursor())).filter(|(id, _)| *id == document);
        let is_harmless = |change: &longshot_ecs::Change| match change.kind {
            ChangeKind::Component(id) => {
                ![PointLight::ID, SpotLight::ID, AreaLight::ID, DirectionalLight::ID].contains(&id)
            }
            _ => false,
        };
        if before
            .and_then(|(_, cursor)| world.changes_since(cursor))
            .is_some_and(|changes| changes.iter().all(is_harmless))
        {
            return;
        }
        type AnyLight<'a> = Or<Or<&'a PointLight, &'a SpotLight>, Or<&'a AreaLight, &'a DirectionalLight>>;
        self.all = world.query::<(Entity, AnyLight)>().iter().map(|(entity, _)| entity).collect();
        self.all.sort_by_key(|entity| (world.name(*entity), entity.id()));
    }
}

fn draw(lights: &mut Lights, ui: &Ui, session: &mut Session) {
    let adders = [
        ("add_point_light", "Point", Icon::Light),
        ("add_spot_light", "Spot", Icon::Spot),
        ("add_area_light", "Area", Icon::Area),
    ];
    widgets::row(ui, "Add", "A light is born where the view is, facing the same way.");
    widgets::columns(ui, adders.len(), |index| {
        let (command, label, icon) = adders[index];
        let id = format!("lights/{command}");
        widgets::command_button(
            ui,
            session,
            command,
            Button::new(&id, label).icon(icon).width(ui.calc_item_width()),
        );
    });
    lights.follow(session);
    if lights.all.is_empty() {
        return widgets::placeholder(
            ui,
            Icon::Light,
            &["There are no lights", "Fly to where one should be, and add it."],
        );
    }
    draw_list(lights, ui, session);

    let world = session.active().world();
    let primary = session.selection.primary().and_then(|id| world.entity(id));
    let Some((kind, settings)) =
        KINDS.into_iter().find(|(kind, _)| primary.is_some_and(|e| world.component(e, kind).is_some()))
    else {
        return widgets::note(ui, "Select a light to change it.");
    };
    let icon = primary.map_or(Icon::Light, |entity| icon_of(world, entity).0);
    if widgets::section(ui, "lights/selected", icon, &sentence_case(kind)) {
        settings(ui, session, "lights");
        widgets::row(ui, "", "");
        let button = Button::new("lights/move_to_view", "Move to View").width(ui.calc_item_width());
        widgets::command_button(ui, session, "move_to_view", button);
    }
    if has_profile(session) && widgets::section(ui, "lights/profile", Icon::Spot, "Light profile") {
        draw_profile(ui, session, "lights");
    }
}

fn draw_list(lights: &mut Lights, ui: &Ui, session: &mut Session) {
    let height = lights.all.len().clamp(3, 8) as f32 * theme::ROW_HEIGHT + 6.0;
    lights.list.show(ui, "lights/list", height, lights.all.len(), |index, mut rect| {
        let (world, entity) = (session.active().world(), lights.all[index]);
        let (Some((color, amount, unit)), id) = (summary(world, entity), world.id(entity)) else { return };
        let clicked = widgets::list_row(
            ui,
            format_args!("lights/list/{}", world.path(entity)),
            rect,
            session.selection.contains(id),
        );
        let hue = (color / color.max_element().max(f32::MIN_POSITIVE)).powf(1.0 / 2.2).extend(1.0);
        paint::icon(ui, rect.cut_left(28.0), hue.into(), icon_of(world, entity).0);
        let amount = format!(
            "{} {unit}",
            if amount < 10.0 { format!("{amount:.1}") } else { thousands(amount.round() as usize) }
        );
        paint::text(ui, rect.cut_right(paint::text_width(ui, &amount) + theme::PADDING), theme::DIM, &amount);
        paint::text(ui, rect, theme::TEXT, world.name(entity));
        match clicked {
            true if ui.io().key_ctrl => session.selection.toggle(id),
            true => session.selection.set([id]),
            false if ui.is_item_hovered() && ui.is_mouse_double_clicked(MouseButton::Left) => {
                session.invoke("focus")
            }
            false => {}
        }
    });
}

fn point(ui: &Ui, session: &mut Session, prefix: &str) {
    presets(ui, session, prefix, LampPreset::POINTS, LampPreset::apply_to_point);
    Fields::of::<PointLight>(prefix, Owner::Selection).show(ui, session);
    offer_profile(ui, session, prefix);
    if has_profile(session) {
        draw_aiming(ui, session, prefix);
    }
}

fn spot(ui: &Ui, session: &mut Session, prefix: &str) {
    presets(ui, session, prefix, LampPreset::SPOTS, LampPreset::apply_to_spot);
    Fields::of::<SpotLight>(prefix, Owner::Selection).show(ui, session);
    offer_profile(ui, session, prefix);
    draw_aiming(ui, session, prefix);
}

fn directional(ui: &Ui, session: &mut Session, prefix: &str) {
    Fields::of::<DirectionalLight>(prefix, Owner::Selection).show(ui, session);
    draw_aiming(ui, session, prefix);
}

fn area(ui: &Ui, session: &mut Session, prefix: &str) {
    Fields::of::<AreaLight>(prefix, Owner::Selection).show(ui, session);
    draw_aiming(ui, session, prefix);
}

fn has_profile(session: &Session) -> bool {
    let primary = Owner::Selection.entities(session, 1).pop();
    primary.is_some_and(|lamp| session.active().world().has::<LightProfile>(lamp))
}

fn offer_profile(ui: &Ui, session: &mut Session, prefix: &str) {
    if !has_profile(session) {
        widgets::row(ui, "Profile", "Spreads the light as a real lamp does, by its maker's IES file.");
        let id = format!("{prefix}/add_profile");
        if Button::new(&id, "Add IES Profile").width(ui.calc_item_width()).show(ui) {
            Owner::Selection.add_component(session, LightProfile::NAME);
        }
    }
}

fn draw_profile(ui: &Ui, session: &mut Session, prefix: &str) {
    Fields::of::<LightProfile>(prefix, Owner::Selection).show(ui, session);
    let primary = Owner::Selection.entities(session, 1).pop();
    match primary.and_then(|lamp| session.active().scene().light_profile(lamp)) {
        Some(Ok(profile)) => {
            let [lumens, candela] = [profile.solid_angle(), 1.0]
                .map(|scale| thousands((profile.peak() * scale).round() as usize));
            widgets::note(ui, &format!("It was measured at {lumens} lm, and up to {candela} cd."));
        }
        Some(Err(error)) => widgets::note(ui, error),
        None => {}
    }
}

/// The list of familiar lamps.
fn presets<T: Component + PartialEq>(
    ui: &Ui,
    session: &mut Session,
    prefix: &str,
    lamps: &[LampPreset],
    apply: fn(&LampPreset, &mut T),
) {
    let world = session.active().world();
    let light = session.selection.primary().and_then(|id| world.cloned::<T>(world.entity(id)?));
    let current =
        light.and_then(|light| in_effect(lamps, &light, apply)).map_or("Custom", |index| lamps[index].name);
    widgets::row(ui, "Preset", "Sets the lumens, colour and reach of a real lamp. The multiplier stays.");
    let names: Vec<_> = lamps.iter().map(|lamp| lamp.name).collect();
    if let Some(index) = widgets::choice(ui, &format!("{prefix}/{}:preset", T::NAME), current, &names) {
        let step = format!("Make a {}", names[index].to_lowercase());
        Owner::Selection.update(session, &step, Edited::Done, |light| apply(&lamps[index], light));
    }
}

fn draw_aiming(ui: &Ui, session: &mut Session, prefix: &str) {
    for (row, command, label) in
        [("Aim", "aim_with_view", "Aim with View"), ("", "aim_at_selection", "Aim at Selection")]
    {
        widgets::row(ui, row, "");
        let id = format!("{prefix}/{command}");
        widgets::command_button(ui, session, command, Button::new(&id, label).width(ui.calc_item_width()));
    }
}
