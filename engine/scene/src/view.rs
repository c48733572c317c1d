//! A point of view, and the one projection that drawing, picking and overlays share.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4};

use crate::{Bounds, Ray, Section};

/// How a view maps space to its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// `fov` is vertical, in degrees. There is no far plane.
    Perspective { fov: f64, near: f64 },
    /// `height` is the metres shown from bottom to top. `near` may be negative.
    Orthographic { height: f64, near: f64, far: f64 },
}

/// Where a picture is taken from. It looks along its local −Z; the aspect comes from the picture.
///
/// Pixels run right and down from the picture's top left corner, whose first centre is (0.5, 0.5).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub position: DVec3,
    pub rotation: DQuat,
    pub projection: Projection,
    /// Picking and rasterising keep to it. Traced light does not, so draw such a view at `medium` or `low`.
    pub section: Option<Section>,
}

impl Default for View {
    fn default() -> Self {
        Self::perspective(DVec3::ZERO, DQuat::IDENTITY, Self::DEFAULT_FOV)
    }
}

impl View {
    pub const DEFAULT_FOV: f64 = 60.0;
    pub const DEFAULT_NEAR: f64 = 0.1;
    /// The near plane is at most this part of the distance to what is being looked at.
    const NEAR_PER_DISTANCE: f64 = 0.05;
    const LEAST_NEAR: f64 = 1e-6;

    pub fn new(position: DVec3, rotation: DQuat, projection: Projection) -> Self {
        Self { position, rotation, projection, section: None }
    }

    pub fn perspective(position: DVec3, rotation: DQuat, fov: f64) -> Self {
        Self::new(position, rotation, Projection::Perspective { fov, near: Self::DEFAULT_NEAR })
    }

    /// Looks from `eye` at `target` with +Y up, the near plane shrunk if the target is close.
    pub fn look_at(eye: DVec3, target: DVec3, fov: f64) -> Self {
        let projection = Projection::Perspective { fov, near: Self::near_for(eye.distance(target)) };
        Self::new(eye, Self::facing(target - eye), projection)
    }

    /// A three-quarter view from the front that shows all of `bounds`.
    pub fn framing(bounds: &Bounds, fov: f64, aspect: f64) -> Self {
        let (centre, radius) = bounds.non_empty().map_or((DVec3::ZERO, 1.0), |b| (b.centre(), b.radius()));
        let radius = if radius > 0.0 { radius } else { 1.0 };
        let half_angle = ((fov.to_radians() * 0.5).tan() * aspect.min(1.0)).atan();
        let away = DVec3::new(0.45, 0.35, 1.0).normalize();
        Self::look_at(centre + away * radius / half_angle.sin(), centre, fov)
    }

    /// The rotation that turns −Z to `direction` with no roll. Straight down, −Z is the top of the picture.
    pub fn facing(direction: DVec3) -> DQuat {
        let back = (-direction).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize()
    }

    /// The near plane for looking at something `distance` away: the default, or less for tiny things.
    pub fn near_for(distance: f64) -> f64 {
        (distance * Self::NEAR_PER_DISTANCE).clamp(Self::LEAST_NEAR, Self::DEFAULT_NEAR)
    }

    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    pub fn right(&self) -> DVec3 {
        self.rotation * DVec3::X
    }

    pub fn up(&self) -> DVec3 {
        self.rotation * DVec3::Y
    }

    pub fn near(&self) -> f64 {
        let (Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) = self.projection;
        near
    }

    /// Whether a point is on the side of the section that is drawn.
    pub fn keeps(&self, point: DVec3) -> bool {
        self.section.is_none_or(|section| section.height_of(point) <= 0.0)
    }

    /// A plane, relative to `position`, whose product with a point is negative if the section leaves that out.
    pub fn kept_side(&self) -> DVec4 {
        self.section.map_or(DVec4::W, |section| -section.normal.extend(section.height_of(self.position)))
    }

    /// How far along a ray the section lets the scene begin: zero, unless it starts in what is left out.
    pub fn cut_off(&self, ray: &Ray) -> f64 {
        self.section.and_then(|section| section.entry(ray)).unwrap_or(0.0)
    }

