//! The kernel's behaviour, seen through its public interface.

mod cameras;
mod machines;
mod paths;
mod timelines;

use std::sync::Arc;

use longshot_animation::camera::CameraChannel;
use longshot_animation::{BoneChannel, BonePose, BoneProperty, Clip, Curve, Interpolation, Pose};

/// A clip that moves each of `bones` along X, from `from` to `to`.
fn slide(bones: &[usize], seconds: f64, from: f64, to: f64) -> Arc<Clip> {
    let curve = Curve::new(Interpolation::Linear, [0.0, seconds], [from, 0.0, 0.0, to, 0.0, 0.0])
        .expect("valid keys");
    Arc::new(bones.iter().fold(Clip::new("slide"), |clip, &bone| {
        clip.with_bone(BoneChannel { bone, property: BoneProperty::Translation, curve: curve.clone() })
    }))
}

fn skeleton(bones: usize) -> Pose {
    Pose { bones: vec![BonePose::default(); bones], ..Pose::default() }
}

/// A clip with one channel, for the camera named "hero".
fn hero_clip(key: impl FnOnce(&mut CameraChannel)) -> Arc<Clip> {
    let mut channel = CameraChannel::new("hero");
    key(&mut channel);
    Arc::new(Clip::new("shot").with_camera(channel))
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
