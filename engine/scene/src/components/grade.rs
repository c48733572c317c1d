//! The colour of the finished picture.

use glam::{Mat3, Vec3};
use longshot_ecs::{AssetRef, Component};

use crate::kelvin;
use crate::sky::luminance;

/// From linear sRGB to the responses of the eye's cones, by Bradford's transform.
const CONES_FROM_RGB: Mat3 = Mat3::from_cols_array(&[
    0.422_725, 0.055_700, 0.021_383, //
    0.491_345, 0.961_534, 0.087_642, //
    0.027_358, 0.023_184, 0.980_508,
]);

/// How the picture's colours are changed after the exposure. The default changes nothing.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Grade {
    /// The temperature of the light that is shown as white. Higher makes the picture warmer.
    #[reflect(unit = "K", min = 2000.0, max = 20000.0)]
    pub white_balance: f32,
    /// Turns the picture green below 0, and magenta above.
    #[reflect(min = -1.0, max = 1.0)]
    pub tint: f32,
    /// Scales each tone's distance from middle grey, in stops.
    #[reflect(min = 0.25, max = 4.0)]
    pub contrast: f32,
    /// Scales each colour's distance from grey.
    #[reflect(min = 0.0, max = 4.0)]
    pub saturation: f32,
    /// A `.cube` table from sRGB to sRGB, which follows the tone mapping.
    pub look: Option<AssetRef>,
    /// How much of the look is mixed in.
    #[reflect(min = 0.0, max = 1.0)]
    pub look_strength: f32,
}

impl Grade {
    /// Takes the light of the white balance and the tint to a white of the same luminance.
    pub fn balance(&self) -> Mat3 {
        if (self.white_balance, self.tint) == (kelvin::WHITE, 0.0) {
            return Mat3::IDENTITY;
        }
        let light = kelvin::color(self.white_balance) * Vec3::new(1.0, (self.tint * 0.5).exp2(), 1.0);
        let gains = (CONES_FROM_RGB * Vec3::ONE) / (CONES_FROM_RGB * light / luminance(light));
        CONES_FROM_RGB.inverse() * Mat3::from_diagonal(gains) * CONES_FROM_RGB
    }
}

impl Default for Grade {
    fn default() -> Self {
        Self {
            white_balance: kelvin::WHITE,
            tint: 0.0,
            contrast: 1.0,
            saturation: 1.0,
            look: None,
            look_strength: 1.0,
        }
    }
}
