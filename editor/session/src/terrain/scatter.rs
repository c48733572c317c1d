//! The scatter brush. What it strews are ordinary instances, in a group under the terrain.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use longshot_ecs::{Edit, Entity, Prefab, Uuid, World};
use longshot_scene::Bounds;
use longshot_scene::components::{Model, Transform};
use longshot_scene::terrain::{Brush, Footing, Heightfield, Scatter, Terrain};
use rustc_hash::FxHashSet;

use super::standing::{foot_of, things_on};
use crate::document::Document;
use crate::{CommandResult, Session, Setting};

pub const DENSITY: Setting<f64> = Setting::number("land.density", "Density", 5.0, 0.0001..=100_000.0)
    .help("How many to a hundred square metres, at full strength.");
pub(super) const LEAST_SLOPE: Setting<f64> =
    Setting::number("land.least_slope", "Least slope", 0.0, 0.0..=90.0)
        .unit("°")
        .help("Flatter ground is left bare.");
pub(super) const GREATEST_SLOPE: Setting<f64> =
    Setting::number("land.greatest_slope", "Greatest slope", 30.0, 0.0..=90.0)
        .unit("°")
        .help("Steeper ground is left bare.");
pub(super) const SCALE: Setting<f64> = Setting::number("land.scale", "Scale", 1.0, 0.0001..=10_000.0)
    .help("Multiplies the size of the prefab, or of the model as it was imported.");
pub(super) const VARIATION: Setting<f64> =
    Setting::number("land.variation", "Variation", 0.25, 0.0..=0.9).help("How much sizes differ.");
pub(super) const LEAN: Setting<f64> = Setting::number("land.lean", "Lean", 0.0, 0.0..=1.0)
    .help("From upright at 0 to square to the ground at 1.");

/// The prefabs that can be scattered, imported models among them, by name.
pub fn scatter_choices(world: &World) -> Vec<Entity> {
    let mut prefabs: Vec<_> =
        world.query_with_templates::<(Entity, &Prefab)>().iter().map(|(e, _)| e).collect();
    prefabs.sort_by_key(|&prefab| (world.name(prefab), world.id(prefab)));
    prefabs
}

/// The prefab chosen for the scatter brush; without one, the first of [`scatter_choices`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ScatterChoice(pub Option<Uuid>);

/// The prefab that the scatter brush would strew now.
pub fn scattered_prefab(session: &Session, choice: ScatterChoice) -> Option<Entity> {
    let world = session.active().world();
    let chosen = choice.0.and_then(|id| world.entity(id));
    chosen.or_else(|| scatter_choices(world).first().copied())
}

/// A prefab as it is planted.
#[derive(Clone, Copy)]
struct Seedling {
    prefab: Entity,
    /// Its rotation and scale before the brush's.
    own: Transform,
    footing: Footing,
}

impl Seedling {
    fn of(session: &mut Session, prefab: Entity) -> longshot_ecs::Result<Self> {
        let own = session.active().world().cloned::<Transform>(prefab).unwrap_or_default();
        let mut own = Transform { translation: DVec3::ZERO, ..own };
        let bounds = measure(session.active_mut(), prefab, own)?;
        // An origin within the footprint is kept to: it is a tree's trunk, wherever the crown leans.
        let is_within = bounds.min.xz().cmple(DVec2::ZERO).all() && bounds.max.xz().cmpge(DVec2::ZERO).all();
        let foot = if is_within { DVec3::ZERO } else { bounds.centre() }.with_y(bounds.min.y);
        let point = Some(own.to_affine().inverse().transform_point3(foot)).filter(|point| point.is_finite());
        if session.active().world().has::<Model>(prefab) {
            own.scale = imported_scale(session.active().world(), prefab)
                .unwrap_or(own.scale * session.import_scale(&bounds));
        }
        Ok(Self { prefab, own, footing: Footing { point: point.unwrap_or_default() } })
    }
}

/// A template is not drawn and has no bounds, so an instance is made and taken back.
fn measure(document: &mut Document, prefab: Entity, own: Transform) -> longshot_ecs::Result<Bounds> {
    document.begin("Measure");
    let thing = document.amend(|edit| {
        let thing = edit.instantiate("", None, prefab)?;
        edit.set(thing, own).map(|()| thing)
    });
    let bounds = thing.map(|thing| document.scene().tight_bounds_of(thing));
    document.cancel();
    Ok(bounds?.non_empty().unwrap_or(Bounds::of_points([DVec3::ZERO])))
}

