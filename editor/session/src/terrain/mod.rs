//! The Land workspace's tools: adding terrain, and the brushes that sculpt, paint and scatter on it.

mod add;
mod cursor;
mod scatter;
mod scratch;
mod standing;
mod stroke;
#[cfg(test)]
mod tests;

use longshot_ecs::{Entity, Uuid};

use longshot_scene::terrain::{Brush, Terrain, TerrainStore};

use crate::tools::Tool;
use crate::{Command, CommandResult, Session, Setting, settings};
pub use add::add_from_heightmap;
pub use scatter::{DENSITY, scatter_choices, scattered_prefab};

/// The workspace that the brushes work in.
pub const WORKSPACE: &str = "Land";

/// The settings of every brush.
pub const BRUSH_SETTINGS: [Setting<f64>; 3] = [SIZE, STRENGTH, FALLOFF];
/// The settings of the scatter brush alone.
pub const SCATTER_SETTINGS: [Setting<f64>; 6] = [
    DENSITY,
    scatter::LEAST_SLOPE,
    scatter::GREATEST_SLOPE,
    scatter::SCALE,
    scatter::VARIATION,
    scatter::LEAN,
];
/// The setting that holds which layer is painted, from 1 to 4.
pub const LAYER: Setting<f64> = Setting::number("land.layer", "Layer", 2.0, 1.0..=4.0);
const SIZE: Setting<f64> =
    Setting::number("land.size", "Size", 24.0, SIZES[0]..=SIZES[1]).unit("m").help("How wide the brush is.");
const STRENGTH: Setting<f64> =
    Setting::number("land.strength", "Strength", 0.5, 0.0..=1.0).help("How fast the brush works.");
const FALLOFF: Setting<f64> = Setting::number("land.falloff", "Falloff", 0.8, 0.0..=1.0)
    .help("How much of the brush fades: 0 is a hard edge.");
const SIZES: [f64; 2] = [0.01, 100_000.0];

/// What dragging over a terrain does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TerrainTool {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Paint,
    Scatter,
}

impl TerrainTool {
    pub const ALL: [Self; 6] =
        [Self::Raise, Self::Lower, Self::Smooth, Self::Flatten, Self::Paint, Self::Scatter];

    pub fn label(self) -> &'static str {
        ["Raise", "Lower", "Smooth", "Flatten", "Paint", "Scatter"][self as usize]
    }

    /// The command that picks it up, or puts it down.
    pub fn command(self) -> String {
        format!("land_{}", self.label().to_lowercase())
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Raise => "Drag to raise the ground. Shift lowers it, and Ctrl smooths.",
            Self::Lower => "Drag to lower the ground. Shift raises it, and Ctrl smooths.",
            Self::Smooth => "Drag to even out bumps.",
            Self::Flatten => "Drag to bring the ground to the height where the stroke began. Ctrl smooths.",
            Self::Paint => "Drag to lay the chosen layer on. Shift takes paint off.",
            Self::Scatter => "Drag to strew the chosen prefab. Shift takes it away.",
        }
    }
}

/// What is in the user's hand. It is a state of the [`Session`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct TerrainTools {
    /// While there is one, a press on a terrain starts a stroke.
    pub current: Option<TerrainTool>,
    /// What the scatter brush strews; without it, the first of [`scatter_choices`].
    pub prefab: Option<Uuid>,
}

/// Makes scenes know terrain, and documents keep things standing on it.
pub fn register_components(registry: &mut longshot_ecs::Registry) -> longshot_ecs::Result<()> {
    longshot_formats::terrain::register(registry)?;
    registry.attach::<Terrain>(standing::FOLLOW_THE_GROUND).map(drop)
}

/// A session with terrain, for tests and benchmarks that have no program round them.
pub fn session_with_terrain(folders: crate::Folders) -> longshot_ecs::Result<Session> {
    let (mut session, mut registry) = (Session::new(folders), longshot_scene::components::registry());
    register_components(&mut registry)?;
    session.document = crate::document::Document::new(longshot_scene::Scene::with_registry(registry));
    register(&mut session);
    Ok(session)
}

/// Adds the commands, settings and brushes of terrain.
pub fn register(session: &mut Session) {
    session.add_state(TerrainTools::default());
    for setting in BRUSH_SETTINGS.into_iter().chain([LAYER]).chain(SCATTER_SETTINGS) {
        session.settings.declare(&setting.hidden());
    }

    add::register(session);
    for tool in TerrainTool::ALL {
        let command =
            Command::new(tool.command(), format!("{} Brush", tool.label()), move |s| toggle(s, tool));
        let command = command.help(tool.help()).menu("Edit/Land").group(42);
        session.commands.add(command.checked(move |session| current(session) == Some(tool)));
    }
    for (id, label, key, factor) in
        [("land_smaller", "Smaller Brush", "-", 0.8), ("land_larger", "Larger Brush", "=", 1.25)]
    {
        let resize = move |session: &mut Session| {
            let size = (session.settings.number(SIZE) * factor).clamp(SIZES[0], SIZES[1]);
            Ok(session.settings.set(SIZE, size)?)
        };
        let command = Command::new(id, label, resize).menu("Edit/Land").group(43).keys(&[key]);
        session.commands.add(command.needs(|session| current(session).is_some(), "no brush is chosen"));
    }

    session.hooks.pointer.push(stroke::press);
    session.hooks.overlay.push(cursor::draw_hovering);
    session.hooks.escape.push(put_down);
    session.hooks.step.push(|session, _| {
        if session.settings.text(settings::WORKSPACE) != WORKSPACE {
            put_down(session);
        }
    });
    session.hooks.document_replaced.push(|session| *session.state_mut() = TerrainTools::default());
    scratch::register(session);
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

/// Says whether there was a brush to put down.
pub(crate) fn put_down(session: &mut Session) -> bool {
    session.state_mut::<TerrainTools>().current.take().is_some()
}

fn current(session: &Session) -> Option<TerrainTool> {
    session.state::<TerrainTools>().current
}

fn toggle(session: &mut Session, tool: TerrainTool) -> CommandResult {
    session.state_mut::<TerrainTools>().current = (current(session) != Some(tool)).then_some(tool);
    // A gizmo would be drawn under the brush, with no way to reach it.
    session.tools.current = Tool::Select;
    Ok(session.settings.set(settings::WORKSPACE, WORKSPACE)?)
}

/// The brush, in the metres of a terrain that `transform` places.
fn brush(session: &Session, transform: &glam::DAffine3) -> Brush {
    let number = |key| session.settings.number(key);
    let scale = (transform.matrix3.x_axis.length() * transform.matrix3.z_axis.length()).sqrt();
    Brush { radius: number(SIZE) / 2.0 / scale, strength: number(STRENGTH), falloff: number(FALLOFF) }
}
