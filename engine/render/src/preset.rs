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

/// How finely an atmosphere is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AirDetail {
    /// The most that the picture of the clouds has, and the most steps of each of its rays.
    pub cloud_rows: u32,
    pub cloud_steps: u32,
    pub panorama_rows: u32,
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
    pub air: AirDetail,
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
            air: AirDetail { cloud_rows: 180, cloud_steps: 48, panorama_rows: 32 },
            has_probes: false,
            is_traced: false,
        };
        let medium = Self {
            cheap: false,
            cascades: Some(Cascades { most: 4, first_end: 4, size: 1024 }),
            occlusion_directions: 3,
            anti_aliasing: AntiAliasing::Filter,
            lens_taps: 40,
            air: AirDetail { cloud_rows: 300, cloud_steps: 48, panorama_rows: 64 },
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
            air: AirDetail { cloud_rows: 540, cloud_steps: 96, panorama_rows: 128 },
            ..medium
        };
        let air = AirDetail { cloud_rows: 1080, cloud_steps: 128, panorama_rows: 256 };
        let ultra = Self { cheap: false, is_traced: true, air, ..low };
        match quality {
            Quality::Low => low,
            Quality::Medium => medium,
            Quality::High => high,
            Quality::Ultra => ultra,
        }
    }
}
