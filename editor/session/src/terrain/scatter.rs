//! The scatter brush, and filling. What they strew are ordinary instances, in a group under the terrain.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use longshot_ecs::{Edit, Entity, EntityRef, Prefab, World};
use longshot_scene::Bounds;
use longshot_scene::components::{Model, Transform};
use longshot_scene::terrain::{
    Brush, Footing, Heightfield, Scatter, ScatterMix, Share, Terrain, TerrainStore,
};
use rustc_hash::FxHashSet;

use super::roads::Corridors;
use super::standing::{foot_of, things_on};
use crate::document::Document;
use crate::{CommandError, CommandResult, Session, Setting};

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
pub(super) const LOWEST: Setting<f64> = Setting::number("land.lowest", "Lowest", 0.0, 0.0..=1.0)
    .help("Ground under this part of the terrain's height is left bare. 0 is no limit.");
pub(super) const HIGHEST: Setting<f64> = Setting::number("land.highest", "Highest", 1.0, 0.0..=1.0)
    .help("Ground over this part of the terrain's height is left bare. 1 is no limit.");
pub(super) const SCALE: Setting<f64> = Setting::number("land.scale", "Scale", 1.0, 0.0001..=10_000.0)
    .help("Multiplies the size of the prefab, or of the model as it was imported.");
pub(super) const VARIATION: Setting<f64> =
    Setting::number("land.variation", "Variation", 0.25, 0.0..=0.9).help("How much sizes differ.");
pub(super) const LEAN: Setting<f64> = Setting::number("land.lean", "Lean", 0.0, 0.0..=1.0)
    .help("From upright at 0 to square to the ground at 1.");

/// A fill plants no more things than the first, and tries no more places than the second.
const MOST_IN_A_FILL: usize = 200_000;
const MOST_CONSIDERED: f64 = 4e6;
const TOO_MANY: &str = "That is too many to scatter at once: lower the density";

/// The prefabs that can be scattered, imported models among them, by name.
pub fn scatter_choices(world: &World) -> Vec<Entity> {
    let mut prefabs: Vec<_> =
        world.query_with_templates::<(Entity, &Prefab)>().iter().map(|(e, _)| e).collect();
    prefabs.sort_by_key(|&prefab| (world.name(prefab), world.id(prefab)));
    prefabs
}

/// What would be scattered on a terrain now, each with its weight. Without a mix, it is the first of [`scatter_choices`].
pub fn scatter_mix(world: &World, terrain: Entity) -> Vec<(Entity, f64)> {
    let shares = world.cloned::<ScatterMix>(terrain).unwrap_or_default().shares;
    let known = shares.iter().filter_map(|share| Some((world.entity(share.prefab)?, share.weight)));
    let known: Vec<_> = known.filter(|(prefab, _)| world.has::<Prefab>(*prefab)).collect();
    match known.is_empty() {
        true => Vec::from_iter(scatter_choices(world).first().map(|&first| (first, 1.0))),
        false => known,
    }
}

