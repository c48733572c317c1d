//! A view with its picture's size, moved within the pixel for temporal anti-aliasing.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, DVec3, UVec2, Vec3};
use longshot_scene::frame::Look;
use longshot_scene::{Projection, View};

use crate::cell;
use crate::tiles::Window;

/// The height of a full-frame sensor in metres, which gives a field of view its focal length.
const SENSOR_HEIGHT: f64 = 0.024;

/// Mirrors `shaders/surface/eye.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Eye {
    clip_from_relative: [f32; 16],
    cell: [u32; 4],
    offset: Vec3,
    pub point_size: f32,
    pub is_first_layer: f32,
    padding: [f32; 3],
    kept_side: [f32; 4],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub view: View,
    /// Of the images drawn, which show the pixels from `origin` on of a picture of size `whole`.
    pub size: UVec2,
    pub origin: UVec2,
    pub whole: UVec2,
    /// Moves the picture, in units of half its width and height.
    shift: DVec2,
    /// The same for the lens's own shift, which culling follows.
    lens_shift: DVec2,
}

impl Camera {
    pub(crate) fn new(view: View, size: UVec2) -> Self {
        Self { view, size, origin: UVec2::ZERO, whole: size, shift: DVec2::ZERO, lens_shift: DVec2::ZERO }
    }

    /// With a [shift of the lens](crate::Lens::shift).
    pub(crate) fn shifted(self, shift: glam::Vec2) -> Self {
        Self { lens_shift: shift.as_dvec2() * DVec2::new(-2.0 / self.aspect(), 2.0), ..self }
    }

    /// From the view's axis to the picture's farthest corner, in half heights of the picture.
    pub(crate) fn reach(&self) -> f64 {
        let corner = self.lens_shift.abs() + 1.0;
        (corner.x * self.aspect()).hypot(corner.y)
    }

    pub(crate) fn cropped(self, Window { origin, size }: Window) -> Self {
        Self { origin, size, ..self }
    }

    pub(crate) fn uncropped(self) -> Self {
        self.cropped(Window { origin: UVec2::ZERO, size: self.whole })
    }

    /// From the whole picture's clip space, without the shift, to that of the images drawn.
    fn framing(&self) -> DMat4 {
        let (size, whole) = (self.size.as_dvec2(), self.whole.as_dvec2());
        let centre = (self.origin.as_dvec2() * 2.0 + size) / whole - 1.0;
        DMat4::from_scale((whole / size).extend(1.0))
            * DMat4::from_translation((self.shift + self.lens_shift - centre).extend(0.0))
    }

    pub(crate) fn aspect(&self) -> f64 {
        f64::from(self.whole.x) / f64::from(self.whole.y)
    }

    pub(crate) fn is_perspective(&self) -> bool {
        matches!(self.view.projection, Projection::Perspective { .. })
    }

    /// Pixels to a metre, one metre from the eye.
    pub(crate) fn focal_pixels(&self) -> f64 {
        f64::from(self.whole.y) * 0.5 / self.view.half_height_at(1.0)
    }

    /// The radius of the lens's opening in metres; `None` where everything is sharp.
    pub(crate) fn lens_radius(&self, look: &Look) -> Option<f64> {
        let focal_length = SENSOR_HEIGHT * 0.5 / self.view.half_height_at(1.0);
        let radius = focal_length * 0.5 * f64::from(look.rendering.depth_of_field / look.exposure.aperture);
        let blurs = radius > 0.0 && radius.is_finite() && look.rendering.focus_distance > 0.0;
        (blurs && self.is_perspective()).then_some(radius)
    }

    /// The camera of the `nth` picture of temporal anti-aliasing: somewhere in the pixel.
    pub(crate) fn jittered(mut self, nth: u32) -> Self {
        // Roberts's R2 sequence, any run of which covers the square evenly.
        const STEP: DVec2 = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
        self.shift += ((STEP * f64::from(nth) + 0.5).fract() - 0.5) * 2.0 / self.whole.as_dvec2();
        self
    }

    /// A view that sees all that this one does wherever in the pixel it is, and the lens's shift of that view's picture.
    pub(crate) fn covering_view(&self) -> (View, DVec2) {
        let (mut view, margin) = (self.view, 1.0 + self.shift.abs().max_element());
        match &mut view.projection {
            _ if self.shift == DVec2::ZERO => {}
            Projection::Perspective { fov, .. } => {
                *fov = (self.view.half_height_at(1.0) * margin).atan().to_degrees() * 2.0;
            }
            Projection::Orthographic { height, .. } => *height *= margin,
        }
        (view, self.lens_shift / margin)
    }

    pub(crate) fn clip_from_view(&self) -> DMat4 {
        self.framing() * self.view.clip_from_view(self.aspect())
    }

    pub(crate) fn clip_from_relative(&self) -> DMat4 {
        self.framing() * self.view.clip_from_relative(self.aspect())
    }

    /// A world position as shaders see it.
    pub(crate) fn relative(&self, position: DVec3) -> Vec3 {
        (position - self.view.position).as_vec3()
    }

    pub(crate) fn eye(&self) -> Eye {
        let (cell, offset) = cell::split(self.view.position);
        let clip_from_relative = self.clip_from_relative().as_mat4().to_cols_array();
        let kept_side = self.view.kept_side().as_vec4().into();
        Eye { clip_from_relative, cell, offset, point_size: 1.0, kept_side, ..Eye::zeroed() }
    }
}
