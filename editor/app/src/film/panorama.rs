//! Equirectangular pictures, stitched from the six sides of a cube.
//!
//! The sides overlap and are blended there, so that what is worked out across a picture, such as glow, leaves no seam.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2, DVec3, UVec2, Vec4};
use longshot_render::{Lens, Pass, Still};
use longshot_scene::{Projection, View};
use rayon::prelude::*;

use super::pixels::{premultiplied, straight};

/// The tangent of half a side's field of view. The cube's edge is at 1.
const REACH: f64 = 1.1;

/// One side, by its turns to the left and upward, in quarters.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Face(i8, i8);

impl Face {
    pub(super) const ALL: [Self; 6] =
        [Self(0, 0), Self(1, 0), Self(2, 0), Self(3, 0), Self(0, 1), Self(0, -1)];
    pub(super) const LEVEL: [Self; 4] = [Self(0, 0), Self(1, 0), Self(2, 0), Self(3, 0)];

    pub(super) fn is_front(self) -> bool {
        self == Self(0, 0)
    }

    /// This side of the cube round `view`.
    pub(super) fn of(self, view: View) -> View {
        let near = if view.near() > 0.0 { view.near() } else { View::DEFAULT_NEAR };
        let projection = Projection::Perspective { fov: REACH.atan().to_degrees() * 2.0, near };
        View::new(view.position, view.rotation * self.rotation(), projection)
    }

    fn rotation(self) -> DQuat {
        DQuat::from_rotation_y(f64::from(self.0) * PI / 2.0)
            * DQuat::from_rotation_x(f64::from(self.1) * PI / 2.0)
    }
}

/// A camera's exposure alone: every side is sharp, and square to the cube.
pub(super) fn lens(own: Lens) -> Lens {
    let mut plain = Lens::default();
    (plain.focus_distance, plain.ev100) = (Some(0.0), own.ev100);
    plain
}

/// In pixels. At its middle a side is a little sharper than the panorama's horizon.
pub(super) fn face_side(size: UVec2) -> u32 {
    let pixels_a_radian = (f64::from(size.x) / TAU).max(f64::from(size.y) / PI);
    (pixels_a_radian * 1.1 * REACH).ceil() as u32 * 2
}

/// Titles stand straight ahead, as on a wide screen that ends where the front side begins to be blended.
pub(super) fn title_frame(size: UVec2) -> UVec2 {
    let width = f64::from(face_side(size)) * (2.0 - REACH) / REACH;
    DVec2::new(width, width * 9.0 / 16.0).ceil().as_uvec2()
}

/// `faces` are in the order of [`Face::ALL`]. Depth becomes the distance from the eye.
pub(super) fn stitch(faces: &[Still], size: UVec2, pass: Pass) -> Still {
    let cube = Cube { side: face_side(size), size, turns: Face::ALL.map(|face| face.rotation().inverse()) };
    let floats = |face: usize, at: usize| match &faces[face] {
        Still::Color(rgba) => premultiplied(rgba.as_chunks().0[at]),
        Still::Radiance(rgb) => glam::Vec3::from(rgb[at]).extend(1.0),
        Still::Floats(pixels) => pixels[at].into(),
        Still::Depth(metres) => Vec4::splat(metres[at]),
        Still::Id(_) => Vec4::ZERO,
    };
    match &faces[0] {
        Still::Color(_) => {
            Still::Color(cube.each(|pixel| straight(cube.blended(pixel, floats))).into_flattened())
        }
        Still::Radiance(_) => {
            Still::Radiance(cube.each(|pixel| cube.blended(pixel, floats).truncate().into()))
        }
        Still::Floats(_) if pass.is_light() => {
            Still::Floats(cube.each(|pixel| cube.blended(pixel, floats).into()))
        }
        Still::Floats(_) => {
            Still::Floats(cube.each(|pixel| cube.nearest(pixel, |face, at, _| floats(face, at).into())))
        }
        Still::Depth(_) => {
            Still::Depth(cube.each(|pixel| cube.nearest(pixel, |face, at, slant| floats(face, at).x * slant)))
        }
        Still::Id(_) => Still::Id(cube.each(|pixel| {
            cube.nearest(pixel, |face, at, _| if let Still::Id(ids) = &faces[face] { ids[at] } else { None })
        })),
    }
}

struct Cube {
    side: u32,
    /// Of the panorama.
    size: UVec2,
    /// Into each side's own frame.
    turns: [DQuat; 6],
}

