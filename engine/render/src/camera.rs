//! A view with its picture's size, moved within the pixel and the lens for accumulated samples.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, DVec3, UVec2, Vec3};
use longshot_scene::frame::Look;
use longshot_scene::{Projection, View};

use crate::cell;
use crate::tiles::Window;

/// The height of a full-frame sensor in metres, which gives a field of view its focal length.
const SENSOR_HEIGHT: f64 = 0.024;
/// The standard deviation of the pixel filter, in pixels.
const FILTER_WIDTH: f64 = 0.42;

/// Mirrors `shaders/surface/eye.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Eye {
    clip_from_relative: [f32; 16],
    cell: [u32; 4],
    offset: Vec3,
    pub point_size: f32,
    pub is_first_layer: f32,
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
}

impl Camera {
    pub(crate) fn new(view: View, size: UVec2) -> Self {
        Self { view, size, origin: UVec2::ZERO, whole: size, shift: DVec2::ZERO }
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
            * DMat4::from_translation((self.shift - centre).extend(0.0))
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

    /// The camera of one accumulated sample: somewhere in the pixel filter, and somewhere on the lens.
    pub(crate) fn for_sample(mut self, sample: u32, count: u32, look: &Look) -> Self {
        if look.rendering.anti_aliasing {
            let point = spiral(sample, count, 1);
            // From an even disc to a Gaussian.
            let radius = FILTER_WIDTH * (-2.0 * (1.0 - point.length_squared()).ln()).sqrt();
            self.shift = point.normalize() * radius * 2.0 / self.whole.as_dvec2();
        }
        if let Some(radius) = self.lens_radius(look) {
            let offset = spiral(sample, count, 13) * radius;
            self.view.position += self.view.right() * offset.x - self.view.up() * offset.y;
            // The plane of focus stays where it was in the picture.
            let half_height = self.view.half_height_at(look.rendering.focus_distance.into());
            self.shift += offset / DVec2::new(half_height * self.aspect(), half_height);
        }
        self
    }

    /// The camera of the `nth` picture of temporal anti-aliasing: somewhere in the pixel.
    pub(crate) fn jittered(mut self, nth: u32) -> Self {
        // Roberts's R2 sequence, any run of which covers the square evenly.
        const STEP: DVec2 = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
        self.shift += ((STEP * f64::from(nth) + 0.5).fract() - 0.5) * 2.0 / self.whole.as_dvec2();
        self
    }

    /// A view without a shift that sees all that this one does.
    pub(crate) fn covering_view(&self) -> View {
        let (mut view, margin) = (self.view, 1.0 + self.shift.abs().max_element());
        match &mut view.projection {
            _ if self.shift == DVec2::ZERO => {}
            Projection::Perspective { fov, .. } => {
                *fov = (self.view.half_height_at(1.0) * margin).atan().to_degrees() * 2.0;
            }
            Projection::Orthographic { height, .. } => *height *= margin,
        }
        view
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
        Eye { clip_from_relative, cell, offset, point_size: 1.0, is_first_layer: 0.0 }
    }
}

/// A point of a sunflower spiral that fills the unit disc with `count` points. An odd `stride` visits them in
/// another order, so that two uses of the same sample are unrelated.
pub(crate) fn spiral(sample: u32, count: u32, stride: u32) -> DVec2 {
    const GOLDEN_TURN: f64 = 0.381_966_011_250_105;
    // Reversed bits spread the first few samples over the whole disc too.
    let index = ((u64::from(sample.reverse_bits()) * u64::from(count)) >> 32) as u32 * stride % count;
    let index = f64::from(index);
    DVec2::from_angle(index * GOLDEN_TURN * TAU) * ((index + 0.5) / f64::from(count)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plane_of_focus_stays_put_across_the_lens() {
        let mut look = Look::default();
        look.rendering.anti_aliasing = false;
        look.rendering.depth_of_field = 10.0;
        let camera = Camera::new(View::default(), UVec2::new(200, 100));
        let seen = |camera: Camera, point: DVec3| {
            camera.clip_from_relative().project_point3(point - camera.view.position).truncate()
        };
        let focused = DVec3::new(1.0, 0.5, -f64::from(look.rendering.focus_distance));
        let moved = camera.for_sample(5, 32, &look);
        assert!(seen(moved, focused).distance(seen(camera, focused)) < 1e-12);
        assert!(seen(moved, focused * 3.0).distance(seen(camera, focused)) > 1e-4);
    }
}
