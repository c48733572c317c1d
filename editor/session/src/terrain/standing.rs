//! What stands on a terrain goes with its ground, in the step that changes that, whatever makes the change.

use glam::{DVec2, DVec3, Vec3Swizzles};
use longshot_ecs::{Commands, Entity, Touched, Undo, Uuid, World};
use longshot_scene::asset::Handle;
use longshot_scene::components::Transform;
use longshot_scene::terrain::{Footing, Heightfield, Terrain, TerrainStore};
use longshot_scene::{Bounds, Scene};
use rustc_hash::FxHashSet;

use crate::document::FollowUp;
use crate::picking::feelers;

/// A thing this close to the ground, in metres, stands on it.
const STANDING: f64 = 1e-3;
/// So does one whose bottom is within this part of its height, as a walking figure's is.
const STANDING_PART: f64 = 0.05;

pub(super) const FOLLOW_THE_GROUND: FollowUp = FollowUp {
    name: "Follow the Ground",
    before: |scene| {
        let grounds = Grounds::of(scene);
        Box::new(move |scene, change| grounds.follow(scene, change))
    },
};

/// Each terrain as it was before a change.
struct Grounds(Vec<(Uuid, Handle<Heightfield>)>);

impl Grounds {
    fn of(scene: &Scene) -> Self {
        let mut terrains = scene.world().query::<(Entity, &Terrain)>();
        let with_field =
            |(entity, _)| Some((scene.world().id(entity), scene.extracted::<TerrainStore>(entity)?.clone()));
        Self(terrains.iter().filter_map(with_field).collect())
    }

    /// Moves things with the ground, but for those that `change` placed itself.
    fn follow(&self, scene: &Scene, change: &Undo) -> Option<Commands> {
        let moves = Some(self.moves(scene)).filter(|moves| !moves.is_empty())?;
        let (mut placed, mut commands) = (FxHashSet::default(), Commands::new());
        change.touched(|touched| {
            if let Touched::Record(id) = touched {
                placed.insert(id);
            }
        });
        for (thing, transform) in
            moves.into_iter().filter(|(thing, _)| !placed.contains(&scene.world().id(*thing)))
        {
            commands.set(thing, transform);
        }
        Some(commands)
    }

    /// The things whose ground has moved since, and where they stand on it.
    fn moves(&self, scene: &Scene) -> Vec<(Entity, Transform)> {
        let (world, mut moves) = (scene.world(), Vec::new());
        for (id, before) in &self.0 {
            let Some(terrain) = world.entity(*id) else { continue };
            let Some(after) = scene.extracted::<TerrainStore>(terrain).filter(|&after| after != before)
            else {
                continue;
            };
            let to_local = scene.world_transform(terrain).inverse();
            moves.extend(things_on(world, terrain).filter_map(|(thing, transform)| {
                let bounds = || scene.tight_bounds_of(thing).transformed(&to_local);
                let is_bound = world.has::<Footing>(thing);
                let shift = shift(foot_of(world, thing, &transform), is_bound, bounds, [before, after])?;
                (shift != DVec3::ZERO)
                    .then(|| (thing, Transform { translation: transform.translation + shift, ..transform }))
            }));
        }
        moves
    }
}

/// How far a thing goes with the ground. One that is not bound to it must stand on it, by its foot or its `bounds`.
fn shift(
    foot: DVec3,
    is_bound: bool,
    bounds: impl Fn() -> Bounds,
    [before, after]: [&Heightfield; 2],
) -> Option<DVec3> {
    let old = Some(before.point_at(foot.xz())).filter(|old| before.covers(old.xz()))?;
    // The landscape stretches with the terrain's size.
    let shift = after.point_at(foot.xz() * (after.terrain().size / before.terrain().size)) - old;
    if is_bound || (foot.y - old.y).abs() < STANDING {
        return Some(shift);
    }
    let bounds = bounds().non_empty()?;
    let highest = |field: &Heightfield, offset: DVec2| {
        feelers(&bounds).map(|feeler| field.point_at(feeler.xz() + offset).y).fold(f64::MIN, f64::max)
    };
    let middle = |field: &Heightfield, offset: DVec2| field.point_at(bounds.centre().xz() + offset).y;
    // Drop to Ground rests a thing on the highest ground under it, and Import on that under its middle.
    let rests = [
        [highest(before, DVec2::ZERO), highest(after, shift.xz())],
        [middle(before, DVec2::ZERO), middle(after, shift.xz())],
    ];
    let gap = |[old, _]: &[f64; 2]| (bounds.min.y - old).abs();
    let nearest = rests.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let [old, new] = nearest.filter(|rest| gap(rest) < STANDING.max(bounds.size().y * STANDING_PART))?;
    Some(shift.with_y(new - old))
}

/// What is placed in a terrain's own frame: its children, and those of its groups without a transform.
pub(super) fn things_on(world: &World, terrain: Entity) -> impl Iterator<Item = (Entity, Transform)> {
    let within =
        |child: &'_ Entity| if world.has::<Transform>(*child) { &[][..] } else { world.children(*child) };
    let things = world.children(terrain).iter().chain(world.children(terrain).iter().flat_map(within));
    things.filter_map(|&thing| Some((thing, world.cloned::<Transform>(thing)?)))
}

/// Where one of those things is meant to touch the ground, in the terrain's frame.
pub(super) fn foot_of(world: &World, thing: Entity, transform: &Transform) -> DVec3 {
    transform.to_affine().transform_point3(world.cloned::<Footing>(thing).unwrap_or_default().point)
}
