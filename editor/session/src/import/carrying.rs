//! A prefab or a model's file on its way from a panel into a view. While it is over one it is really there, in a step of
//! the history that stays open until it is let go.

use std::path::PathBuf;

use glam::{DQuat, DVec2, DVec3};
use longshot_ecs::{Edit, Entity, Uuid};
use longshot_formats::Progress;
use longshot_scene::components::{Model, Transform};
use longshot_scene::{Bounds, Ray, Scene};

use super::placement::instance_name;
use super::{Prepared, clips, file_name};
use crate::picking::{Surface, placement_in_the_open, surface_along, surface_seen};
use crate::{CommandResult, Job, JobHandle, Notice, Purpose, Session, ViewportId};

/// The least upward or downward part of the normal of a floor or a ceiling.
const LEVEL: f64 = 0.5;

/// Something that can be placed in the scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Asset {
    Prefab(Uuid),
    File(PathBuf),
}

pub(super) struct Carried {
    asset: Asset,
    reading: Option<JobHandle>,
    read: Option<Prepared>,
    shown: Option<Shown>,
    /// About +Y, in degrees.
    turn: f64,
    /// The place last pointed at.
    at: Option<DVec3>,
    /// By Escape, or by whatever else has ended its step.
    is_given_up: bool,
}

/// The instance, before it is moved and turned.
#[derive(Clone, Copy)]
struct Shown {
    id: Uuid,
    own: Transform,
    bounds: Bounds,
    is_rescaled: bool,
}

pub(super) fn register(session: &mut Session) {
    session.hooks.escape.push(|session| {
        session.hide_carried();
        session
            .imports
            .carried
            .as_mut()
            .is_some_and(|carried| !std::mem::replace(&mut carried.is_given_up, true))
    });
    session.hooks.document_replaced.push(|session| session.imports.carried = None);
}

impl Session {
    /// Takes up an asset, in the place of any other. A file starts being read.
    pub fn carry(&mut self, asset: Asset) {
        self.let_go_of_carried(false);
        let reading = if let Asset::File(path) = &asset {
            let mut job = Job::new(format!("Reading {}", file_name(path)), Purpose::Display);
            let (wanted, asset) = (self.wanted(path, &self.imports.reading, job.part()), asset.clone());
            let then = move |session: &mut Self, read: Result<Prepared, longshot_formats::Error>| {
                let Some(carried) = session.imports.carried.as_mut().filter(|own| own.asset == asset) else {
                    return Ok(());
                };
                carried.is_given_up |= read.is_err();
                // Clips have nothing to show, and are imported as usual on the drop.
                carried.read = Some(read?).filter(|read| !clips::has_only_clips(&read.model));
                Ok(())
            };
            Some(self.start_job(job, |_: &Progress| wanted.prepare(), then))
        } else {
            None
        };
        self.imports.carried = Some(Carried {
            asset,
            reading,
            read: None,
            shown: None,
            turn: 0.0,
            at: None,
            is_given_up: false,
        });
    }

    pub fn carried(&self) -> Option<&Asset> {
        self.imports.carried.as_ref().map(|carried| &carried.asset)
    }

    /// Shows what is carried at a pixel of a viewport, or nowhere, after turning it by some more `degrees`.
    pub fn carry_to(&mut self, place: Option<(ViewportId, DVec2)>, degrees: f64) {
        let has_open_step = self.document.has_open_step();
        let Some(carried) = &mut self.imports.carried else { return };
        carried.turn += degrees;
        carried.is_given_up |= carried.shown.take_if(|_| !has_open_step).is_some();
        let Some((viewport, pixel)) = place.filter(|_| !carried.is_given_up) else {
            return self.hide_carried();
        };
        let Some(mut carried) = self.imports.carried.take() else { return };
        let moved = carried.move_to(self, viewport, pixel);
        carried.is_given_up |= moved.is_err();
        if moved.is_err() {
            carried.shown = None;
            self.document.cancel();
        }
        self.imports.carried = Some(carried);
        self.report(moved);
    }

    fn hide_carried(&mut self) {
        let Some(carried) = &mut self.imports.carried else { return };
        carried.at = None;
        if carried.shown.take().is_some() {
            self.document.cancel();
            self.request_frame();
        }
    }

    /// If it is `dropped` over a view it stays there, as one undo step.
    pub fn let_go_of_carried(&mut self, dropped: bool) {
        if !dropped {
            self.hide_carried();
        }
        let Some(Carried { asset, reading, shown, at, .. }) = self.imports.carried.take() else { return };
        reading.iter().for_each(JobHandle::cancel);
        match (shown, asset) {
            (Some(Shown { id, is_rescaled, .. }), _) => {
                self.document.commit();
                self.selection.set([id]);
                let world = self.active().world();
                let done = format!("Added {}", world.entity(id).map_or("", |entity| world.name(entity)));
                self.imports.rescaled = Vec::from_iter(is_rescaled.then_some(id));
                self.notices.post(match is_rescaled {
                    true => Notice::new(format!("{done}, scaled to a handy size"))
                        .with_action("True size", "true_size"),
                    false => Notice::new(done),
                });
            }
            (None, Asset::File(path)) if at.is_some() => self.import(vec![path], at),
            _ => {}
        }
        self.request_frame();
    }
}

