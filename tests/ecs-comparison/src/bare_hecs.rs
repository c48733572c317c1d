//! hecs alone: no identity, no tracking and no relations.

use hecs::{Entity, World};

use crate::longshot::{Position, Velocity};
use crate::{Contender, ENTITIES};

pub struct Hecs {
    world: World,
    entities: Vec<Entity>,
}

impl Contender for Hecs {
    fn spawn() -> Self {
        let mut world = World::new();
        let entities =
            (0..ENTITIES).map(|index| world.spawn((Position::at(index as f64), Velocity::UNIT))).collect();
        Self { world, entities }
    }

    fn get(&self) -> f64 {
        self.entities.iter().map(|&entity| self.world.get::<&Position>(entity).unwrap().x).sum()
    }

    fn set(&mut self) {
        for &entity in &self.entities {
            *self.world.query_one_mut::<&mut Position>(entity).unwrap() = Position::at(1.0);
        }
    }

    fn iterate(&self) -> f64 {
        self.world
            .query::<(&Position, &Velocity)>()
            .iter()
            .map(|(position, velocity)| position.x + velocity.x)
            .sum()
    }
}
