//! Longshot's world. Every entity also gets a UUID and a unique name, and every write is checked and logged.

use longshot_ecs::{Component, Entity, Prefab, World};

use crate::{Contender, ENTITIES, HUBS, INSTANCES, PREFAB_CHILDREN, name};

#[derive(Component, Clone, Default, PartialEq)]
pub struct Position {
    pub x: f64,
    y: f64,
    z: f64,
}

impl Position {
    pub fn at(x: f64) -> Self {
        Self { x, y: 0.0, z: 0.0 }
    }
}

#[derive(Component, Clone, Default, PartialEq)]
pub struct Velocity {
    pub x: f64,
    y: f64,
    z: f64,
}

impl Velocity {
    pub const UNIT: Self = Self { x: 1.0, y: 0.0, z: 0.0 };
}

pub struct Longshot {
    world: World,
    entities: Vec<Entity>,
    hubs: Vec<Entity>,
}

impl Contender for Longshot {
    fn spawn() -> Self {
        let mut world = World::new();
        let mut edit = world.edit();
        let spawn =
            |index: usize| edit.spawn(&name("Entity", index), None, (Position::at(index as f64), Velocity::UNIT));
        let entities = (0..ENTITIES).map(spawn).collect::<Result<_, _>>().unwrap();
        Self { world, entities, hubs: Vec::new() }
    }

    fn get(&self) -> f64 {
        self.entities.iter().map(|&entity| self.world.get::<Position>(entity).unwrap().x).sum()
    }

    fn set(&mut self) {
        let mut edit = self.world.edit();
        self.entities.iter().for_each(|&entity| edit.set(entity, Position::at(1.0)).unwrap());
    }

    fn iterate(&self) -> f64 {
        self.world
            .query::<(&Position, &Velocity)>()
            .iter()
            .map(|(position, velocity)| position.x + velocity.x)
            .sum()
    }

    fn relate(&mut self) -> bool {
        let mut edit = self.world.edit();
        self.hubs = (0..HUBS).map(|index| edit.spawn(&name("Hub", index), None, ()).unwrap()).collect();
        for (&entity, &hub) in self.entities.iter().zip(self.hubs.iter().cycle()) {
            edit.relate(entity, "Likes", hub).unwrap();
        }
        true
    }

    fn look_up_pairs(&self) -> usize {
        let likes = self.world.relation("Likes").unwrap();
        let pairs = self.entities.iter().zip(self.hubs.iter().cycle());
        pairs.filter(|&(&entity, &hub)| self.world.has_pair(entity, likes, hub)).count()
    }

    fn reparent(&mut self) {
        let mut edit = self.world.edit();
        for (&entity, &hub) in self.entities.iter().zip(self.hubs.iter().cycle()) {
            edit.set_parent(entity, Some(hub)).unwrap();
        }
    }

    fn instantiate(&mut self) {
        let mut edit = self.world.edit();
        let prefab = edit.spawn("Original", None, (Prefab, Position::at(0.0))).unwrap();
        for index in 0..PREFAB_CHILDREN {
            edit.spawn(&name("Part", index), Some(prefab), (Position::at(0.0), Velocity::UNIT)).unwrap();
        }
        for index in 0..INSTANCES {
            edit.instantiate(&name("Copy", index), None, prefab).unwrap();
        }
    }

    fn position_at(&self, path: [&str; 2]) -> Option<f64> {
        Some(self.world.get::<Position>(self.world.find(&path.join("/"))?)?.x)
    }
}
