//! Where a new model goes and how large it is: on the ground in view, at a size that can be worked with.

use glam::DVec3;
use longshot_ecs::{Entity, Uuid};
use longshot_scene::Bounds;
use longshot_scene::components::{Model, Transform};

use super::free_space::Search;
use super::surveys;
use crate::document::Document;
use crate::{Command, CommandError, CommandResult, Notice, Session, Setting, Viewport};

pub(super) const HANDY_SIZE: Setting<bool> =
    Setting::flag("import.handy_size", "Scale imports to a handy size", true)
        .help("Scales a model that is under 0.1 m or over 25 m as it is imported.");
/// A model whose largest side, in metres, is outside this range is scaled.
const HANDY: std::ops::RangeInclusive<f64> = 0.1..=25.0;
/// The space between models in a row, in parts of their width.
const GAP: f64 = 0.25;

pub(super) fn register(session: &mut Session) {
    session.settings.declare(&HANDY_SIZE);
    let command = Command::new("true_size", "Restore True Size", restore_true_size)
        .help("Give the selected models, or those last imported, the size that their files have.");
    session.commands.add(
        command
            .menu("Edit")
            .group(3)
            .needs(|session| scaled_models(session).next().is_some(), "no scaled model is selected"),
    );
}

impl Session {
    /// Adds an instance of `prefab` as one undo step, placed and scaled as an import is.
    pub fn place(&mut self, prefab: Entity, at: Option<DVec3>) -> Result<Uuid, CommandError> {
        let name = instance_name(self.active(), prefab);
        Ok(self
            .place_in_one_step(&format!("Add {name}"), &format!("Added {name}"), at, |_| Ok(vec![prefab]))?
            [0])
    }

    /// What an import would scale a model with these bounds by.
    pub fn import_scale(&self, bounds: &Bounds) -> f64 {
        if self.settings.flag(HANDY_SIZE) { handy_scale(bounds.size().max_element()) } else { 1.0 }
    }

    /// Makes one step of `prefabs` and of placing an instance of each. Selects those, and says `done`.
    pub(super) fn place_in_one_step(
        &mut self,
        step: &str,
        done: &str,
        at: Option<DVec3>,
        prefabs: impl FnOnce(&mut Document) -> longshot_ecs::Result<Vec<Entity>>,
    ) -> Result<Vec<Uuid>, CommandError> {
        let (viewport, rescale) = (self.viewports.active().clone(), self.settings.flag(HANDY_SIZE));
        let document = self.active_mut();
        document.begin(step);
        let placed =
            prefabs(document).and_then(|prefabs| place_in_a_row(document, &prefabs, &viewport, at, rescale));
        if placed.is_ok() {
            document.commit()
        } else {
            document.cancel()
        }
        let (placed, has_room) = placed?;
        let done =
            if has_room { done.into() } else { format!("{done}, though there is no free space for it") };

        let scaled: Vec<_> = placed.iter().filter(|copy| copy.scale != 1.0).collect();
        let notice = match scaled[..] {
            [] => Notice::new(&*done),
            [&Placed { scale, bounds, .. }] => {
                let side = bounds.size().max_element();
                Notice::new(format!(
                    "{done}, scaled ×{scale} from {} to {}",
                    metres(side),
                    metres(side * scale)
                ))
            }
            _ => Notice::new(format!("{done}; {} were scaled to a handy size", scaled.len())),
        };
        self.notices.post(if scaled.is_empty() {
            notice
        } else {
            notice.with_action("True size", "true_size")
        });
        self.imports.rescaled = scaled.iter().map(|copy| copy.id).collect();
        self.selection.set(placed.iter().map(|copy| copy.id));
        Ok(placed.iter().map(|copy| copy.id).collect())
    }
}

struct Placed {
    id: Uuid,
    /// Before it was moved and scaled.
    bounds: Bounds,
    scale: f64,
}

impl Placed {
    fn width(&self) -> f64 {
        (self.bounds.size() * DVec3::new(1.0, 0.0, 1.0)).length() * self.scale
    }
}

pub(super) fn instance_name(document: &Document, prefab: Entity) -> String {
    match document.world().get::<Model>(prefab) {
        Some(model) => model.path.path().file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        None => document.world().name(prefab).to_owned(),
    }
}

