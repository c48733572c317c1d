//! The components that move an entity by a rule, in place of keys.

use glam::DVec3;
use longshot_ecs::{Component, EntityRef, Reflect};

use crate::timeline::Wrap;

/// Carries the entity along a Path on the timeline, at an even speed.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct FollowPath {
    /// An entity with a Path.
    pub path: EntityRef,
    /// Along the path. It can be keyed.
    #[reflect(unit = "m/s", min = 0.0, max = 1e15)]
    pub speed: f64,
    /// When it sets off.
    #[reflect(unit = "s", min = -1e6, max = 1e6)]
    pub start: f64,
    /// How far along the path it waits until then. With a speed of 0, key this to time the way by hand.
    #[reflect(unit = "m", min = -1e15, max = 1e15)]
    pub offset: f64,
    /// What happens at the path's end.
    pub wrap: Wrap,
    /// The time that it takes to get up to speed, and to stop.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub ease: f64,
    /// Which of its own axes points the way.
    pub facing: Facing,
    /// Whether it keeps to the surface under the path.
    pub on_ground: bool,
    /// Whether on the ground it leans with the slope, as a car does, or stays upright.
    pub lean: bool,
    /// How far its origin is above the path or the ground.
    #[reflect(unit = "m", min = -1e13, max = 1e13)]
    pub height: f64,
    /// Whether a clip that walks is played by the way gone, so that the feet do not slide.
    pub match_stride: bool,
    /// The way that such a clip covers once through, in place of what is measured from its feet.
    #[reflect(unit = "m", min = 1e-6, max = 1e9)]
    pub stride: Option<f64>,
}

impl Default for FollowPath {
    fn default() -> Self {
        Self {
            path: EntityRef::NONE,
            speed: 1.4,
            start: 0.0,
            offset: 0.0,
            wrap: Wrap::Once,
            ease: 0.0,
            facing: Facing::Automatic,
            on_ground: false,
            lean: false,
            height: 0.0,
            match_stride: true,
            stride: None,
        }
    }
}

/// The axis of an entity that points along its path.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Facing {
    /// The way that a character's clip walks; else +Z for a model, and −Z for anything else.
    #[default]
    Automatic,
    /// Its +X.
    PlusX,
    /// Its −X.
    MinusX,
    /// Its +Z.
    PlusZ,
    /// Its −Z.
    MinusZ,
    /// It is not turned.
    Unchanged,
}

/// Runs the entity's Spin, Orbit and Follow on the timeline, and so in previews and films too.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct OnTimeline;

/// Keeps the entity's −Z on the centre of another, with the horizon level. It overrules keyed rotations.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct LookAtTarget {
    /// What it watches.
    pub target: EntityRef,
    /// Added to the target's centre, along the world's axes.
    #[reflect(unit = "m", min = -1e13, max = 1e13)]
    pub offset: DVec3,
    /// The time in which its aim closes about two thirds of the gap; 0 keeps up exactly.
    #[reflect(unit = "s", min = 0.0, max = 1000.0)]
    pub damping: f64,
}

impl Default for LookAtTarget {
    fn default() -> Self {
        Self { target: EntityRef::NONE, offset: DVec3::ZERO, damping: 0.3 }
    }
}

/// Tilts the entity about its Z axis, on top of all else that turns it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Roll {
    /// Clockwise, seen from behind a camera.
    #[reflect(unit = "°", min = -1e9, max = 1e9)]
    pub angle: f64,
    /// How far it leans into turns: 1 is as an aircraft does.
    #[reflect(min = -10.0, max = 10.0)]
    pub banking: f64,
}

/// Makes the entity waver as a camera in the hand does, on top of all else that moves it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Shake {
    /// About the most that it turns. It rolls half as far.
    #[reflect(unit = "°", min = 0.0, max = 90.0)]
    pub angle: f64,
    /// About the most that it moves.
    #[reflect(unit = "m", min = 0.0, max = 1e9)]
    pub distance: f64,
    /// Of its slowest sway. Finer tremors come on top.
    #[reflect(unit = "Hz", min = 0.0, max = 100.0)]
    pub frequency: f64,
    /// Each gives another shake, the same on every run.
    pub seed: u32,
}

impl Default for Shake {
    fn default() -> Self {
        Self { angle: 0.6, distance: 0.01, frequency: 0.7, seed: 0 }
    }
}
