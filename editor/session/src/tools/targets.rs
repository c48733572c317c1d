//! The selection as tools see it: what a drag would move, and round what.

use std::cell::{OnceCell, Ref};

use glam::{DAffine3, DQuat, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Pivot, Transform};
use longshot_scene::{Bounds, Scene};
use rayon::prelude::*;

use super::change::Placed;
use super::hull::Hull;
use crate::Session;
use crate::selected::{BATCH, selected_tops};

/// More selected entities than this share one box.
const MOST_BOXES: usize = 64;
/// An origin this many radii away from what is drawn, as in Earth-centred files, is no use as a pivot.
const FAR_ORIGIN: f64 = 20.0;

/// An entity to move, and where it was.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub id: Uuid,
    /// Good until the world's structure next changes.
    pub entity: Entity,
    pub placed: Placed,
}

impl Target {
    pub(crate) fn of(scene: &Scene, entity: Entity) -> Option<Self> {
        let world = scene.world();
        let parent = world.parent(entity).map_or(DAffine3::IDENTITY, |parent| scene.world_transform(parent));
        Some(Self {
            id: world.id(entity),
            entity,
            placed: Placed { local: *scene.posed::<Transform>(entity)?, parent },
        })
    }
}

/// What moving the selection moves.
pub(crate) fn targets(session: &Session) -> Vec<Target> {
    let scene = session.active().scene();
    let movable = |entity: &Entity| !scene.is_locked(*entity) && !scene.world().is_template(*entity);
    selected_tops(session)
        .into_iter()
        .filter(movable)
        .filter_map(|entity| Target::of(scene, entity))
        .collect()
}

/// What is drawn of the selection every frame, kept until the selection or the scene changes.
#[derive(Debug, Default)]
pub(crate) struct Summary {
    /// Counters that grow with the selection, the world and its pose, and whether Play was running.
    made_at: Option<(u64, u64, u64, bool)>,
    pub boxes: Vec<(Bounds, DAffine3)>,
    /// Of what the movable entities draw.
    pub bounds: Bounds,
    /// The middle of their origins or pivots.
    origin: Option<DVec3>,
    /// Whether the one selected last has a [`Pivot`].
    has_pivot: bool,
    /// The movable entity, if there is one and no more.
    only: Option<Entity>,
    hull: OnceCell<Hull>,
    /// Of the one selected last.
    pub orientation: DQuat,
}

impl Summary {
    pub(crate) fn of(session: &Session) -> Ref<'_, Self> {
        let now = Some((
            session.selection.revision(),
            session.active().world().revision(),
            session.active().scene().entities_visited(),
            session.document.is_running(),
        ));
        if session.tools.summary.borrow().made_at != now {
            session.tools.summary.replace(Self { made_at: now, ..Self::new(session) });
        }
        session.tools.summary.borrow()
    }

    fn new(session: &Session) -> Self {
        let (scene, mut tops) = (session.active().scene(), selected_tops(session));
        let world = scene.world();
        tops.retain(|entity| !world.is_template(*entity));
        let is_movable = |entity| world.has::<Transform>(entity) && !scene.is_locked(entity);
        // Of all that is drawn, of what of it can move, and of those entities' origins.
        let measure = |&entity: &Entity| {
            let (drawn, pivot) = (scene.bounds_of(entity), world.cloned::<Pivot>(entity).unwrap_or_default());
            let origin = scene.world_transform(entity).transform_point3(pivot.point);
            let movable = is_movable(entity).then_some([drawn, drawn, Bounds::around(origin, DVec3::ZERO)]);
            movable.unwrap_or([drawn, Bounds::EMPTY, Bounds::EMPTY])
        };
        let unite = |a: [Bounds; 3], b: [Bounds; 3]| [0, 1, 2].map(|index| a[index].union(b[index]));
        let [all, bounds, origins] =
            tops.par_iter().with_min_len(BATCH).map(measure).reduce(Default::default, unite);

        let box_of =
            |&entity: &Entity| match scene.instance(entity).filter(|_| world.children(entity).is_empty()) {
                Some(own) => (own.local_bounds(), own.transform),
                None => (scene.bounds_of(entity), DAffine3::IDENTITY),
            };
        let mut boxes = match tops[..] {
            [only] if world.children(only).is_empty() => vec![box_of(&only)],
            _ if (2..=MOST_BOXES).contains(&tops.len()) => tops.iter().map(box_of).collect(),
            _ => vec![(all, DAffine3::IDENTITY)],
        };
        boxes.retain(|(bounds, _)| !bounds.is_empty());
        let last = tops.iter().rfind(|entity| is_movable(**entity)).and_then(|last| Target::of(scene, *last));
        Self {
            boxes,
            bounds,
            origin: origins.non_empty().map(|origins| origins.centre()),
            has_pivot: last.is_some_and(|last| world.has::<Pivot>(last.entity)),
            only: last.map(|last| last.entity).filter(|_| tops.len() == 1),
            orientation: last.map(|last| last.placed.orientation()).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Round the movable entities: along its own axes if there is one, else along the world's.
    pub(crate) fn hull(&self, scene: &Scene) -> Option<Hull> {
        let bounds = self.bounds.non_empty().or(self.origin.map(|origin| Bounds::of_points([origin])))?;
        let own = |only| Hull::of(scene, only, self.orientation);
        Some(*self.hull.get_or_init(|| self.only.map_or_else(|| Hull::upright(&bounds), own)))
    }

    /// The pivot, if the user has set it.
    pub(crate) fn chosen_pivot(&self) -> Option<DVec3> {
        self.origin.filter(|_| self.has_pivot)
    }

    /// Where the gizmo is; `None` if nothing can be moved.
    pub(super) fn pivot(&self, about_centre: bool) -> Option<DVec3> {
        let origin = self.origin?;
        let is_far = |b: &Bounds| !self.has_pivot && b.centre().distance(origin) > b.radius() * FAR_ORIGIN;
        let centred = self.bounds.non_empty().filter(|bounds| about_centre || is_far(bounds));
        Some(centred.map_or(origin, |bounds| bounds.centre()))
    }
}
