//! A drag with a brush. Sculpting and paint are previewed, and written to the document once, on release.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec2, Vec3Swizzles};
use longshot_ecs::Uuid;
use longshot_scene::asset::Handle;
use longshot_scene::terrain::{Effect, Heightfield, Terrain, TerrainStore};

use super::brushes::{LAYER, TerrainTool, brush};
use super::cursor;
use super::scatter::Sowing;
use crate::overlay::{Color, Overlay};
use crate::{Clicked, CommandResult, Drag, Pointer, Press, Session};

/// Dabs along a stroke are at most this part of the radius apart.
const SPACING: f64 = 0.25;
const MOST_DABS_A_FRAME: f64 = 32.0;
/// A click, or each step of a quick stroke, counts as holding the brush this long.
const DAB_SECONDS: f64 = 0.05;
/// A frame that took longer counts as this long.
const LONGEST_FRAME: f64 = 0.25;

enum Work {
    Shaping(Effect),
    Sowing(Box<Sowing>),
}

struct Stroke {
    terrain: Uuid,
    place: DAffine3,
    /// The pointer is followed over this, so that the brush does not creep as the ground moves under it.
    before: Handle<Heightfield>,
    work: Work,
    /// Where the last dab was; `None` while the pointer is off the terrain.
    last: Option<DVec2>,
    /// Where the result waits to be saved.
    scratch: PathBuf,
}

pub(super) fn press(
    session: &mut Session,
    press: &Press,
    tool: TerrainTool,
    scratch: &Path,
) -> Option<Box<dyn Drag>> {
    let (entity, at) = cursor::ground_under(session, &press.pointer)?;
    let (scene, keys) = (session.active().scene(), press.pointer.modifiers);
    let (before, place) = (scene.extracted::<TerrainStore>(entity)?.clone(), scene.world_transform(entity));
    let terrain = scene.world().id(entity);
    let effect = match (tool, keys.shift) {
        (TerrainTool::Scatter, _) => None,
        (TerrainTool::Paint, erases) => {
            Some(Effect::Paint((!erases).then(|| session.settings.number(LAYER) as usize - 1)))
        }
        _ if keys.ctrl => Some(Effect::Smooth),
        (TerrainTool::Smooth, _) => Some(Effect::Smooth),
        (TerrainTool::Raise, false) | (TerrainTool::Lower, true) => Some(Effect::Raise),
        (TerrainTool::Raise | TerrainTool::Lower, _) => Some(Effect::Lower),
        (TerrainTool::Flatten, _) => Some(Effect::Flatten(before.point_at(at).y)),
    };
    let work = match effect {
        Some(effect) => Work::Shaping(effect),
        None => match Sowing::begin(
            session,
            entity,
            keys.shift,
            if keys.shift { "Erase Scatter" } else { "Scatter" },
        ) {
            Ok(sowing) => Work::Sowing(Box::new(sowing)),
            Err(error) => {
                session.report(Err(error));
                return Some(Box::new(Clicked));
            }
        },
    };
    Some(Box::new(Stroke { terrain, place, before, work, last: None, scratch: scratch.into() }))
}

impl Drag for Stroke {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, dt: f64) {
        session.request_frame();
        let ray = pointer.ray().to_local(&self.place);
        let at = self.before.cast_ray(&ray).map(|(distance, _)| ray.at(distance).xz());
        let last = std::mem::replace(&mut self.last, at);
        let Some((at, entity)) = at.zip(session.active().world().entity(self.terrain)) else { return };

        let brush = brush(session, &self.place);
        let steps =
            last.map_or(1.0, |last| last.distance(at) / (brush.radius * SPACING)).min(MOST_DABS_A_FRAME);
        let count = steps.ceil().max(1.0);
        let seconds = dt.min(LONGEST_FRAME).max(steps * DAB_SECONDS) / count;
        let dabs = (1..=count as u32).map(|dab| last.unwrap_or(at).lerp(at, f64::from(dab) / count));
        match &mut self.work {
            Work::Sowing(sowing) => dabs.for_each(|at| sowing.dab(session, &self.before, &brush, at)),
            Work::Shaping(effect) => {
                let document = session.active_mut();
                let Some(field) =
                    document.scene().extracted::<TerrainStore>(entity).filter(|_| seconds > 0.0)
                else {
                    return;
                };
                let field = dabs
                    .fold(Heightfield::clone(field), |field, at| field.brushed(&brush, *effect, at, seconds));
                document.preview::<TerrainStore>(entity, Handle::new(field));
            }
        }
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        match self.work {
            Work::Sowing(_) => session.active_mut().commit(),
            Work::Shaping(effect) => {
                let result = self.write(session, effect);
                if result.is_err() {
                    self.cancel(session);
                }
                session.report(result);
            }
        }
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        let document = session.active_mut();
        document.cancel();
        if let Some(entity) = document.world().entity(self.terrain) {
            document.preview::<TerrainStore>(entity, self.before);
        }
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        if let Some((at, entity)) = self.last.zip(session.active().world().entity(self.terrain)) {
            cursor::draw(session, overlay, entity, at, Color::HOT);
        }
    }
}

impl Stroke {
    fn write(&self, session: &mut Session, effect: Effect) -> CommandResult {
        let document = session.active_mut();
        let entity = document.world().require(self.terrain)?;
        let Some(field) = document.scene().extracted::<TerrainStore>(entity).cloned() else { return Ok(()) };
        let mut changed = field.heights().changed_tiles(Some(self.before.heights()));
        if changed.next().or_else(|| field.paint().changed_tiles(Some(self.before.paint())).next()).is_none()
        {
            return Ok(());
        }
        let Some(store) = document.extractor_mut::<TerrainStore>() else { return Ok(()) };
        let sculpt = store.keep(&field, &self.scratch);
        let name = match effect {
            Effect::Raise => "Raise Terrain",
            Effect::Lower => "Lower Terrain",
            Effect::Flatten(_) => "Flatten Terrain",
            Effect::Paint(_) => "Paint Terrain",
            _ => "Smooth Terrain",
        };
        // The step goes from the ground as it was, so that what stood on that follows.
        document.preview::<TerrainStore>(entity, self.before.clone());
        Ok(document.edit(name, |edit| edit.update::<Terrain>(entity, |terrain| terrain.sculpt = sculpt))?)
    }
}
