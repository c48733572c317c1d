//! Simple solids with editable parameters.

use glam::{DVec2, DVec3};
use longshot_ecs::{Component, Reflect};

/// A solid centred on its entity.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Block {
    /// Which solid it is.
    pub shape: Shape,
    /// Its extent along each axis.
    #[reflect(unit = "m", min = 1e-6, max = 1e13)]
    pub size: DVec3,
    /// How far its sharp edges are taken off. It is limited by the block's thinnest part.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub bevel: f64,
    /// How many steps a flight of stairs has.
    #[reflect(min = 1.0, max = 1000.0)]
    pub steps: u32,
    /// How thick a room's walls, floor and ceiling are.
    #[reflect(unit = "m", min = 1e-6, max = 1e13)]
    pub wall_thickness: f64,
    /// A room's doors and windows.
    pub openings: Vec<Opening>,
}

/// The form of a [`Block`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shape {
    #[default]
    Box,
    /// A ramp that rises toward −Z.
    Wedge,
    /// Its axis is Y.
    Cylinder,
    /// Its point is up.
    Cone,
    Sphere,
    /// They rise toward −Z.
    Stairs,
    /// A hollow box with openings.
    Room,
}

/// A rectangular hole through one side of a room.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    /// The side that it goes through.
    pub wall: Wall,
    /// In a wall: its middle along the wall, and its sill above the floor. Otherwise its middle in X and Z.
    #[reflect(unit = "m")]
    pub offset: DVec2,
    /// Its width and height; in the floor or ceiling, its extent in X and Z.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub size: DVec2,
}

/// A side of a room.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wall {
    /// Toward +Z.
    #[default]
    Front,
    Back,
    /// Toward −X.
    Left,
    Right,
    Floor,
    Ceiling,
}

impl Block {
    pub fn new(shape: Shape, size: DVec3) -> Self {
        Self { shape, size, bevel: 0.0, steps: 8, wall_thickness: 0.2, openings: Vec::new() }
    }
}

impl Default for Block {
    fn default() -> Self {
        Self::new(Shape::Box, DVec3::ONE)
    }
}

impl Default for Opening {
    /// A door.
    fn default() -> Self {
        Self { wall: Wall::Front, offset: DVec2::ZERO, size: DVec2::new(1.0, 2.1) }
    }
}
