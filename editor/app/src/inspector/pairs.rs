//! An entity's relations: the rules of each, its pairs, and the data that those carry.

use imgui::Ui;
use longshot_ecs::{
    Component, DynComponent, Edit, Entity, Pair, PairData, PropertyPath, Reflect, RelationRules, Result,
    Schema, Value, World,
};
use longshot_scene::components::PairValue;
use longshot_session::Session;

use super::change::{Action, Change};
use super::{picker, sheet};
use crate::ui::hints::AnyHints;
use crate::ui::icon::Icon;
use crate::ui::widgets::{self, Button, Edited, sentence_case, thousands};
use crate::ui::{edits, theme};

const MOST_SHOWN: usize = 200;
const BUTTON: f32 = theme::FIELD_HEIGHT + theme::GAP;

/// `relation` is the name typed so far for a new pair.
pub(super) fn draw(relation: &mut String, ui: &Ui, session: &mut Session, entity: Entity) {
    if !widgets::section(ui, "inspector/pairs", Icon::Link, "Relations") {
        return;
    }
    let world = session.active().world();
    let pair = |(relation, target)| Pair {
        source: world.id(entity),
        relation: world.relation_name(relation).into(),
        target: world.id(target),
    };
    let mut pairs: Vec<_> = world.each_pair_of(entity).take(MOST_SHOWN).map(pair).collect();
    let unshown = world.each_pair_of(entity).skip(MOST_SHOWN).count();
    pairs
        .sort_by_cached_key(|pair| (pair.relation.clone(), world.entity(pair.target).map(|t| world.path(t))));
    for group in pairs.chunk_by(|a, b| a.relation == b.relation) {
        widgets::heading(ui, &group[0].relation);
        draw_rules(ui, session, &group[0].relation);
        group.iter().for_each(|pair| _ = draw_pair(ui, session, pair));
    }
    if unshown > 0 {
        widgets::note(ui, &format!("{} more are not shown.", thousands(unshown)));
    }
    if !pairs.is_empty() {
        ui.dummy([0.0, theme::GAP]);
    }

    ui.set_next_item_width(widgets::label_width(ui));
    widgets::live_text(ui, "inspector/pairs/relation", relation, "New relation");
    widgets::tooltip(ui, "Any name, such as Powers or Likes. Queries can ask for it: (Powers, *)");
    ui.same_line_with_spacing(0.0, theme::GAP);
    ui.set_next_item_width(ui.content_region_avail()[0]);
    let _disabled = ui.begin_disabled(relation.trim().is_empty());
    let chosen = picker::entity(ui, session, "inspector/pairs/target", None, "Target…").flatten();
    if let Some(target) = chosen.and_then(|id| session.active().world().entity(id)) {
        let name = std::mem::take(relation);
        edits::once(session, &format!("Add {}", name.trim()), |edit| {
            edit.relate(entity, name.trim(), target)
        });
    }
}

fn draw_rules(ui: &Ui, session: &mut Session, relation: &str) {
    let Schema::Struct(schema) = RelationRules::schema() else { return };
    let before = session.active().world().relation_rules(relation).to_value();
    let mut rules = before.clone();
    let on: Vec<_> =
        schema.fields.iter().map(|field| field.name).filter(|&name| rules[name] == true).collect();
    let summary = if on.is_empty() { "None".to_owned() } else { sentence_case(&on.join(", ")) };
    let id = format!("inspector/pairs/{relation}:rules");
    widgets::row(ui, "Rules", "They hold for every pair of this relation in the scene.");
    widgets::dropdown(ui, &id, &summary, || {
        for field in &schema.fields {
            let (id, value) = (format!("{id}/{}", field.name), &mut rules[field.name]);
            if let Schema::Enum(policies) = &field.schema {
                ui.separator();
                ui.text_disabled(sentence_case(field.name));
                for policy in &policies.variants {
                    let is_chosen = *value == policy.default;
                    if tick(ui, &format!("{id}/{}", policy.name), is_chosen, policy.name, policy.doc) {
                        *value = policy.default.clone();
                    }
                }
            } else if tick(ui, &id, *value == true, field.name, field.doc) {
                *value = (*value != true).into();
            }
        }
    });
    if rules != before {
        edits::once(session, &format!("Set the rules of {relation}"), |edit| {
            edit.define_relation(relation, RelationRules::from_value(&rules)?)
        });
    }
}

