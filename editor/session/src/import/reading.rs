//! Changing how a model's file is read: its up axis, its unit and its own choices. The reloader does the rest.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};
use longshot_ecs::{AssetRef, Entity};
use longshot_scene::asset::{Reading, Stated, Up};
use longshot_scene::components::{Model, Transform};
use longshot_scene::{Bounds, ModelInstance, Scene};
use serde::Deserialize;
use serde_json::json;

use super::file_name;
use super::placement::foot;
use crate::control::MethodError;
use crate::{CommandResult, Session};

pub(super) fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Change {
        entity: String,
        up: Option<String>,
        unit: Option<String>,
        #[serde(default)]
        choices: BTreeMap<String, String>,
    }
    session.add_method("reading", |session, Change { entity, up, unit, choices }| {
        let asked = changed(&Reading::default(), up, unit)?;
        let scene = session.active().scene();
        let root = ModelInstance::root_of(scene.world(), scene.world().lookup(&entity)?);
        let path = root.and_then(|root| Some(scene.world().get::<Model>(root)?.path.clone()));
        let path = path.ok_or_else(|| format!("{entity} is not a model"))?;
        let mut reading = scene.model_readings().remove(&path).unwrap_or_default();
        (reading.up, reading.unit) = (asked.up.or(reading.up), asked.unit.or(reading.unit));
        let offered = |scene: &Scene| {
            scene.assets().model(&path).map(|model| model.choices.clone()).unwrap_or_default()
        };
        for (name, option) in &choices {
            if !offered(scene).iter().any(|choice| choice.name == *name && choice.options.contains(option)) {
                return Err(format!(
                    "{} has no choice {name} with the option {option}",
                    file_name(path.path())
                )
                .into());
            }
            reading.choose(name, option);
        }
        session.read_model_now_as(&path, &reading)?;
        let choices: serde_json::Map<_, _> = (offered(session.active().scene()).into_iter())
            .map(|choice| (choice.name, json!({ "taken": choice.taken, "options": choice.options })))
            .collect();
        let (up, unit) = (reading.up.map(Up::symbol), reading.unit.map(|unit| unit.symbol()));
        Ok(json!({ "up": up, "unit": unit, "choices": choices }))
    });
}

/// `reading` with the axis and the unit that are given.
pub(super) fn changed(
    reading: &Reading,
    up: Option<String>,
    unit: Option<String>,
) -> Result<Reading, MethodError> {
    let up = up.map(|word| word.parse()).transpose().map_err(MethodError::bad_parameter)?.or(reading.up);
    let unit =
        unit.map(|word| word.parse()).transpose().map_err(MethodError::bad_parameter)?.or(reading.unit);
    Ok(Reading { up, unit, ..reading.clone() })
}

impl Session {
    /// Sets how the models that are opened or imported from now on are read.
    pub fn set_usual_reading(&mut self, reading: Reading) {
        self.imports.reading = reading;
    }

    /// Has the scene read the file at `path` in another way, as one undo step. It is read in the background.
    pub fn read_model_as(&mut self, path: &AssetRef, reading: &Reading) -> CommandResult {
        let scene = self.active().scene();
        let before =
            scene.model_readings().remove(path).ok_or_else(|| format!("the scene has no model {path}"))?;
        if before == *reading {
            return Ok(());
        }
        let (roots, placed) = (scene.model_prefabs(path), kept_in_place(scene, path, &before, reading));
        self.active_mut().edit(&format!("Change How {} Is Read", file_name(path.path())), |edit| {
            for &root in &roots {
                edit.update(root, |model: &mut Model| model.reading = reading.clone())?;
            }
            placed.iter().try_for_each(|&(instance, transform)| edit.set(instance, transform))
        })?;
        self.request_frame();
        Ok(())
    }

    /// As [`read_model_as`](Self::read_model_as), and waits. Nothing changes if the file cannot be read that way.
    fn read_model_now_as(&mut self, path: &AssetRef, reading: &Reading) -> CommandResult {
        if self.active().scene().assets().model(path).is_some_and(|model| model.reading == *reading) {
            return self.read_model_as(path, reading);
        }
        let mut wanted =
            super::Wanted::new(path.clone(), self.active().scene(), true, self.model_options(<_>::default()));
        wanted.options.reading = reading.clone();
        let model = wanted.prepare()?;
        self.read_model_as(path, reading)?;
        super::reload::put_in_place(self.active_mut(), model).map(drop)
    }
}

/// What `reading` does to a file's own coordinates.
fn conversion(reading: &Reading, stated: Stated) -> DAffine3 {
    let angle = if reading.up == Some(Up::Z) && !stated.up { -std::f64::consts::FRAC_PI_2 } else { 0.0 };
    let metres = if stated.unit { 1.0 } else { stated.unit_of(reading).metres() };
    DAffine3::from_scale_rotation_translation(
        DVec3::splat(metres),
        DQuat::from_rotation_x(angle),
        DVec3::ZERO,
    )
}

/// The transforms with which instances that were placed still stand where they did. A new unit also takes back the
/// power of ten that an import scaled them by.
fn kept_in_place(
    scene: &Scene,
    path: &AssetRef,
    before: &Reading,
    after: &Reading,
) -> Vec<(Entity, Transform)> {
    let stated = scene.assets().model(path).map_or(Stated::BOTH, |model| model.stated);
    let change = conversion(after, stated) * conversion(before, stated).inverse();
    if before.up == after.up && before.unit == after.unit || stated == Stated::BOTH {
        return Vec::new();
    }
    let place = |(instance, model, own): (Entity, &Model, &Transform)| {
        let in_world =
            (model.path == *path && *own != Transform::IDENTITY).then(|| scene.tight_bounds_of(instance))?;
        let bounds: Bounds = in_world.non_empty()?.transformed(&scene.world_transform(instance).inverse());
        let power = own.scale.x.log10();
        let was_made_handy = own.scale == DVec3::splat(own.scale.x) && (power - power.round()).abs() < 1e-9;
        let scale = if was_made_handy && before.unit != after.unit { DVec3::ONE } else { own.scale };
        let shift = own.scale * foot(&bounds) - scale * foot(&bounds.transformed(&change));
        let translation = own.translation + own.rotation * shift;
        translation.is_finite().then_some((instance, Transform { translation, scale, ..*own }))
    };
    scene.world().query::<(Entity, &Model, &Transform)>().iter().filter_map(place).collect()
}
