//! The Land workspace's tools: adding terrain, and the brushes that sculpt, paint and scatter on it.

mod add;
mod brushes;
mod cursor;
mod roads;
mod scatter;
mod scratch;
mod standing;
mod stroke;
#[cfg(test)]
mod tests;

use longshot_ecs::Entity;
use longshot_scene::terrain::{Terrain, TerrainStore};

use crate::{Command, Session, Setting, ViewportTool};
pub use add::add_from_heightmap;
pub use brushes::{BRUSH_SETTINGS, LAYER, TerrainTool};
use brushes::{SIZE, SIZES};
pub use roads::ROAD_WIDTH;
pub use scatter::{DENSITY, scatter_choices, scatter_mix, set_weight};

/// The workspace that the brushes work in.
pub const WORKSPACE: &str = "Land";

/// The settings of the scatter brush alone.
pub const SCATTER_SETTINGS: [Setting<f64>; 8] = [
    DENSITY,
    scatter::LEAST_SLOPE,
    scatter::GREATEST_SLOPE,
    scatter::LOWEST,
    scatter::HIGHEST,
    scatter::SCALE,
    scatter::VARIATION,
    scatter::LEAN,
];
/// Makes scenes know terrain, and documents keep things standing on it.
pub fn register_components(registry: &mut longshot_ecs::Registry) -> longshot_ecs::Result<()> {
    longshot_formats::terrain::register(registry)?;
    registry.attach::<Terrain>(standing::FOLLOW_THE_GROUND).map(drop)
}

/// Adds the commands, settings and brushes of terrain.
pub fn register(session: &mut Session) {
    for setting in BRUSH_SETTINGS.into_iter().chain([LAYER, ROAD_WIDTH]).chain(SCATTER_SETTINGS) {
        session.settings.declare(&setting.hidden());
    }

    add::register(session);
    let scratch = scratch::register(session);
    for tool in TerrainTool::ALL {
        let scratch = scratch.clone();
        let brush =
            ViewportTool::new(tool.command(), format!("{} Brush", tool.label()), move |session, press| {
                stroke::press(session, press, tool, &scratch)
            });
        session.add_tool(
            brush.overlay(cursor::draw_hovering).workspace(WORKSPACE).help(tool.help()).menu("Edit/Land"),
        );
    }
    for (id, label, key, factor) in
        [("land_smaller", "Smaller Brush", "-", 0.8), ("land_larger", "Larger Brush", "=", 1.25)]
    {
        let resize = move |session: &mut Session| {
            let size = (session.settings.number(SIZE) * factor).clamp(SIZES[0], SIZES[1]);
            Ok(session.settings.set(SIZE, size)?)
        };
        let command = Command::new(id, label, resize).menu("Edit/Land").group(43).keys(&[key]);
        session
            .commands
            .add(command.needs(|session| TerrainTool::in_hand(session).is_some(), "no brush is chosen"));
    }
    let fill = Command::new("land_fill", "Fill Terrain", scatter::fill)
        .help("Scatter the mix over all the ground that has the brush's slopes and heights.")
        .needs(|session| current_terrain(session).is_some(), "there is no terrain");
    session.commands.add(fill.menu("Edit/Land").group(44));
    roads::register(session, scratch);
}

/// The terrain that the workspace shows: the selected one or the one that the selection is on, else the first.
pub fn current_terrain(session: &Session) -> Option<Entity> {
    let (scene, world) = (session.active().scene(), session.active().world());
    let selected = session.selection.primary().and_then(|id| world.entity(id));
    let mut around =
        selected.into_iter().flat_map(|entity| std::iter::once(entity).chain(world.ancestors(entity)));
    around
        .find(|&entity| scene.extracted::<TerrainStore>(entity).is_some())
        .or_else(|| Some(scene.extracts::<TerrainStore>().next()?.0))
}
