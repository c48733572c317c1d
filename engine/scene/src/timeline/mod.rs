//! Keys, clips and state machines as components, and posing a scene at a time.
//!
//! An [`Animator`] prepares these components for the animation kernel, and writes what it samples into the
//! scene's pose layer. The authored world is never written, and a pose depends on the time alone.

mod angles;
mod animator;
mod bake;
mod cameras;
mod channel;
mod character;
mod controls;
mod flight;
mod format;
mod gait;
mod keys;
mod lens;
mod machines;
mod materials;
mod media;
mod models;
mod movers;
mod performance;
mod properties;
pub(crate) mod reframe;
mod retarget;
mod rigs;
mod sequence;
mod shots;
mod skeleton;
mod steady;
#[cfg(test)]
mod tests;

pub use angles::{angles_near, rotation_of};
pub use animator::{Animator, Times};
pub use bake::{Aspect, Baked, BakedChannel, BakedTarget, Film, OwnMaterial, bake};
pub use cameras::{Shot, centre_of, is_stowaway, main_camera, parent_frame, point_in};
pub use channel::Channel;
pub use character::{
    Animation, BlendClip, Comparison, Condition, Layer, LayerMode, MachineClock, Parameter, State,
    StateMachine, Transition,
};
pub use controls::Control;
pub use flight::{FlightSample, keys_of_flight};
pub use format::FilmFormat;
pub use keys::{
    CameraKey, CameraTrack, Easing, Keyframes, LookAt, MainCamera, PathShape, PropertyKey, PropertyTrack,
    Slopes, Tangents, Wrap,
};
pub use lens::CameraLens;
pub use media::{Align, Cue, ImageOverlay, Sound, Title, is_in_film};
pub use movers::{Facing, FollowPath, LookAtTarget, OnTimeline, Roll, Shake};
pub use properties::{KeyedProperty, keyable_properties};
pub use retarget::Retarget;
pub use sequence::{BorrowedClips, ClipBar, ClipSequence};
pub use shots::{Seen, Shots, Showing, Take, main_film};

use longshot_ecs::{Registry, Result};

pub(crate) fn register(registry: &mut Registry) -> Result<()> {
    registry.register::<Shots>()?.register::<FilmFormat>()?;
    movers::register(
        registry.register::<CameraLens>()?.register::<ClipSequence>()?.register::<BorrowedClips>()?,
    )?;
    registry.register::<Title>()?.register::<ImageOverlay>()?.register::<Sound>()?;
    registry.register::<CameraTrack>()?.register::<MainCamera>()?.register::<Keyframes>()?;
    registry.register::<Animation>()?.register::<StateMachine>().map(drop)
}
