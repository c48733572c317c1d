//! The scatter brush. What it strews are ordinary instances, in a group under the terrain.

use glam::{DVec2, I64Vec2, Vec3Swizzles};
use longshot_ecs::{Edit, Entity, Prefab, World};
use longshot_scene::components::Transform;
use longshot_scene::terrain::{Brush, Land, Scatter};
use rustc_hash::FxHashSet;

use super::LandTools;
use super::stroke::things_on;
use crate::{CommandResult, Session, Setting};

pub(super) const DENSITY: &str = "land.density";
pub(super) const LEAST_SLOPE: &str = "land.least_slope";
pub(super) const GREATEST_SLOPE: &str = "land.greatest_slope";
pub(super) const SCALE: &str = "land.scale";
pub(super) const VARIATION: &str = "land.variation";
pub(super) const LEAN: &str = "land.lean";

pub(super) fn settings() -> [Setting; 6] {
    let slope = |key, label, default| Setting::number(key, label, default, 0.0..=90.0).unit("°");
    [
        Setting::number(DENSITY, "Density", 5.0, 0.0001..=100_000.0)
            .help("How many to a hundred square metres, at full strength."),
        slope(LEAST_SLOPE, "Least slope", 0.0).help("Flatter ground is left bare."),
        slope(GREATEST_SLOPE, "Greatest slope", 30.0).help("Steeper ground is left bare."),
        Setting::number(SCALE, "Scale", 1.0, 0.0001..=10_000.0).help("Multiplies the prefab's own size."),
        Setting::number(VARIATION, "Variation", 0.25, 0.0..=0.9).help("How much sizes differ."),
        Setting::number(LEAN, "Lean", 0.0, 0.0..=1.0).help("From upright at 0 to square to the ground at 1."),
    ]
}

/// The prefabs that can be scattered, imported models among them, by name.
pub fn scatter_choices(world: &World) -> Vec<Entity> {
    let mut prefabs: Vec<_> =
        world.query_with_templates::<(Entity, &Prefab)>().iter().map(|(e, _)| e).collect();
    prefabs.sort_by_key(|&prefab| (world.name(prefab), world.id(prefab)));
    prefabs
}

/// The prefab that the scatter brush would strew now.
pub fn scattered_prefab(session: &Session) -> Option<Entity> {
    let world = session.active().world();
    let chosen = session.state::<LandTools>().prefab.and_then(|id| world.entity(id));
    chosen.or_else(|| scatter_choices(world).first().copied())
}

/// One stroke of the scatter brush, inside an open step of the document.
pub(super) struct Sowing {
    terrain: Entity,
    prefab: Option<Entity>,
    scatter: Scatter,
    scale: f64,
    /// The instances that were there, if the stroke takes them away.
    erasable: Option<Vec<(Entity, DVec2)>>,
    taken: FxHashSet<I64Vec2>,
    /// A stroke reports its trouble once.
    failed: bool,
}

impl Sowing {
    pub(super) fn begin(session: &mut Session, terrain: Entity, erases: bool) -> Self {
        session.active_mut().begin(if erases { "Erase Scatter" } else { "Scatter" });
        let (world, number) = (session.active().world(), |key| session.settings.number(key));
        let prefab = scattered_prefab(session);
        let scatter = Scatter {
            density: number(DENSITY),
            slopes: [number(LEAST_SLOPE), number(GREATEST_SLOPE)],
            size_variation: number(VARIATION),
            lean: number(LEAN),
            seed: prefab.map_or(0, |prefab| world.id(prefab).as_u64_pair().1),
        };
        let there = things_on(world, terrain).filter(|&(thing, _)| world.base(thing) == prefab);
        let there: Vec<_> = there.map(|(thing, transform)| (thing, transform.translation.xz())).collect();
        let taken = there.iter().map(|&(_, at)| scatter.square_of(at)).collect();
        Self {
            terrain,
            prefab,
            scatter,
            scale: number(SCALE),
            erasable: erases.then_some(there),
            taken,
            failed: false,
        }
    }

    pub(super) fn dab(&mut self, session: &mut Session, land: &Land, brush: &Brush, at: DVec2) {
        if !self.failed {
            let result = self.try_dab(session, land, brush, at);
            self.failed = result.is_err();
            session.report(result);
        }
    }

    fn try_dab(&mut self, session: &mut Session, land: &Land, brush: &Brush, at: DVec2) -> CommandResult {
        let prefab = self.prefab.ok_or("There is nothing to scatter: import a model, or make a prefab")?;
        if let Some(erasable) = &mut self.erasable {
            let under = erasable.extract_if(.., |(_, place)| place.distance(at) <= brush.radius);
            let under: Vec<_> = under.map(|(thing, _)| thing).collect();
            return Ok(session.active_mut().amend(|edit| edit.despawn_all(&under))?);
        }
        if !self.scatter.fits(brush) {
            return Err("That is too many to scatter at once: lower the density or the brush's size".into());
        }
        let mut things = self.scatter.under(land, brush, at);
        things.retain(|(square, _)| self.taken.insert(*square));
        if !things.is_empty() {
            session
                .active_mut()
                .amend(|edit| self.plant(edit, prefab, things.iter().map(|(_, place)| place)))?;
        }
        Ok(())
    }

    fn plant<'a>(
        &self,
        edit: &mut Edit<'_>,
        prefab: Entity,
        mut places: impl Iterator<Item = &'a Transform>,
    ) -> longshot_ecs::Result<()> {
        let (name, own) =
            (edit.name(prefab).to_owned(), edit.cloned::<Transform>(prefab).unwrap_or_default());
        let group_name = format!("{name} Scatter");
        let is_group =
            |&child: &Entity| edit.name(child).starts_with(&group_name) && !edit.has::<Transform>(child);
        let group = match edit.children(self.terrain).iter().copied().find(is_group) {
            Some(group) => group,
            None => edit.spawn(&group_name, Some(self.terrain), ())?,
        };
        places.try_for_each(|place| {
            let thing = edit.instantiate(&name, Some(group), prefab)?;
            let (rotation, scale) = (place.rotation * own.rotation, place.scale * own.scale * self.scale);
            edit.set(thing, Transform { rotation, scale, ..*place })
        })
    }
}
