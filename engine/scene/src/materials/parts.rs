//! Materials for a part of what an entity draws.

use longshot_ecs::{Component, EntityRef, Reflect};

/// Gives single faces of a room materials of their own. A face without one has the room's.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct RoomFaces {
    /// The floor's material.
    pub floor: EntityRef,
    /// The ceiling's material.
    pub ceiling: EntityRef,
    /// For the inside of the wall toward +Z.
    pub front: EntityRef,
    /// For the inside of the wall toward −Z.
    pub back: EntityRef,
    /// For the inside of the wall toward −X.
    pub left: EntityRef,
    /// For the inside of the wall toward +X.
    pub right: EntityRef,
    /// For the outside of the four walls.
    pub outside: EntityRef,
    /// For the top.
    pub roof: EntityRef,
}

/// A face of a room, as [`RoomFaces`] names them. The sides of an opening go with the inside of its wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Face {
    Floor,
    Ceiling,
    Front,
    Back,
    Left,
    Right,
    Outside,
    Roof,
}

impl Face {
    pub const ALL: [Self; 8] = [
        Self::Floor,
        Self::Ceiling,
        Self::Front,
        Self::Back,
        Self::Left,
        Self::Right,
        Self::Outside,
        Self::Roof,
    ];

    /// Its field's name.
    pub fn name(self) -> &'static str {
        ["floor", "ceiling", "front", "back", "left", "right", "outside", "roof"][self as usize]
    }
}

impl RoomFaces {
    /// In the order of [`Face::ALL`].
    pub(crate) fn all(&self) -> [EntityRef; 8] {
        [self.floor, self.ceiling, self.front, self.back, self.left, self.right, self.outside, self.roof]
    }

    pub fn get(&self, face: Face) -> EntityRef {
        self.all()[face as usize]
    }

    pub fn set(&mut self, face: Face, material: EntityRef) {
        let Self { floor, ceiling, front, back, left, right, outside, roof } = self;
        *[floor, ceiling, front, back, left, right, outside, roof][face as usize] = material;
    }
}

/// Draws some of a model's materials as materials of the scene, on this entity and those below it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct MaterialSwaps {
    /// What is drawn as what.
    pub swaps: Vec<Swap>,
}

/// One of a model's materials, and what takes its place.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Swap {
    /// The material's name in the model.
    pub original: String,
    /// An entity with a Surface.
    pub material: EntityRef,
}

impl MaterialSwaps {
    pub fn get(&self, original: &str) -> Option<EntityRef> {
        self.swaps.iter().rfind(|swap| swap.original == original).map(|swap| swap.material)
    }

    pub fn set(&mut self, original: &str, material: EntityRef) {
        self.swaps.retain(|swap| swap.original != original);
        self.swaps.push(Swap { original: original.into(), material });
    }
}
