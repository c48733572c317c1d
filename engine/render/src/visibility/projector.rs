//! Where a box lands in a view's picture.

use glam::{DMat4, DVec3, DVec4, Mat3, Mat4, Vec2, Vec3, Vec4};
use longshot_scene::Projection;

use super::CullView;

/// How far, in pixels, a rasteriser may move an edge by snapping vertices to its grid, with room to spare.
pub(crate) const SNAP: f32 = 1.0 / 64.0;

/// How far the device's binary32 arithmetic may put a vertex from its true place, for vertices up to
/// `reach` metres from the eye. The constant part is the rounding of an offset within a cell.
pub(crate) fn rounding(reach: f32) -> f32 {
    2e-5 + reach * 1e-6
}

/// No vector grows by more than this under `linear`; exact unless it shears.
pub(crate) fn largest_scale(linear: &Mat3) -> f32 {
    let squares = (linear.transpose() * *linear).abs();
    (squares.x_axis + squares.y_axis + squares.z_axis).max_element().sqrt()
}

/// Whether `linear` turns front faces clockwise.
pub(crate) fn is_mirroring(linear: &Mat3) -> bool {
    linear.determinant() < 0.0
}

/// A box in the picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    /// Holds the box, in pixels; the whole picture and more if it reaches the near plane.
    pub min: Vec2,
    pub max: Vec2,
    /// The depth buffer's value at the box's nearest corner: greater is nearer.
    pub depth: f32,
    /// At that corner.
    pub pixels_per_metre: f32,
}

impl Footprint {
    pub(crate) fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub(crate) fn misses_pixel_centres(&self) -> bool {
        let (first, last) = (self.min.max(Vec2::ZERO) + 0.5, self.max.max(Vec2::ZERO) + 0.5);
        let same = |a: f32, b: f32| b - a < 1.0 && a as u32 == b as u32;
        same(first.x, last.x) || same(first.y, last.y)
    }
}

/// A view, as culling needs it. Boxes are given relative to the eye.
pub(crate) struct Projector {
    pub eye: DVec3,
    /// To (x, y, depth, 1) times w, with x and y in pixels.
    pub to_pixels: DMat4,
    pub short: Mat4,
    /// The four sides, a pixel outside the picture, as the x, y, z and constant of each plane.
    sides: [Vec4; 4],
    forward: Vec3,
    /// Metres along `forward` between which things are drawn.
    pub range: [f32; 2],
    pub perspective: bool,
    /// Pixels for a metre, at w = 1.
    pub focal: f32,
}

impl Projector {
    pub(crate) fn new(cull: &CullView) -> Self {
        let [width, height] = cull.size.map(|side| f64::from(side.max(1)));
        let half = DVec3::new(width / 2.0, height / 2.0, 1.0);
        let viewport =
            DMat4::from_translation(half * (cull.shift + 1.0).extend(0.0)) * DMat4::from_scale(half);
        let to_pixels = viewport * cull.view.clip_from_relative(width / height);
        let [x, y, w] = [0, 1, 3].map(|row| to_pixels.row(row));
        let planes: [DVec4; 4] = [x + w, w * (width + 1.0) - x, y + w, w * (height + 1.0) - y];
        let sides = DMat4::from_cols(planes[0], planes[1], planes[2], planes[3]).transpose().as_mat4();
        let (range, perspective) = match cull.view.projection {
            Projection::Perspective { near, .. } => ([near, f64::INFINITY], true),
            Projection::Orthographic { far, .. } if cull.depth_clamp => ([f64::NEG_INFINITY, far], false),
            Projection::Orthographic { near, far, .. } => ([near, far], false),
        };
        Self {
            eye: cull.view.position,
            to_pixels,
            short: to_pixels.as_mat4(),
            sides: [0, 1, 2, 3].map(|column| sides.col(column)),
            forward: cull.view.forward().as_vec3(),
            range: range.map(|metres| metres as f32),
            perspective,
            focal: (half.y / cull.view.half_height_at(1.0)) as f32,
        }
    }

    /// A world box as its centre from the eye and a half size grown to cover all rounding.
    #[inline]
    pub(crate) fn relative(&self, centre: DVec3, half_size: Vec3) -> (Vec3, Vec3) {
        let centre = (centre - self.eye).as_vec3();
        (centre, half_size + rounding((centre.abs() + half_size).element_sum()))
    }

    #[inline]
    pub(crate) fn excludes(&self, centre: Vec3, half_size: Vec3) -> bool {
        let [x, y, z, constant] = self.sides;
        let reach = x.abs() * half_size.x + y.abs() * half_size.y + z.abs() * half_size.z;
        let farthest_in = x * centre.x + y * centre.y + z * centre.z + constant + reach;
        let [near, far] = self.depths(centre, half_size);
        farthest_in.cmplt(Vec4::ZERO).any() || far < self.range[0] || near > self.range[1]
    }

    /// The box's least and greatest distance along the view axis.
    #[inline]
    pub(crate) fn depths(&self, centre: Vec3, half_size: Vec3) -> [f32; 2] {
        let (along, reach) = (self.forward.dot(centre), self.forward.abs().dot(half_size));
        [along - reach, along + reach]
    }

    /// Orders boxes from near to far.
    #[inline]
    pub(crate) fn distance(&self, centre: Vec3, half_size: Vec3) -> f32 {
        if self.perspective {
            (centre.abs() - half_size).max(Vec3::ZERO).length()
        } else {
            self.depths(centre, half_size)[0]
        }
    }

    /// The most pixels that a metre of the box can span anywhere in the picture, give or take the stretch
    /// toward the picture's corners.
    pub(crate) fn magnification(&self, centre: Vec3, half_size: Vec3) -> f32 {
        if self.perspective {
            self.focal / self.distance(centre, half_size).max(self.range[0])
        } else {
            self.focal
        }
    }

    /// The metres that a pixel spans at the nearest of a sphere, whichever way the view faces.
    #[inline]
    pub(crate) fn pixel_at(&self, centre: Vec3, radius: f32) -> f32 {
        if self.perspective {
            (centre.length() - radius).max(self.range[0]) / self.focal
        } else {
            self.focal.recip()
        }
    }

    #[inline]
    pub(crate) fn footprint(&self, centre: Vec3, half_size: Vec3) -> Footprint {
        let middle = self.short * centre.extend(1.0);
        let (x, y) = (self.short.x_axis * half_size.x, self.short.y_axis * half_size.y);
        let z = self.short.z_axis * half_size.z;
        let reach = x.abs() + y.abs() + z.abs();
        let (nearest_w, nearest_z) = (middle.w - reach.w, middle.z + reach.z);
        if self.perspective && nearest_w <= self.range[0] {
            let pixels_per_metre = self.magnification(centre, half_size);
            return Footprint { min: Vec2::MIN, max: Vec2::MAX, depth: f32::INFINITY, pixels_per_metre };
        }
        let (mut min, mut max) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for edge in [middle + x + y, middle + x - y, middle - x + y, middle - x - y] {
            let (a, b) = (edge + z, edge - z);
            let both = Vec4::new(a.x, a.y, b.x, b.y) / Vec4::new(a.w, a.w, b.w, b.w);
            (min, max) = (min.min(both), max.max(both));
        }
        Footprint {
            min: Vec2::new(min.x, min.y).min(Vec2::new(min.z, min.w)) - SNAP,
            max: Vec2::new(max.x, max.y).max(Vec2::new(max.z, max.w)) + SNAP,
            depth: nearest_z / nearest_w + if self.perspective { 0.0 } else { 1e-6 },
            pixels_per_metre: self.focal / nearest_w,
        }
    }
}