/// A checkbox with a label after it. Gives whether either was clicked.
fn tick(ui: &Ui, id: &str, is_on: bool, name: &str, help: &str) -> bool {
    let group = ui.begin_group();
    let clicked = widgets::checkbox(ui, id, Some(is_on)).is_some();
    ui.same_line_with_spacing(0.0, theme::PADDING);
    ui.align_text_to_frame_padding();
    ui.text(sentence_case(name));
    let clicked = clicked || ui.is_item_clicked();
    group.end();
    widgets::tooltip(ui, help);
    clicked
}

fn ends(world: &World, pair: &Pair) -> Result<(Entity, Entity)> {
    Ok((world.require(pair.source)?, world.require(pair.target)?))
}

fn draw_pair(ui: &Ui, session: &mut Session, pair: &Pair) -> Option<()> {
    let (world, name) = (session.active().world(), pair.relation.as_str());
    let (source, target) = ends(world, pair).ok()?;
    let id = format!("inspector/pairs/{name}/{}", world.path(target));
    let _id = ui.push_id(&id);
    let (data, is_own) = (world.pair_data(source, name, target), world.has_authored_pair(pair));
    widgets::row_with_margin(ui, if is_own { "Target" } else { "Inherited" }, "", 2.0 * BUTTON);
    if Button::new(&id, world.name(target)).width(ui.calc_item_width()).show(ui) {
        session.selection.set([pair.target]);
    }
    widgets::tooltip(ui, "Select it");
    ui.same_line_with_spacing(0.0, theme::GAP);
    if widgets::icon_button(
        ui,
        &format!("{id}:data"),
        Icon::Component,
        "Choose the data that this pair carries",
    ) {
        ui.open_popup("data");
    }
    widgets::popup(ui, "data", || choose_data(ui, session, pair, data.as_ref().map(PairData::name)));
    ui.same_line_with_spacing(0.0, theme::GAP);
    if widgets::icon_button(ui, &format!("{id}:remove"), Icon::Close, "Remove this pair") {
        edits::once(session, &format!("Remove {name}"), |edit| edit.unrelate(source, name, target));
    }

    let data = data?;
    ui.indent();
    if data.name() != PairValue::NAME {
        widgets::row(ui, "Data", "");
        widgets::readout(ui, &format!("{id}:carries"), &sentence_case(data.name()));
    }
    match data.component().map(|value| sheet::show_value(ui, session, &id, value)) {
        Some(change) => change.into_iter().for_each(|change| apply(session, pair, change)),
        None => {
            widgets::note(ui, "This editor does not know the component. It is kept, and saved as it was.")
        }
    }
    ui.unindent();
    Some(())
}

fn choose_data(ui: &Ui, session: &mut Session, pair: &Pair, present: Option<&str>) {
    let (world, mut chosen) = (session.active().world(), None);
    if world.authored_pair_data(pair).is_some() && widgets::menu_item(ui, "data/none", "Remove Data", "") {
        chosen = Some(None);
    }
    let registry = world.registry();
    let others = registry.iter().filter(|info| {
        !info.hidden && !info.schema.fields.is_empty() && AnyHints::of(registry, info.id).can_be_added
    });
    for info in registry.get(PairValue::NAME).into_iter().chain(others) {
        let label = format!("{}  {}", AnyHints::of(registry, info.id).icon, sentence_case(info.name));
        let _disabled = ui.begin_disabled(present == Some(info.name));
        if widgets::menu_item(ui, format_args!("data/{}", info.name), &label, info.schema.doc) {
            chosen = Some(Some(info.default.clone()));
        }
    }
    if let Some(data) = chosen {
        edits::once(session, &format!("Set the data of {}", pair.relation), |edit| {
            set_data(edit, pair, data)
        });
    }
}

fn set_data(edit: &mut Edit, pair: &Pair, data: Option<DynComponent>) -> Result<()> {
    let (source, target) = ends(edit, pair)?;
    edit.set_pair_data(source, &pair.relation, target, data)
}

fn apply(session: &mut Session, pair: &Pair, change: Change) {
    let (pair, path) = (pair.clone(), change.path.clone());
    let set = move |session: &mut Session, value: Value, edited| {
        edits::apply(session, &format!("Set {path} of {}", pair.relation), edited, |edit| {
            let (source, target) = ends(edit, &pair)?;
            let data = edit.pair_data(source, &pair.relation, target);
            let Some(old) = data.as_ref().and_then(PairData::component) else { return Ok(()) };
            let mut fields = old.to_value();
            if let Some(field) = PropertyPath::parse(&path)?.locate(&mut fields) {
                *field = value;
            }
            set_data(edit, &pair, Some(old.patched(&fields)?))
        });
    };
    match change.action {
        Action::Set(value) => set(session, value, change.edited),
        Action::Browse => change.browse(session, move |session, file| set(session, file, Edited::Done)),
        _ => {}
    }
}
