//! From a splat to an ellipse in a picture, on the processor. `shaders/captures/project.comp` does the same on a GPU,
//! and each is the other's test.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use half::f16;

use super::{BLOCK, Splat, SplatSet};
use crate::Crops;

/// The variance, in square pixels, that keeps a splat from falling between pixels.
const DILATION: f32 = 0.3;

/// How one capture comes into one picture; mirrors the shader's block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Projector {
    /// To metres right, down and ahead of the eye.
    pub to_view: Mat4,
    /// The way to a splat is its position times `w`, less the rest. `w` is 0 in an orthographic view, and else 1.
    pub eye: Vec4,
    /// A plane, on whose negative side nothing is drawn.
    pub kept_side: Vec4,
    /// The least and greatest tangents at which the projection is made linear.
    pub tangents: [Vec2; 2],
    /// The depth buffer holds `x / depth + y + z * depth`.
    pub depth_terms: Vec3,
    pub near: f32,
    pub principal: Vec2,
    pub size: Vec2,
    pub focal: f32,
    pub opacity: f32,
    /// These two are 0 or 1.
    pub is_antialiased: f32,
    pub by_distance: f32,
    /// Of the set's splats.
    pub count: u32,
    /// Of the harmonics that are evaluated.
    pub degree: u32,
    /// What the id pass shows.
    pub id: u32,
    pub padding: u32,
}

/// Some blocks of a set.
pub struct InView<'a> {
    pub set: &'a SplatSet,
    pub crops: &'a Crops,
    pub projector: Projector,
    pub blocks: Vec<u32>,
}

/// Its density is `exp(-(firmness.x * (dx - shear * dy)² + firmness.y * dy²))`, at `dx, dy` from its centre.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ellipse {
    /// With the opacity.
    pub color: Vec4,
    pub centre: Vec2,
    pub firmness: Vec2,
    pub shear: f32,
    /// The depth buffer's value at its centre, and its change for each pixel.
    pub depth: f32,
    pub slope: Vec2,
}

/// Where an ellipse comes among the others.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rank {
    /// The farthest has the least.
    pub key: u32,
    /// Its first row of pixels, and the one past its last.
    pub rows: [u16; 2],
}

/// The exponent at which a splat of this opacity has faded to a step of eight bits.
pub(super) fn fade_of(opacity: f32) -> f32 {
    (opacity * 255.0).ln()
}