/// Also says whether there was room.
fn place_in_a_row(
    document: &mut Document,
    prefabs: &[Entity],
    viewport: &Viewport,
    at: Option<DVec3>,
    rescale: bool,
) -> longshot_ecs::Result<(Vec<Placed>, bool)> {
    let (mut row, mut followers) = (Vec::new(), Vec::new());
    for &prefab in prefabs {
        let others = surveys::others(document.scene(), prefab);
        let name = instance_name(document, prefab);
        let instance = document.amend(|edit| edit.instantiate(&name, None, prefab))?;
        let own_place = || Bounds::of_points([document.scene().world_transform(instance).translation]);
        let bounds = document.scene().tight_bounds_of(instance).non_empty().unwrap_or_else(own_place);
        // A unit that the user gave is no mistake.
        let may_be_wrong =
            document.world().get::<Model>(prefab).is_some_and(|model| model.reading.unit.is_none());
        let may_be_wrong = may_be_wrong && !surveys::is_surveyed(document.scene(), prefab);
        let scale = if rescale && may_be_wrong { handy_scale(bounds.size().max_element()) } else { 1.0 };
        let placed = Placed { id: document.world().id(instance), bounds, scale };
        match others.into_iter().find(|&leader| surveys::are_of_one_site(document.scene(), leader, instance))
        {
            Some(leader) => followers.push((placed, leader)),
            None => row.push(placed),
        }
    }

    let width = row.iter().map(|copy| copy.width() * (1.0 + GAP)).sum::<f64>();
    let size = row.iter().map(|copy| copy.bounds.size().y * copy.scale).fold(width, f64::max);
    let view = viewport.view();
    let right = view.right().with_y(0.0).normalize_or(DVec3::X);
    let world = document.world();
    let is_old = |entity| {
        let top = world.ancestors(entity).last().unwrap_or(entity);
        row.iter().chain(followers.iter().map(|own| &own.0)).all(|copy| copy.id != world.id(top))
    };
    let offsets = Vec::from_iter(row.iter().scan(-width / 2.0, |edge, copy| {
        let half = copy.width() * (1.0 + GAP) / 2.0;
        *edge += 2.0 * half;
        Some(right * (*edge - half))
    }));
    let room = |(copy, offset): (&Placed, &DVec3)| {
        let half = copy.bounds.size() * copy.scale * 0.5;
        Bounds::around(offset.with_y(half.y), half)
    };
    let search = Search {
        scene: document.scene(),
        view,
        picture: viewport.rect.size,
        right,
        needed: row.iter().zip(&offsets).map(room).collect(),
        size: if size > 0.0 { size } else { 1.0 },
        is_old: &is_old,
    };
    let at = at.or(row.is_empty().then_some(DVec3::ZERO));
    let (centre, has_room) = at.map_or_else(|| search.spot(), |at| (at, true));

    document.amend(|edit| {
        row.iter().zip(offsets).try_for_each(|(copy, offset)| {
            let spot = centre + offset;
            let entity = edit.require(copy.id)?;
            let own = edit.cloned(entity).unwrap_or(Transform::IDENTITY);
            let translation = spot + (own.translation - foot(&copy.bounds)) * copy.scale;
            edit.set(entity, Transform { translation, scale: own.scale * copy.scale, ..own })
        })
    })?;
    for (copy, leader) in followers {
        let frame = Transform::from_affine(&document.scene().world_transform(leader));
        document.amend(|edit| edit.set(edit.require(copy.id)?, frame))?;
        row.push(copy);
    }
    Ok((row, has_room))
}

/// The middle of the bottom of a box.
pub(super) fn foot(bounds: &Bounds) -> DVec3 {
    bounds.centre().with_y(bounds.min.y)
}

/// A wrong size usually comes from a wrong unit, so the factor is the power of ten that gives 0.5 m to 5 m.
fn handy_scale(side: f64) -> f64 {
    if side < 1e-30 || HANDY.contains(&side) { 1.0 } else { 10_f64.powi((0.5 / side).log10().ceil() as i32) }
}

/// The selected model instances that are scaled, or else those that the last import scaled.
fn scaled_models(session: &Session) -> impl Iterator<Item = Entity> {
    /// The command is asked whether it is enabled on every frame, however much is selected.
    const MOST_SELECTED: usize = 1000;
    let world = session.active().world();
    let scaled = move |id: Uuid| {
        let is_scaled =
            |&entity: &Entity| world.get::<Transform>(entity).is_some_and(|own| own.scale != DVec3::ONE);
        world.entity(id).filter(|&entity| world.has::<Model>(entity)).filter(is_scaled)
    };
    let mut selected = session.selection.ids().take(MOST_SELECTED).filter_map(scaled).peekable();
    let has_selected = selected.peek().is_some();
    selected.chain(session.imports.rescaled.iter().copied().filter(move |_| !has_selected).filter_map(scaled))
}

fn restore_true_size(session: &mut Session) -> CommandResult {
    let scene = session.active().scene();
    let with_foot = |entity| {
        let frame = scene.world_transform(entity);
        let stands_on =
            scene.tight_bounds_of(entity).non_empty().map_or(frame.translation, |bounds| foot(&bounds));
        (
            entity,
            Some(frame.inverse().transform_point3(stands_on))
                .filter(|foot| foot.is_finite())
                .unwrap_or_default(),
        )
    };
    let models: Vec<_> = scaled_models(session).map(with_foot).collect();
    session.active_mut().edit("Restore True Size", |edit| {
        models.iter().try_for_each(|&(entity, foot)| {
            edit.update::<Transform>(entity, |own| {
                own.translation += own.rotation * ((own.scale - DVec3::ONE) * foot);
                own.scale = DVec3::ONE;
            })
        })
    })?;
    session.notify("Restored the true size");
    Ok(())
}

fn metres(length: f64) -> String {
    let decimals = (2.0 - length.log10().floor()).clamp(0.0, 12.0) as usize;
    format!("{length:.decimals$} m")
}