    /// Half the picture's height in metres, `depth` metres along the view axis.
    pub fn half_height_at(&self, depth: f64) -> f64 {
        match self.projection {
            Projection::Perspective { fov, .. } => (fov.to_radians() * 0.5).tan() * depth,
            Projection::Orthographic { height, .. } => height * 0.5,
        }
    }

    /// The projection: right-handed, depth from 1 at the near plane to 0, and +Y down as Vulkan has it.
    pub fn clip_from_view(&self, aspect: f64) -> DMat4 {
        let scale = self.half_height_at(1.0).recip();
        let (z, w) = match self.projection {
            Projection::Perspective { near, .. } => (DVec4::NEG_W, DVec4::Z * near),
            Projection::Orthographic { near, far, .. } => {
                (DVec4::Z / (far - near), DVec4::new(0.0, 0.0, far / (far - near), 1.0))
            }
        };
        DMat4::from_cols(DVec4::X * scale / aspect, DVec4::NEG_Y * scale, z, w)
    }

    /// The projection of points given in world axes, relative to `position`.
    pub fn clip_from_relative(&self, aspect: f64) -> DMat4 {
        self.clip_from_view(aspect) * DMat4::from_quat(self.rotation.inverse())
    }

    /// Metres along the view axis for a depth buffer's value; infinite where nothing was drawn.
    pub fn linear_depth(&self, stored: f64) -> f64 {
        match self.projection {
            _ if stored <= 0.0 => f64::INFINITY,
            Projection::Perspective { near, .. } => near / stored,
            Projection::Orthographic { near, far, .. } => far - stored * (far - near),
        }
    }

    /// A world point in the view's own frame.
    pub fn to_view(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }

    /// The pixel of a point in the view's own frame, which must be in front of the eye.
    pub fn pixel_of(&self, in_view: DVec3, size: DVec2) -> DVec2 {
        let clip = self.clip_from_view(size.x / size.y).project_point3(in_view);
        (clip.truncate() + 1.0) * 0.5 * size
    }

    /// The pixel of a world point in a picture of `size`; `None` behind the near plane.
    pub fn project(&self, point: DVec3, size: DVec2) -> Option<DVec2> {
        let in_view = self.to_view(point);
        (-in_view.z >= self.near()).then(|| self.pixel_of(in_view, size))
    }

    /// The ray through `pixel`. It starts at the eye, or on an orthographic view's near plane.
    pub fn ray(&self, pixel: DVec2, size: DVec2) -> Ray {
        let offset = (pixel * 2.0 - size) / size.y * self.half_height_at(1.0);
        let across = self.right() * offset.x - self.up() * offset.y;
        match self.projection {
            Projection::Perspective { .. } => Ray::new(self.position, self.forward() + across),
            Projection::Orthographic { near, .. } => {
                Ray::new(self.position + across + self.forward() * near, self.forward())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: DVec2 = DVec2::new(640.0, 360.0);

    #[test]
    fn rays_and_projection_agree_far_from_the_origin() {
        let eye = DVec3::splat(1e9);
        let perspective = View::look_at(eye, eye + DVec3::new(3.0, -1.0, -5.0), 60.0);
        let projection = Projection::Orthographic { height: 8.0, near: -10.0, far: 100.0 };
        for view in [perspective, View { projection, ..perspective }] {
            let pixel = DVec2::new(100.5, 300.25);
            let back = view.project(view.ray(pixel, SIZE).at(20.0), SIZE).unwrap();
            assert!(back.distance(pixel) < 1e-3, "{back}");
        }
    }

    #[test]
    fn depth_is_reversed_and_up_is_the_top_row() {
        let view = View::default();
        let depth = |metres: f64| view.clip_from_view(1.0).project_point3(DVec3::NEG_Z * metres).z;
        assert_eq!(depth(0.1), 1.0);
        assert!((view.linear_depth(depth(1e9)) - 1e9).abs() < 1e-3);
        assert!(view.project(DVec3::new(0.0, 1.0, -5.0), SIZE).unwrap().y < SIZE.y / 2.0);
        assert_eq!(view.project(DVec3::Z, SIZE), None);
    }
}
