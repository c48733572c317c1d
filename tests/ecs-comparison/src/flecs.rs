//! flecs through its Rust binding, with the same names as Longshot's entities have.

use flecs_ecs::prelude::*;

use crate::{Contender, ENTITIES, HUBS, INSTANCES, PREFAB_CHILDREN, name};

#[derive(Component, Clone, Default)]
struct Position([f64; 3]);

#[derive(Component, Clone, Default)]
struct Velocity([f64; 3]);

pub struct Flecs {
    // Declared before the world, which must outlive it.
    moving: Query<(&'static Position, &'static Velocity)>,
    world: World,
    entities: Vec<Entity>,
    hubs: Vec<Entity>,
    likes: Entity,
}

impl Flecs {
    fn with_hubs(&self) -> impl Iterator<Item = (EntityView<'_>, Entity)> {
        self.entities
            .iter()
            .map(|&entity| self.world.entity_from_id(entity))
            .zip(self.hubs.iter().copied().cycle())
    }
}

impl Contender for Flecs {
    fn spawn() -> Self {
        let world = World::new();
        let spawn = |index: usize| {
            world.entity_named(&name("Entity", index)).set(Position([index as f64, 0.0, 0.0])).set(Velocity([1.0, 0.0, 0.0])).id()
        };
        let entities = (0..ENTITIES).map(spawn).collect();
        let (moving, likes) = (world.new_query(), world.entity_named("Likes").id());
        Self { moving, world, entities, hubs: Vec::new(), likes }
    }

    fn get(&self) -> f64 {
        self.entities
            .iter()
            .map(|&entity| self.world.entity_from_id(entity).get::<&Position>(|position| position.0[0]))
            .sum()
    }

    fn set(&mut self) {
        for &entity in &self.entities {
            self.world.entity_from_id(entity).set(Position([1.0, 0.0, 0.0]));
        }
    }

    fn iterate(&self) -> f64 {
        let mut sum = 0.0;
        self.moving.each(|(position, velocity)| sum += position.0[0] + velocity.0[0]);
        sum
    }

    fn relate(&mut self) -> bool {
        self.hubs = (0..HUBS).map(|index| self.world.entity_named(&name("Hub", index)).id()).collect();
        self.with_hubs().for_each(|(entity, hub)| _ = entity.add((self.likes, hub)));
        true
    }

    fn look_up_pairs(&self) -> usize {
        self.with_hubs().filter(|(entity, hub)| entity.has((self.likes, *hub))).count()
    }

    fn reparent(&mut self) {
        self.with_hubs().for_each(|(entity, hub)| _ = entity.child_of(hub));
    }

    fn instantiate(&mut self) {
        let prefab = self.world.prefab_named("Original").set(Position::default());
        for index in 0..PREFAB_CHILDREN {
            let part = self.world.prefab().child_of(prefab).set_name(&name("Part", index));
            part.set(Position::default()).set(Velocity::default());
        }
        for index in 0..INSTANCES {
            self.world.entity_named(&name("Copy", index)).is_a(prefab);
        }
    }

    fn position_at(&self, path: [&str; 2]) -> Option<f64> {
        Some(self.world.try_lookup(&path.join("::"))?.get::<&Position>(|position| position.0[0]))
    }
}
