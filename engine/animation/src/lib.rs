//! Clocks, tracks, camera rigs, skeletal poses and state machines.
//!
//! Everything here is a function of time and knows nothing of a world. A [`Track`] or a [`Curve`] gives a
//! value at a time; a [`Clip`] gathers them into channels for bones, morphs, materials and named cameras; a
//! [`Player`] says what time it is, by its own [`Clock`] or by a shared [`Timeline`].
//!
//! ```
//! use std::sync::Arc;
//! use longshot_animation::camera::{CameraChannel, CameraPose, Rig};
//! use longshot_animation::{Clip, Player, Timeline, Track};
//!
//! let mut hero = CameraChannel::new("hero");
//! hero.fov = Track::linear([(0.0, 60.0), (2.0, 30.0)]);
//! let clip = Arc::new(Clip::new("push in").with_camera(hero));
//!
//! let mut rig = Rig::new(CameraPose::default());
//! rig.bind(clip, "hero")?;
//!
//! let mut timeline = Timeline::new(2.0);
//! let player = Player::on(&timeline);
//! timeline.tick(1.0);
//! assert_eq!(rig.sample(player.time(1.0)).fov, 45.0);
//! # Ok::<(), longshot_animation::camera::CameraError>(())
//! ```

pub mod camera;
mod clip;
mod clock;
mod curve;
mod easing;
mod lag;
pub mod machine;
mod player;
mod pose;
mod route;
mod timeline;
mod track;

pub use clip::{BoneChannel, BoneProperty, Clip, ScalarChannel};
pub use clock::{Clock, Wrap};
pub use curve::{Curve, CurveError, Interpolation};
pub use easing::Easing;
pub use lag::{gathering_speed, trailing};
pub use player::{ModelPlayer, Player};
pub use pose::{BonePose, Pose};
pub use route::Route;
pub use timeline::{Timeline, TimelineReader};
pub use track::{Blend, Key, Track};