impl Carried {
    fn move_to(&mut self, session: &mut Session, viewport: ViewportId, pixel: DVec2) -> CommandResult {
        if self.shown.is_none() {
            self.at = Some(session.placement_at(viewport, pixel));
            self.shown = self.show(session)?;
        }
        let (Some(shown), Some(viewport)) = (self.shown, session.viewports.get(viewport)) else {
            return Ok(());
        };
        let (scene, entity) = (session.active().scene(), session.active().world().require(shown.id)?);
        let is_other =
            |other: Entity| other != entity && !scene.world().ancestors(other).any(|above| above == entity);
        let surface =
            surface_seen(scene, &viewport.view(), pixel, viewport.rect.size, is_other).unwrap_or_else(|| {
                Surface { position: placement_in_the_open(viewport, pixel), normal: DVec3::Y, distance: 0.0 }
            });
        let place = shown.resting_on(scene, surface, self.turn, session.grid_step(false), is_other);
        if scene.world().cloned(entity) != Some(place) {
            session.document.amend(|edit| edit.set(entity, place))?;
            session.request_frame();
        }
        Ok(())
    }

    /// Opens the step, unless the file is still being read.
    fn show(&self, session: &mut Session) -> longshot_ecs::Result<Option<Shown>> {
        let document = session.active_mut();
        let prefab = match (&self.asset, &self.read) {
            (Asset::Prefab(id), _) => {
                let prefab = document.world().require(*id)?;
                document.begin(&format!("Add {}", instance_name(document, prefab)));
                prefab
            }
            (Asset::File(path), Some(Prepared { path: file, root, model, .. })) => {
                document.begin(&format!("Import {}", file_name(path)));
                Prepared { path: file.clone(), root: *root, model: model.clone(), entities: None }
                    .add_to(document)?
            }
            (Asset::File(_), None) => return Ok(None),
        };
        let name = instance_name(document, prefab);
        let own =
            Transform { translation: DVec3::ZERO, ..document.world().cloned(prefab).unwrap_or_default() };
        let instance = document.amend(|edit: &mut Edit| {
            let instance = edit.instantiate(&name, None, prefab)?;
            edit.set(instance, own).map(|()| instance)
        })?;
        let bounds = document
            .scene()
            .tight_bounds_of(instance)
            .non_empty()
            .unwrap_or(Bounds::of_points([DVec3::ZERO]));
        let (id, is_model) = (document.world().id(instance), document.world().has::<Model>(prefab));
        let is_model = is_model && !super::surveys::is_surveyed(document.scene(), prefab);
        let scale = if is_model { session.import_scale(&bounds) } else { 1.0 };
        let bounds = Bounds { min: bounds.min * scale, max: bounds.max * scale };
        Ok(Some(Shown {
            id,
            own: Transform { scale: own.scale * scale, ..own },
            bounds,
            is_rescaled: scale != 1.0,
        }))
    }
}

impl Shown {
    /// It stands on a floor, hangs from a ceiling, or has its back to a wall; and it stays out of what is beside it.
    fn resting_on(
        &self,
        scene: &Scene,
        on: Surface,
        turn: f64,
        grid: Option<f64>,
        counts: impl Fn(Entity) -> bool,
    ) -> Transform {
        let (half, is_wall) = (self.bounds.size() / 2.0, on.normal.y.abs() < LEVEL);
        let facing = if is_wall { on.normal.x.atan2(on.normal.z) } else { 0.0 };
        let rotation = DQuat::from_rotation_y(facing + turn.to_radians());
        let reach = |way: DVec3| (rotation.inverse() * way).abs().dot(half);
        let away = if is_wall { on.normal.with_y(0.0).normalize() } else { DVec3::Y * on.normal.y.signum() };
        let mut centre = on.position + away * reach(away);
        if let Some(step) = grid.filter(|_| !is_wall) {
            centre = ((centre / step).round() * step).with_y(centre.y);
        }
        let cast = |from: DVec3, way: DVec3| surface_along(scene, &Ray::new(from, way), &counts);
        for way in [DVec3::X, DVec3::Z].map(|way| rotation * way) {
            let overlap = |way: DVec3| {
                let wall = cast(centre, way).filter(|hit| hit.normal.y.abs() < LEVEL);
                wall.map_or(0.0, |wall| (reach(way) - wall.distance).max(0.0))
            };
            centre += way * (overlap(-way) - overlap(way));
        }
        // What would nearly reach the floor is furniture, and stands on it; a picture stays up.
        if let Some(floor) =
            cast(centre, DVec3::NEG_Y).filter(|floor| is_wall && floor.distance < 2.0 * half.y)
        {
            centre.y = floor.position.y + half.y;
        }
        Transform {
            translation: centre - rotation * self.bounds.centre(),
            rotation: rotation * self.own.rotation,
            ..self.own
        }
    }
}

