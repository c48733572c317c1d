//! Boxes that cut parts of captures away.

use glam::{DAffine3, DVec3};
use longshot_captures::{Crop, Crops};
use longshot_ecs::Component;

use crate::{Extractor, Surroundings};

/// Crops the splats and point clouds at and below the entity's parent, or all if it has none. What is left is inside
/// some box that keeps, if there are any, and inside none that removes. A hidden box does nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct CropBox {
    /// It is centred on the entity.
    #[reflect(unit = "m", min = 1e-6, max = 1e13)]
    pub size: DVec3,
    /// Whether it removes what is inside it, instead of keeping that.
    pub removes: bool,
}

impl Default for CropBox {
    fn default() -> Self {
        Self { size: DVec3::ONE, removes: false }
    }
}

/// The extractor of [`CropBox`].
#[derive(Clone)]
pub struct CropBoxes;

impl Extractor for CropBoxes {
    type Component = CropBox;
    type Output = CropBox;

    fn extract(&mut self, component: &CropBox, _: Option<&CropBox>) -> CropBox {
        *component
    }
}

/// Those that apply to a capture, in its frame.
pub(super) fn crops_round(surroundings: &Surroundings<'_>) -> Crops {
    let crop = |(own, transform): (&CropBox, &DAffine3)| {
        let frame = surroundings.transform;
        // The difference comes first, since both may be far from the origin.
        let apart = DAffine3::from_mat3_translation(frame.matrix3, frame.translation - transform.translation);
        let back = DAffine3::from_scale(2.0 / own.size) * DAffine3::from_mat3(transform.matrix3.inverse());
        Some(Crop { from_capture: back * apart, keeps: !own.removes })
            .filter(|crop| crop.from_capture.is_finite())
    };
    Crops(surroundings.in_scope::<CropBoxes>().filter_map(crop).collect())
}
