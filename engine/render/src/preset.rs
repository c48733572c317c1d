//! What each quality switches on.

use longshot_scene::components::Quality;

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AntiAliasing {
    None,
    /// A blur along the edges of the finished picture.
    Filter,
    Multisample,
    /// Each picture looks through another point of the pixel, and is mixed with those before.
    Temporal,
}

/// How the sun's shadows are spread over distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cascades {
    pub most: i32,
    /// When they cannot cover everything, the first still ends within 2 to this power, in metres.
    pub first_end: i32,
    /// Texels a side.
    pub size: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Preset {
    /// Fitted curves instead of lookups, and no glow.
    pub cheap: bool,
    /// `None` for no shadows of any kind.
    pub cascades: Option<Cascades>,
    pub wide_penumbras: bool,
    /// Texels a side of the atlas for points and spots.
    pub local_atlas: u32,
    /// Zero for no ambient occlusion from the depth buffer.
    pub occlusion_directions: u32,
    pub anti_aliasing: AntiAliasing,
    /// Of what is seen through at a pixel, the nearest this many layers are put in order.
    pub layers: usize,
    /// Zero where depth of field is left out, or traced.
    pub lens_taps: u32,
    /// Indirect light comes from probes.
    pub has_probes: bool,
    /// All but points and lines is path traced.
    pub is_traced: bool,
}

impl Preset {
    pub(crate) fn of(quality: Quality) -> Self {
        let low = Self {
            cheap: true,
            cascades: None,
            wide_penumbras: false,
            local_atlas: 2048,
            occlusion_directions: 0,
            anti_aliasing: AntiAliasing::None,
            layers: 4,
            lens_taps: 0,
            has_probes: false,
            is_traced: false,
        };
        let medium = Self {
            cheap: false,
            cascades: Some(Cascades { most: 4, first_end: 4, size: 1024 }),
            occlusion_directions: 3,
            anti_aliasing: AntiAliasing::Filter,
            lens_taps: 40,
            ..low
        };
        let high = Self {
            cascades: Some(Cascades { most: 6, first_end: 2, size: 2048 }),
            wide_penumbras: true,
            local_atlas: 4096,
            occlusion_directions: 0,
            has_probes: true,
            anti_aliasing: AntiAliasing::Multisample,
            layers: 8,
            lens_taps: 96,
            ..medium
        };
        let ultra = Self { cheap: false, is_traced: true, ..low };
        match quality {
            Quality::Low => low,
            Quality::Medium => medium,
            Quality::High => high,
            Quality::Ultra => ultra,
        }
    }
}