/// Gives a prefab a weight in a terrain's mix, and leaves the others as they are.
pub fn set_weight(edit: &mut Edit, terrain: Entity, prefab: Entity, weight: f64) -> longshot_ecs::Result<()> {
    let mut mix = scatter_mix(edit, terrain);
    match mix.iter_mut().find(|(own, _)| *own == prefab) {
        Some(share) => share.1 = weight,
        None => mix.push((prefab, weight)),
    }
    let shares = mix.into_iter().map(|(prefab, weight)| Share { prefab: EntityRef(edit.id(prefab)), weight });
    edit.set(terrain, ScatterMix { shares: shares.collect() })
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

/// One stroke of the scatter brush, or one fill, inside an open step of the document.
pub(super) struct Sowing {
    terrain: Entity,
    /// Each with the sum of the weights so far.
    seedlings: Vec<(Seedling, f64)>,
    scatter: Scatter,
    scale: f64,
    /// In parts of the terrain's height.
    heights: [f64; 2],
    roads: Corridors,
    /// The instances that were there, if the stroke takes them away.
    erasable: Option<Vec<(Entity, DVec2)>>,
    taken: FxHashSet<I64Vec2>,
    /// A stroke reports its trouble once.
    failed: bool,
}

impl Sowing {
    pub(super) fn begin(
        session: &mut Session,
        terrain: Entity,
        erases: bool,
        step: &str,
    ) -> Result<Self, CommandError> {
        let mut mix = scatter_mix(session.active().world(), terrain);
        if mix.is_empty() {
            return Err("There is nothing to scatter: import a model, or make a prefab".into());
        }
        mix.retain(|(_, weight)| *weight > 0.0);
        let (mut seedlings, mut sum) = (Vec::new(), 0.0);
        for &(prefab, weight) in &mix {
            sum += weight;
            seedlings.push((Seedling::of(session, prefab)?, sum));
        }
        if seedlings.is_empty() {
            return Err("There is nothing to scatter: every weight of the mix is 0".into());
        }
        session.active_mut().begin(step);
        let (world, number) = (session.active().world(), |key| session.settings.number(key));
        let scatter = Scatter {
            density: number(DENSITY),
            slopes: [number(LEAST_SLOPE), number(GREATEST_SLOPE)],
            size_variation: number(VARIATION),
            lean: number(LEAN),
            seed: mix.iter().fold(0, |seed, (prefab, _)| seed ^ world.id(*prefab).as_u64_pair().1),
        };
        let there = things_on(world, terrain)
            .filter(|&(thing, _)| mix.iter().any(|(own, _)| world.base(thing) == Some(*own)));
        let there: Vec<_> =
            there.map(|(thing, transform)| (thing, foot_of(world, thing, &transform).xz())).collect();
        let (lowest, highest) = (number(LOWEST), number(HIGHEST));
        Ok(Self {
            terrain,
            seedlings,
            scatter,
            scale: number(SCALE),
            heights: [
                if lowest > 0.0 { lowest } else { f64::MIN },
                if highest < 1.0 { highest } else { f64::MAX },
            ],
            roads: Corridors::on(session.active().scene(), terrain),
            taken: there.iter().map(|&(_, at)| scatter.square_of(at)).collect(),
            erasable: erases.then_some(there),
            failed: false,
        })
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
        if let Some(erasable) = &mut self.erasable {
            let under = erasable.extract_if(.., |(_, place)| place.distance(at) <= brush.radius);
            let under: Vec<_> = under.map(|(thing, _)| thing).collect();
            return Ok(session.active_mut().amend(|edit| edit.despawn_all(&under))?);
        }
        if !self.scatter.fits(brush) {
            return Err("That is too many to scatter at once: lower the density or the brush's size".into());
        }
        self.sow(session, field, self.scatter.under(field, brush, at).into_iter()).map(drop)
    }

    /// Plants at those of `places` that are free, and says how many that was.
    fn sow(
        &mut self,
        session: &mut Session,
        field: &Heightfield,
        places: impl Iterator<Item = (I64Vec2, Transform)>,
    ) -> Result<usize, CommandError> {
        let [lowest, highest] = self.heights.map(|part| part * field.terrain().height.max(f64::MIN_POSITIVE));
        let suits = |at: DVec3| (lowest..=highest).contains(&at.y) && !self.roads.cover(at.xz());
        let free = places.filter(|(square, place)| suits(place.translation) && self.taken.insert(*square));
        let free: Vec<_> = free.take(MOST_IN_A_FILL + 1).collect();
        if free.len() > MOST_IN_A_FILL {
            return Err(TOO_MANY.into());
        }
        let (mut kinds, total) =
            (vec![Vec::new(); self.seedlings.len()], self.seedlings.last().map_or(0.0, |last| last.1));
        for (square, place) in &free {
            let lot = self.scatter.lot_of(*square) * total;
            kinds[self.seedlings.partition_point(|(_, sum)| *sum < lot)].push(place);
        }
        let mut kinds = self.seedlings.iter().zip(kinds).filter(|(_, places)| !places.is_empty());
        if !free.is_empty() {
            session.active_mut().amend(|edit| {
                kinds.try_for_each(|(own, places)| self.plant(edit, own.0, places.into_iter()))
            })?;
        }
        Ok(free.len())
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

/// Scatters the mix over all of the current terrain that has the slopes and heights of the brush.
pub(super) fn fill(session: &mut Session) -> CommandResult {
    let terrain = super::current_terrain(session).ok_or("There is no terrain")?;
    let field =
        session.active().scene().extracted::<TerrainStore>(terrain).ok_or("There is no terrain")?.clone();
    let mut sowing = Sowing::begin(session, terrain, false, "Fill Terrain")?;
    let scatter = sowing.scatter;
    let sown = match scatter.most_on(&field) > MOST_CONSIDERED {
        true => Err(TOO_MANY.into()),
        false => sowing.sow(session, &field, scatter.all_over(&field)),
    };
    if sown.is_ok() {
        session.active_mut().commit()
    } else {
        session.active_mut().cancel()
    }
    session.notify(match sown? {
        0 => "No free ground has those slopes and heights".into(),
        count => format!("Scattered {count}"),
    });
    Ok(())
}