impl Cube {
    /// A value for the centre of each pixel of the panorama.
    fn each<T: Send>(&self, value: impl Fn(DVec2) -> T + Sync) -> Vec<T> {
        let width = self.size.x as usize;
        let pixels = (0..width * self.size.y as usize).into_par_iter();
        pixels.map(|at| value(DVec2::new((at % width) as f64, (at / width) as f64) + 0.5)).collect()
    }

    /// The sides that show a point of the panorama, and where: right and down from their middles, in tangents.
    fn places(&self, pixel: DVec2) -> impl Iterator<Item = (usize, DVec2)> {
        let DVec2 { x: right, y: down } = (pixel / self.size.as_dvec2() - 0.5) * DVec2::new(TAU, PI);
        let direction = DVec3::new(right.sin() * down.cos(), -down.sin(), -right.cos() * down.cos());
        let seen = self.turns.iter().map(move |turn| *turn * direction).enumerate();
        let ahead = seen.filter(|(_, own)| own.x.abs().max(own.y.abs()) < -own.z * REACH);
        ahead.map(|(face, own)| (face, DVec2::new(own.x, -own.y) / -own.z))
    }

    fn pixel_of(&self, place: DVec2) -> DVec2 {
        (place / REACH + 1.0) * 0.5 * f64::from(self.side)
    }

    fn index(&self, pixel: DVec2) -> usize {
        let UVec2 { x, y } = pixel.as_uvec2().min(UVec2::splat(self.side - 1));
        y as usize * self.side as usize + x as usize
    }

    /// `read` is given a side, one of its pixels, and that pixel's distance for each metre of its depth.
    fn nearest<T>(&self, pixel: DVec2, read: impl Fn(usize, usize, f32) -> T) -> T {
        let central =
            self.places(pixel).min_by(|a, b| a.1.abs().max_element().total_cmp(&b.1.abs().max_element()));
        let (face, place) = central.unwrap_or_default();
        let pixel = self.pixel_of(place).floor() + 0.5;
        let place = (pixel / f64::from(self.side) * 2.0 - 1.0) * REACH;
        read(face, self.index(pixel), place.extend(1.0).length() as f32)
    }

    /// Four points of the pixel, since toward a cube's corners it covers several of a side's.
    fn blended(&self, pixel: DVec2, read: impl Fn(usize, usize) -> Vec4) -> Vec4 {
        const POINTS: [[f64; 2]; 4] = [[-0.1, -0.3], [0.3, -0.1], [-0.3, 0.1], [0.1, 0.3]];
        let (mut sum, mut weights) = (Vec4::ZERO, 0.0);
        for (face, place) in POINTS.into_iter().flat_map(|point| self.places(pixel + DVec2::from(point))) {
            let weight =
                ((REACH - place.abs()) / (2.0 * (REACH - 1.0))).min(DVec2::ONE).element_product() as f32;
            let corner = self.pixel_of(place) - 0.5;
            let (first, part) = (corner.floor(), (corner - corner.floor()).as_vec2());
            let row = |y| {
                read(face, self.index(first + DVec2::new(0.0, y)))
                    .lerp(read(face, self.index(first + DVec2::new(1.0, y))), part.x)
            };
            (sum, weights) = (sum + row(0.0).lerp(row(1.0), part.y) * weight, weights + weight);
        }
        sum / weights
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pixel_looks_its_own_way_and_the_view_is_in_the_middle() {
        let (size, view) = (UVec2::new(64, 32), View::look_at(DVec3::ZERO, DVec3::X, 20.0));
        let side = face_side(size);
        let directions = Face::ALL.map(|face| {
            let pixels = (0..side * side).map(|at| UVec2::new(at % side, at / side).as_dvec2() + 0.5);
            let rays = pixels.map(|pixel| face.of(view).ray(pixel, DVec2::splat(side.into())));
            Still::Radiance(rays.map(|ray| ray.direction.as_vec3().into()).collect())
        });
        let Still::Radiance(found) = stitch(&directions, size, Pass::Radiance) else {
            panic!("not radiance")
        };
        for (at, found) in found.into_iter().enumerate() {
            let turn = ((at % 64) as f32 + 0.5 - 32.0) / 32.0 * std::f32::consts::PI;
            let (down, level) = (((at / 64) as f32 + 0.5 - 16.0) / 32.0 * std::f32::consts::PI).sin_cos();
            let expected = glam::Vec3::new(turn.cos() * level, -down, turn.sin() * level);
            assert!(expected.distance(found.into()) < 0.01, "{at}: {found:?}");
        }
    }
}
