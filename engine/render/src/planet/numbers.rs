//! What the rasteriser and the tracer are both told; mirrors `shaders/planet/planet.glsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec3};
use longshot_globe::{Anchor, Numbers};
use longshot_scene::planet::Body;

/// `Shape`, then `Nature`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Described {
    shape: Numbers,
    soil: Vec3,
    life: f32,
    warmth: f32,
    color_map_width: f32,
    padding: [f32; 2],
}

impl Described {
    pub(super) fn of(Body { planet, globe, color_map, .. }: &Body) -> Self {
        Self {
            shape: *globe.shape.numbers(),
            soil: planet.soil,
            life: planet.life,
            warmth: planet.warmth,
            color_map_width: color_map.as_ref().map_or(1.0, |map| map.width as f32),
            padding: [0.0; 2],
        }
    }
}

/// A tile's origin, and two words for whoever draws it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Origin {
    cell: IVec3,
    pub vertices: u32,
    offset: Vec3,
    pub skirt: f32,
    from_home: Vec3,
    radius: f32,
}

impl Origin {
    pub(super) fn new(body: &Body, origin: DVec3) -> Self {
        let (up, radius) = origin.normalize_and_length();
        let (Anchor { cell, offset }, from_home) = (Anchor::new(up), up - body.turn.row(1));
        Self { cell, vertices: 0, offset, skirt: 0.0, from_home: from_home.as_vec3(), radius: radius as f32 }
    }
}