#[cfg(test)]
mod tests {
    use longshot_ecs::Prefab;
    use longshot_scene::components::{Block, Shape};

    use super::*;
    use crate::input::Key;
    use crate::test_editor::{TestEditor, assert_near};

    const FAR: DVec3 = DVec3::splat(1e9);

    /// Inside a room of 6 by 6 m whose floor is at `FAR`.
    fn indoors() -> TestEditor {
        let mut editor = TestEditor::new();
        let room = Block::new(Shape::Room, DVec3::new(6.4, 3.4, 6.4));
        editor.spawn("Room", None, (Transform::at(FAR + DVec3::Y * 1.5), room));
        editor.look(FAR + DVec3::new(-2.0, 1.5, 2.5), FAR + DVec3::new(2.0, 1.0, -2.0));
        editor
    }

    fn over(editor: &mut TestEditor, point: [f64; 3], degrees: f64) -> Option<Bounds> {
        let pixel = editor.pixel_of(FAR + DVec3::from(point));
        editor.carry_to(Some((ViewportId::MAIN, pixel)), degrees);
        let id = editor.imports.carried.as_ref()?.shown?.id;
        Some(editor.active().scene().tight_bounds_of(editor.world().entity(id)?))
    }

    #[test]
    fn a_prefab_follows_the_surface_under_the_pointer_and_is_one_step_or_none() {
        let mut editor = indoors();
        let sofa = editor.spawn(
            "Sofa",
            None,
            (Transform::at(DVec3::ONE), Block::new(Shape::Box, DVec3::new(2.0, 1.0, 0.8)), Prefab),
        );
        let entities = editor.world().len();
        editor.carry(Asset::Prefab(sofa));
        let cases = [
            ([0.5, 0.0, -0.5], 0.0, [1.5, 1.0, -0.1]),
            ([2.9, 0.0, -1.0], 0.0, [3.0, 1.0, -0.6]),
            ([3.0, 0.7, -1.0], 0.0, [3.0, 1.0, 0.0]),
            ([1.0, 2.0, -3.0], 0.0, [2.0, 2.5, -2.2]),
            ([1.0, 3.0, -1.0], 90.0, [1.4, 3.0, 0.0]),
        ];
        for (point, degrees, highest) in cases {
            let found = over(&mut editor, point, degrees).unwrap().max;
            assert!(found.distance(FAR + DVec3::from(highest)) < 1e-5, "{} at {point:?}", found - FAR);
        }
        editor.carry_to(None, 0.0);
        assert_eq!(editor.world().len(), entities);
        over(&mut editor, [0.0; 3], 0.0).unwrap();
        editor.tap(&[Key::Escape]);
        assert_eq!(over(&mut editor, [0.0; 3], 0.0), None);
        editor.let_go_of_carried(true);
        assert_eq!((editor.world().len(), editor.document.steps_done()), (entities, 2));

        editor.carry(Asset::Prefab(sofa));
        over(&mut editor, [0.0; 3], 0.0).unwrap();
        editor.let_go_of_carried(true);
        assert_eq!((editor.document.steps_done(), editor.document.steps().last()), (3, Some("Add Sofa")));
        assert_near(editor.transform(editor.selection.primary().unwrap()).translation, FAR + DVec3::Y * 0.5);
    }

    #[test]
    fn a_file_shows_once_it_is_read_and_a_broken_one_is_named() {
        let (mut editor, folder) = (indoors(), tempfile::tempdir().unwrap());
        let [sail, broken] = ["sail.obj", "broken.glb"].map(|name| folder.path().join(name));
        std::fs::write(&sail, "v 0 0 0\nv 100 0 0\nv 0 100 0\nf 1 2 3\n").unwrap();
        std::fs::write(&broken, "no model").unwrap();
        for path in [broken, sail] {
            editor.carry(Asset::File(path));
            editor.step_until(|editor| editor.listed_jobs().next().is_none());
            let is_sail = over(&mut editor, [0.0; 3], 0.0).is_some();
            assert!(is_sail || editor.notices.current().unwrap().text.contains("broken.glb"));
            editor.carry_to(None, 0.0);
            let found = over(&mut editor, [0.0; 3], 0.0);
            editor.let_go_of_carried(true);
            assert_eq!(
                found.map(|bounds| bounds.size().round()),
                is_sail.then_some(DVec3::new(1.0, 1.0, 0.0))
            );
        }
        assert_eq!(Vec::from_iter(editor.document.steps()), ["Spawn", "Import sail.obj"]);
    }
}
