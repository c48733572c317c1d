//! The lens and the finish.

use longshot_ecs::{Component, Reflect};

/// How the scene's light becomes a picture.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Rendering {
    /// How much work a frame gets.
    pub quality: Quality,
    /// The paths traced for each pixel at ultra. Four times as many halve the noise.
    #[reflect(min = 1.0, max = 65536.0)]
    pub samples: u32,
    /// Whether the noise that ultra's samples leave is filtered out.
    pub denoise: bool,
    /// Limits each path's indirect light at ultra to this many times white, which removes bright specks and
    /// loses some light. At 0 there is no limit.
    #[reflect(min = 0.0, max = 1e6)]
    pub clamp: f32,
    /// How bright light is fitted to the display.
    pub tone_mapping: ToneMapping,
    /// How much creases and corners are shaded from the sky at medium.
    #[reflect(min = 0.0, max = 1.0)]
    pub ambient_occlusion: f32,
    /// The part of the light that is spread into a glow.
    #[reflect(min = 0.0, max = 1.0)]
    pub bloom: f32,
    /// Whether edges are smoothed.
    pub anti_aliasing: bool,
    /// Whether fine noise hides bands in gradients.
    pub dithering: bool,
    /// Scales the blur that the aperture gives. At 0 everything is sharp.
    #[reflect(min = 0.0, max = 100.0)]
    pub depth_of_field: f32,
    /// How far away things are sharp.
    #[reflect(unit = "m", min = 1e-4, max = 1e13)]
    pub focus_distance: f32,
    /// The most that what is streamed from disk, such as point clouds, holds on the device. A picture that needs over
    /// half of it is drawn coarser.
    #[reflect(unit = "MiB", min = 8.0, max = 1e6)]
    pub streaming_memory: u32,
}

/// A trade of speed for looks.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quality {
    /// Sun, sky and lights; no shadows or anti-aliasing.
    Low,
    /// Sharp shadows, and shade in corners.
    Medium,
    /// Soft shadows, and traced indirect light.
    #[default]
    High,
    /// Path traced.
    Ultra,
}

/// A curve from scene light to display light.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ToneMapping {
    /// Khronos PBR Neutral, which keeps base colours true.
    #[default]
    Neutral,
    /// AgX, which fades bright colours to white as film does.
    Agx,
}

impl Rendering {
    /// The most that [`samples`](Self::samples) can be.
    pub const MOST_SAMPLES: u32 = 65_536;
}

impl Default for Rendering {
    fn default() -> Self {
        Self {
            quality: Quality::default(),
            samples: 32,
            denoise: true,
            clamp: 0.0,
            tone_mapping: ToneMapping::default(),
            ambient_occlusion: 1.0,
            bloom: 0.03,
            anti_aliasing: true,
            dithering: true,
            depth_of_field: 0.0,
            focus_distance: 5.0,
            streaming_memory: 512,
        }
    }
}
