//! Splats whose attributes are each a list of numbers, as glTF has them.

use glam::{Vec3, Vec4};
use longshot_captures::splats::{Gaussian, SplatDraft};

use crate::color_of;

/// The numbers of some splats, one splat after another in each list.
#[derive(Default)]
pub struct Columns {
    pub positions: Vec<f32>,
    pub scales: Vec<f32>,
    pub rotations: Vec<f32>,
    /// Without them, the alpha of `colors`.
    pub opacities: Vec<f32>,
    /// One list for each coefficient, from the constant one on. Without any, `colors`.
    pub harmonics: Vec<Vec<f32>>,
    /// Three or four numbers a splat.
    pub colors: Vec<f32>,
}

impl Columns {
    /// Every list that is not empty must be for as many splats as the positions are.
    pub fn add_to(&self, draft: &mut SplatDraft) {
        let count = self.positions.len() / 3;
        let channels = self.colors.len() / count.max(1);
        draft.add_each(count, &|index| {
            let three = |list: &[f32]| Vec3::from_slice(&list[index * 3..]);
            let mut color = Vec4::ONE;
            color.as_mut()[..channels].copy_from_slice(&self.colors[index * channels..][..channels]);
            Gaussian {
                position: three(&self.positions),
                scale: three(&self.scales),
                rotation: Vec4::from_slice(&self.rotations[index * 4..]),
                opacity: self.opacities.get(index).copied().unwrap_or(color.w),
                color: self.harmonics.first().map_or(color.truncate(), |list| color_of(three(list))),
                harmonics: std::array::from_fn(|nth| {
                    self.harmonics.get(nth + 1).map_or(Vec3::ZERO, |list| three(list))
                }),
            }
        });
    }
}