impl InView<'_> {
    /// A splat that does not show is given no rows.
    pub(super) fn project(&self, block: u32, ellipses: &mut [Ellipse], ranks: &mut [Rank]) {
        ranks.fill(Rank::zeroed());
        let places = ellipses.iter_mut().zip(ranks).zip(block as usize * BLOCK..);
        for (splat, ((ellipse, rank), index)) in self.set.block(block as usize).iter().zip(places) {
            if let Some(projected) = self.ellipse(splat, index) {
                (*ellipse, *rank) = projected;
            }
        }
    }

    fn ellipse(&self, splat: &Splat, index: usize) -> Option<(Ellipse, Rank)> {
        let (own, position) = (&self.projector, splat.position.extend(1.0));
        let (at, perspective) = (own.to_view * position, own.eye.w);
        let shrink = if perspective > 0.0 { at.z.recip() } else { 1.0 };
        let depth = own.depth_terms.dot(Vec3::new(shrink, 1.0, at.z));
        if !(at.z > own.near && depth > 0.0 && own.kept_side.dot(position) >= 0.0) {
            return None;
        }
        let (axes, scale) =
            (Mat3A::from_mat4(own.to_view) * Mat3A::from_quat(splat.rotation()), splat.scale());
        let rows =
            Mat3A::from_cols(axes.x_axis * scale.x, axes.y_axis * scale.y, axes.z_axis * scale.z).transpose();
        let tangent = (at.xy() * shrink).clamp(own.tangents[0], own.tangents[1]) * perspective;
        let across = (rows.x_axis - tangent.x * rows.z_axis) * (own.focal * shrink);
        let down = (rows.y_axis - tangent.y * rows.z_axis) * (own.focal * shrink);
        let (sharp, tilt) = (Vec2::new(across.length_squared(), down.length_squared()), across.dot(down));
        // A difference of products would lose a needle's determinant.
        let sharp_area = across.cross(down).length_squared();
        let (variances, area) = (sharp + DILATION, sharp_area + DILATION * (sharp.element_sum() + DILATION));

        let mut opacity = splat.opacity() * own.opacity;
        if own.is_antialiased > 0.0 {
            opacity *= (sharp_area / area).sqrt();
        }
        if perspective > 0.0 {
            opacity *= (at.z / own.near - 1.0).min(1.0);
        }
        let centre = at.xy() * (shrink * own.focal) + own.principal;
        let reach = (2.0 * fade_of(opacity)).sqrt();
        let half_size = Vec2::new(variances.x.sqrt(), variances.y.sqrt()) * reach;
        let is_seen = (centre - own.size / 2.0).abs().cmplt(own.size / 2.0 + half_size).all();
        if !(is_seen
            && area.is_finite()
            && (self.crops.0.is_empty() || self.crops.leave(splat.position.as_dvec3())))
        {
            return None;
        }

        let lean = Vec2::new(rows.z_axis.dot(across), rows.z_axis.dot(down));
        let slope =
            Vec2::new(lean.x * variances.y - lean.y * tilt, lean.y * variances.x - lean.x * tilt) / area;
        let rate = own.depth_terms.z - own.depth_terms.x * shrink * shrink;
        // As far as a triangle round it could lean without leaving the range of depth.
        let most =
            0.45 * depth.min(1.0 - depth) / (slope.dot(lean).abs().sqrt() * rate.abs() * reach).max(1e-30);
        let way = || Vec3A::from_vec4(position * perspective - own.eye).normalize();
        let sheen = if own.degree > 0 { self.sheen(index, way()) } else { Vec3::ZERO };
        let ellipse = Ellipse {
            color: (splat.color() + sheen).max(Vec3::ZERO).extend(opacity),
            centre,
            firmness: Vec2::new(variances.y / area, variances.y.recip()) * 0.5,
            shear: tilt / variances.y,
            depth,
            slope: slope * (rate * most.min(1.0)),
        };
        let bits = if own.by_distance > 0.0 { at.xyz().length() } else { at.z }.to_bits();
        let rows = [-half_size.y, half_size.y].map(|side| (centre.y + side + 0.5).min(own.size.y) as u16);
        Some((ellipse, Rank { key: if bits >> 31 == 0 { bits ^ 0x7fff_ffff } else { bits }, rows }))
    }

    /// What a direction adds to a splat's colour.
    fn sheen(&self, index: usize, way: Vec3A) -> Vec3 {
        let ([x, y, z], [xx, yy, zz]) = (way.to_array(), (way * way).to_array());
        let basis = [
            -0.488_602_5 * y,
            0.488_602_5 * z,
            -0.488_602_5 * x,
            1.092_548_4 * x * y,
            -1.092_548_4 * y * z,
            0.315_391_57 * (3.0 * zz - 1.0),
            -1.092_548_4 * x * z,
            0.546_274_2 * (xx - yy),
            -0.590_043_6 * y * (3.0 * xx - yy),
            2.890_611_4 * x * y * z,
            -0.457_045_8 * y * (5.0 * zz - 1.0),
            0.373_176_33 * z * (5.0 * zz - 3.0),
            -0.457_045_8 * x * (5.0 * zz - 1.0),
            1.445_305_7 * z * (xx - yy),
            -0.590_043_6 * x * (xx - 3.0 * yy),
        ];
        let (stored, degree) = (usize::from(self.set.degree), self.projector.degree as usize);
        let bytes = self.set.harmonics[index * stored..][..stored].as_flattened();
        // Each term is read with the byte before it, which makes a whole vector.
        let terms = basis[..degree * (degree + 2)].iter().zip(bytes[2..].array_windows::<4>().step_by(3));
        let sum: Vec4 =
            terms.map(|(&weight, term)| Vec4::from(term.map(|byte| f32::from(byte as i8))) * weight).sum();
        sum.yzw() * (f16::from_le_bytes([bytes[0], bytes[1]]).to_f32() / 127.0)
    }
}