/// An import scales its instance and not the prefab. This is the scale of the first one that was not scattered.
fn imported_scale(world: &World, model: Entity) -> Option<DVec3> {
    let is_scatter = |group| {
        !world.has::<Transform>(group) && world.parent(group).is_some_and(|top| world.has::<Terrain>(top))
    };
    let mut instances = world.query::<(Entity, &Model)>();
    let first = (instances.iter().map(|(instance, _)| instance))
        .filter(|&instance| {
            world.base(instance) == Some(model) && !world.parent(instance).is_some_and(is_scatter)
        })
        .min_by_key(|&instance| (world.depth(instance), world.sibling_index(instance), world.id(instance)))?;
    Some(Transform::from_affine(&longshot_scene::world_transform(world, first)).scale)
}

/// One stroke of the scatter brush, inside an open step of the document.
pub(super) struct Sowing {
    terrain: Entity,
    seedling: Option<Seedling>,
    scatter: Scatter,
    scale: f64,
    /// The instances that were there, if the stroke takes them away.
    erasable: Option<Vec<(Entity, DVec2)>>,
    taken: FxHashSet<I64Vec2>,
    /// A stroke reports its trouble once.
    failed: bool,
}

impl Sowing {
    pub(super) fn begin(session: &mut Session, terrain: Entity, choice: ScatterChoice, erases: bool) -> Self {
        let prefab = scattered_prefab(session, choice);
        let seedling = prefab.map(|prefab| Seedling::of(session, prefab)).transpose();
        let (failed, seedling) = (
            seedling.is_err(),
            seedling.unwrap_or_else(|error| {
                session.report(Err(error.into()));
                None
            }),
        );
        session.active_mut().begin(if erases { "Erase Scatter" } else { "Scatter" });
        let (world, number) = (session.active().world(), |key| session.settings.number(key));
        let scatter = Scatter {
            density: number(DENSITY),
            slopes: [number(LEAST_SLOPE), number(GREATEST_SLOPE)],
            size_variation: number(VARIATION),
            lean: number(LEAN),
            seed: prefab.map_or(0, |prefab| world.id(prefab).as_u64_pair().1),
        };
        let there = things_on(world, terrain).filter(|&(thing, _)| world.base(thing) == prefab);
        let there: Vec<_> =
            there.map(|(thing, transform)| (thing, foot_of(world, thing, &transform).xz())).collect();
        let taken = there.iter().map(|&(_, at)| scatter.square_of(at)).collect();
        Self {
            terrain,
            seedling,
            scatter,
            scale: number(SCALE),
            erasable: erases.then_some(there),
            taken,
            failed,
        }
    }

    pub(super) fn dab(&mut self, session: &mut Session, field: &Heightfield, brush: &Brush, at: DVec2) {
        if !self.failed {
            let result = self.try_dab(session, field, brush, at);
            self.failed = result.is_err();
            session.report(result);
        }
    }

    fn try_dab(
        &mut self,
        session: &mut Session,
        field: &Heightfield,
        brush: &Brush,
        at: DVec2,
    ) -> CommandResult {
        let seedling =
            self.seedling.ok_or("There is nothing to scatter: import a model, or make a prefab")?;
        if let Some(erasable) = &mut self.erasable {
            let under = erasable.extract_if(.., |(_, place)| place.distance(at) <= brush.radius);
            let under: Vec<_> = under.map(|(thing, _)| thing).collect();
            return Ok(session.active_mut().amend(|edit| edit.despawn_all(&under))?);
        }
        if !self.scatter.fits(brush) {
            return Err("That is too many to scatter at once: lower the density or the brush's size".into());
        }
        let mut things = self.scatter.under(field, brush, at);
        things.retain(|(square, _)| self.taken.insert(*square));
        if !things.is_empty() {
            session
                .active_mut()
                .amend(|edit| self.plant(edit, seedling, things.iter().map(|(_, place)| place)))?;
        }
        Ok(())
    }

    fn plant<'a>(
        &self,
        edit: &mut Edit<'_>,
        Seedling { prefab, own, footing }: Seedling,
        mut places: impl Iterator<Item = &'a Transform>,
    ) -> longshot_ecs::Result<()> {
        let name = edit.name(prefab).to_owned();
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
            let translation = place.translation - rotation * (scale * footing.point);
            edit.set(thing, footing)?;
            edit.set(thing, Transform { translation, rotation, scale })
        })
    }
}
