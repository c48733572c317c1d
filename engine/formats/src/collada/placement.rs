//! A node's steps of transformation.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use longshot_scene::components::Transform;

use super::numbers;
use crate::error::Parsed;
use crate::transform::Product;
use crate::xml::Element;

#[derive(Clone)]
pub(super) struct Step<'a> {
    pub(super) element: Element<'a>,
    pub(super) numbers: Vec<f64>,
}

/// The outermost first.
pub(super) fn steps(node: Element<'_>) -> Parsed<Vec<Step<'_>>> {
    let is_step =
        |own: &Element| matches!(own.name(), "matrix" | "translate" | "rotate" | "scale" | "lookat" | "skew");
    node.children()
        .filter(is_step)
        .map(|element| Ok(Step { element, numbers: numbers::reals(element)? }))
        .collect()
}

pub(super) fn product(steps: &[Step]) -> Product {
    steps.iter().map(Step::product).reduce(Product::times).unwrap_or(Product::Parts(Transform::IDENTITY))
}

impl Step<'_> {
    fn product(&self) -> Product {
        let vector = |at: usize| DVec3::from_slice(&self.numbers[at..]);
        let mut own = Transform::IDENTITY;
        match (self.element.name(), self.numbers.len()) {
            ("matrix", _) => return Product::Matrix(numbers::matrix(&self.numbers)),
            ("translate", 3..) => own.translation = vector(0),
            ("scale", 3..) => own.scale = vector(0),
            ("rotate", 4..) if let Some(axis) = vector(0).try_normalize() => {
                own.rotation = DQuat::from_axis_angle(axis, self.numbers[3].to_radians());
            }
            ("lookat", 9..) => {
                let back = (vector(0) - vector(3)).normalize_or(DVec3::Z);
                let right = vector(6).cross(back).normalize_or(back.any_orthonormal_vector());
                own.translation = vector(0);
                own.rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
            }
            // As in RenderMan: points slide along the second axis until the first has turned by the angle.
            ("skew", 7..) => {
                let (turned, along) = (vector(1).normalize_or_zero(), vector(4).normalize_or_zero());
                let across = (turned - along * turned.dot(along)).normalize_or_zero();
                let before = turned.dot(along).atan2(turned.dot(across));
                let slide = along * ((before + self.numbers[0].to_radians()).tan() - before.tan());
                let shear = DMat3::from_cols(slide * across.x, slide * across.y, slide * across.z);
                return Product::Matrix(DAffine3::from_mat3(DMat3::IDENTITY + shear));
            }
            _ => {}
        }
        Product::Parts(own)
    }
}
