//! Where a new model goes and how large it is: on the ground in view, at a size that can be worked with.

use glam::{DVec2, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Model, Transform};
use longshot_scene::{Bounds, Ray, Scene, View};

use crate::document::Document;
use crate::picking::{hit_or_ground, visible_ray};
use crate::{Command, CommandError, CommandResult, Notice, Session, Setting};

pub(super) const HANDY_SIZE: Setting<bool> =
    Setting::flag("import.handy_size", "Scale imports to a handy size", true)
        .help("Scales a model that is under 0.1 m or over 25 m as it is imported.");
/// A model whose largest side, in metres, is outside this range is scaled.
const HANDY: std::ops::RangeInclusive<f64> = 0.1..=25.0;
/// The space between models in a row, in parts of their width.
const GAP: f64 = 0.25;
/// Ground further below the camera than this many metres is not the ground that the user is working on.
const GROUND_REACH: f64 = 2000.0;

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
        let (view, rescale) = (self.viewports.active().view(), self.settings.flag(HANDY_SIZE));
        let document = self.active_mut();
        document.begin(step);
        let placed =
            prefabs(document).and_then(|prefabs| place_in_a_row(document, &prefabs, &view, at, rescale));
        if placed.is_ok() {
            document.commit()
        } else {
            document.cancel()
        }
        let placed = placed?;

        let scaled: Vec<_> = placed.iter().filter(|copy| copy.scale != 1.0).collect();
        let notice = match scaled[..] {
            [] => Notice::new(done),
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

fn place_in_a_row(
    document: &mut Document,
    prefabs: &[Entity],
    view: &View,
    at: Option<DVec3>,
    rescale: bool,
) -> longshot_ecs::Result<Vec<Placed>> {
    let mut row = Vec::new();
    for &prefab in prefabs {
        let name = instance_name(document, prefab);
        let instance = document.amend(|edit| edit.instantiate(&name, None, prefab))?;
        let own_place = || Bounds::of_points([document.scene().world_transform(instance).translation]);
        let bounds = document.scene().tight_bounds_of(instance).non_empty().unwrap_or_else(own_place);
        // A unit that the user gave is no mistake.
        let may_be_wrong =
            document.world().get::<Model>(prefab).is_some_and(|model| model.reading.unit.is_none());
        let scale = if rescale && may_be_wrong { handy_scale(bounds.size().max_element()) } else { 1.0 };
        row.push(Placed { id: document.world().id(instance), bounds, scale });
    }

    let width = row.iter().map(|copy| copy.width() * (1.0 + GAP)).sum::<f64>();
    let size = row.iter().map(|copy| copy.bounds.size().y * copy.scale).fold(width, f64::max);
    let right = (view.rotation * DVec3::X).with_y(0.0).normalize_or(DVec3::X);
    let world = document.world();
    let is_old = |entity| {
        let top = world.ancestors(entity).last().unwrap_or(entity);
        row.iter().all(|copy| copy.id != world.id(top))
    };
    let centre = at.unwrap_or_else(|| {
        free_ground(document.scene(), view, right, if size > 0.0 { size } else { 1.0 }, is_old)
    });

    let mut edge = centre - right * width / 2.0;
    document.amend(|edit| {
        row.iter().try_for_each(|copy| {
            let half = right * copy.width() * (1.0 + GAP) / 2.0;
            let spot = edge + half;
            edge = spot + half;
            let entity = edit.require(copy.id)?;
            let own = edit.cloned(entity).unwrap_or(Transform::IDENTITY);
            let translation = spot + (own.translation - foot(&copy.bounds)) * copy.scale;
            edit.set(entity, Transform { translation, scale: own.scale * copy.scale, ..own })
        })
    })?;
    Ok(row)
}

/// The middle of the bottom of a box.
pub(super) fn foot(bounds: &Bounds) -> DVec3 {
    bounds.centre().with_y(bounds.min.y)
}

/// A wrong size usually comes from a wrong unit, so the factor is the power of ten that gives 0.5 m to 5 m.
fn handy_scale(side: f64) -> f64 {
    if side < 1e-30 || HANDY.contains(&side) { 1.0 } else { 10_f64.powi((0.5 / side).log10().ceil() as i32) }
}

/// A spot on the ground ahead for something of `size`, beside whatever stands there already.
fn free_ground(
    scene: &Scene,
    view: &View,
    right: DVec3,
    size: f64,
    is_old: impl Fn(Entity) -> bool,
) -> DVec3 {
    // Floors and walls: what is large beside the model, or so near that it fills the view.
    let is_large = |bounds: &Bounds| {
        let away = view.position.distance(view.position.max(bounds.min).min(bounds.max));
        bounds.size().with_y(0.0).max_element() > (2.0 * size).min(away)
    };
    let cast = |ray: &Ray| scene.cast_ray_at_large(ray, is_large, &is_old);
    let clear_along =
        |way: DVec3| cast(&Ray::new(view.position, way)).map_or(f64::INFINITY, |hit| hit.distance);
    let meet = |ray: &Ray| match hit_or_ground(scene, ray, cast(ray)) {
        Some(surface) => Some((surface.position, surface.normal.y > 0.7)),
        None => ray.meets_plane(DVec3::ZERO, DVec3::Y).map(|distance| (ray.at(distance).with_y(0.0), true)),
    };
    let ahead = DVec3::Y.cross(right);
    let seen = meet(&visible_ray(view, DVec2::ONE, DVec2::splat(2.0)));
    let distance = seen.map_or(f64::INFINITY, |(point, _)| point.distance(view.position));
    let spot = match seen {
        Some((point, true)) if (size..(20.0 * size).max(30.0)).contains(&distance) => point,
        _ => {
            // Short of a wall, even if the model is too large to fit there.
            let faced =
                seen.filter(|(_, is_level)| !is_level).map(|(point, _)| (point - view.position).dot(ahead));
            let wall = clear_along(ahead).min(faced.unwrap_or(f64::INFINITY));
            let room = (wall - size / 2.0).max(wall / 2.0);
            let above = view.position + ahead * (2.0 * size).max(3.0).min(room);
            let ground = meet(&Ray::new(above, DVec3::NEG_Y)).map_or(above.with_y(0.0), |(point, _)| point);
            if ground.distance(above) < GROUND_REACH {
                ground
            } else {
                view.position + view.forward() * 2.0 * size
            }
        }
    };
    let is_taken = |spot: DVec3| {
        let column = Bounds::of_points([0.001, 1.5].map(|height| spot + DVec3::Y * size * height));
        scene.is_occupied(&column, |entity, bounds| is_old(entity) && !is_large(bounds))
    };
    let is_in_reach = |spot: DVec3| {
        let way = (spot - view.position).with_y(0.0);
        clear_along(way) > way.length()
    };
    let mut nearby = [0.0, 1.0, -1.0, 2.0, -2.0].into_iter().map(|steps| spot + right * size * steps);
    nearby.find(|&spot| is_in_reach(spot) && !is_taken(spot)).unwrap_or(spot)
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
