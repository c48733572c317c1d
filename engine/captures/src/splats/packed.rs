//! One splat, as files describe it and as it is kept. `shaders/captures/project.comp` unpacks it.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};
use half::f16;

/// The constant spherical harmonic.
pub const SH_C0: f32 = 0.282_094_8;
/// A scale is kept as its logarithm, in so many steps an octave, from 2 to this power.
const STEPS: f32 = 1024.0;
const SMALLEST: f32 = -40.0;
/// The farthest centre, so that squares of distances stay finite.
const FARTHEST: f32 = 1e15;

/// A splat in plain numbers.
#[derive(Clone, Copy, Debug)]
pub struct Gaussian {
    pub position: Vec3,
    /// Standard deviations along its own axes.
    pub scale: Vec3,
    /// `x, y, z, w`, of any length.
    pub rotation: Vec4,
    pub opacity: f32,
    /// The mean over all directions.
    pub color: Vec3,
    /// The coefficients of degrees 1 to 3.
    pub harmonics: [Vec3; 15],
}

impl Default for Gaussian {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            scale: Vec3::ONE,
            rotation: Vec4::W,
            opacity: 1.0,
            color: Vec3::ONE,
            harmonics: [Vec3::ZERO; 15],
        }
    }
}

/// All of a splat but its harmonics, in two texels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Splat {
    pub position: Vec3,
    /// With the opacity.
    color: [f16; 4],
    scale: [u16; 3],
    /// The quaternion's stereographic projection, which is as fine for one turn as for another.
    rotation: [i16; 3],
}

/// A half-float factor, a spare byte, and 45 signed bytes. A degree needs as many of the three texels.
pub type Harmonics = [[u8; 16]; 3];

pub type Packed = (Splat, Harmonics);

impl Gaussian {
    /// `None` if it has numbers that mean nothing.
    pub fn packed(&self) -> Option<Packed> {
        let is_sound = self.position.abs().cmplt(Vec3::splat(FARTHEST)).all()
            && self.scale.is_finite()
            && self.rotation.is_finite()
            && self.color.is_finite()
            && !self.opacity.is_nan();
        if !is_sound {
            return None;
        }
        let turn = self.rotation.normalize_or(Vec4::W);
        let turn = turn.truncate() * turn.w.signum() / (1.0 + turn.w.abs());
        let color = self.color.clamp(Vec3::splat(-1e3), Vec3::splat(1e3));
        let splat = Splat {
            position: self.position,
            color: color.extend(self.opacity.clamp(0.0, 1.0)).to_array().map(f16::from_f32),
            scale: self.scale.to_array().map(|own| ((own.abs().log2() - SMALLEST) * STEPS + 0.5) as u16),
            rotation: (turn * 32767.0).round().to_array().map(|own| own as i16),
        };

        let values: &[f32] = bytemuck::cast_slice(&self.harmonics);
        let largest = values.iter().fold(0.0, |most: f32, value| most.max(value.abs()));
        let factor = f16::from_f32(largest.clamp(1e-4, 1e3));
        let (mut bytes, scale) = ([0_u8; 48], 127.0 / factor.to_f32());
        bytes[..2].copy_from_slice(&factor.to_le_bytes());
        for (byte, value) in bytes[3..].iter_mut().zip(values) {
            *byte = (value * scale + 0.5_f32.copysign(*value)) as i8 as u8;
        }
        Some((splat, bytemuck::cast(bytes)))
    }
}

impl Splat {
    pub fn scale(&self) -> Vec3 {
        Vec3::from(self.scale.map(|own| (f32::from(own) / STEPS + SMALLEST).exp2()))
    }

    pub fn rotation(&self) -> Quat {
        let turn = Vec3::from(self.rotation.map(f32::from)) / 32767.0;
        let squared = turn.length_squared();
        Quat::from_vec4((turn * 2.0).extend(1.0 - squared) / (1.0 + squared))
    }

    pub fn color(&self) -> Vec3 {
        Vec4::from(self.color.map(f16::to_f32)).truncate()
    }

    pub fn opacity(&self) -> f32 {
        self.color[3].to_f32()
    }
}

#[test]
fn packing_keeps_every_turn_and_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let rotation = Vec4::from([(); 4].map(|()| rng.f32() - 0.5));
        let scale = Vec3::from([(); 3].map(|()| (rng.f32() * 30.0 - 20.0).exp2()));
        let (splat, _) = Gaussian { rotation, scale, ..Gaussian::default() }.packed().unwrap();
        let (given, kept) = (rotation.normalize() * rotation.w.signum(), Vec4::from(splat.rotation()));
        assert!(given.distance(kept) < 1e-4 && (splat.scale() / scale).abs_diff_eq(Vec3::ONE, 1e-3));
    }
    assert!(Gaussian { position: Vec3::NAN, ..Gaussian::default() }.packed().is_none());
}
