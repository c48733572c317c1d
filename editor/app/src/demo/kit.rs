//! Shorthand for building from blocks.

use glam::{DQuat, DVec2, EulerRot, Vec2, Vec3};
use longshot_ecs::{Bundle, Edit, Entity, Result, Uuid};

use longshot_scene::components::{AreaLight, Block, MaterialOverride, Opening, Shape, Transform, Wall};

pub(super) const WARM: Vec3 = Vec3::new(1.0, 0.86, 0.68);

/// Spawns an entity whose UUID follows from its parent, its name and how many siblings it has so far.
pub(super) fn spawn(
    edit: &mut Edit,
    parent: Option<Entity>,
    name: &str,
    parts: impl Bundle,
) -> Result<Entity> {
    let (above, siblings) =
        parent.map_or((Uuid::nil(), 0), |parent| (edit.id(parent), edit.children(parent).len()));
    let hash = xxhash_rust::xxh3::xxh3_128(format!("{above}/{siblings}/{name}").as_bytes());
    edit.spawn_with_id(uuid::Builder::from_custom_bytes(hash.to_be_bytes()).into_uuid(), name, parent, parts)
}

pub(super) fn at(place: [f64; 3]) -> Transform {
    Transform::at(place.into())
}

/// Turned by degrees about Y, then its own X, then its own Z.
pub(super) fn turned(place: [f64; 3], angles: [f64; 3]) -> Transform {
    let [x, y, z] = angles.map(f64::to_radians);
    Transform { rotation: DQuat::from_euler(EulerRot::YXZ, y, x, z), ..at(place) }
}

pub(super) fn paint(color: [f32; 3], roughness: f32) -> MaterialOverride {
    MaterialOverride {
        base_color: Some(color.into()),
        roughness: Some(roughness),
        ..MaterialOverride::default()
    }
}

pub(super) fn metal(color: [f32; 3], roughness: f32) -> MaterialOverride {
    MaterialOverride { metallic: Some(1.0), ..paint(color, roughness) }
}

pub(super) fn glow(color: Vec3, nits: f32) -> MaterialOverride {
    MaterialOverride { emission_color: Some(color), emission: Some(nits), ..paint([0.8; 3], 0.5) }
}

pub(super) fn room(size: [f64; 3], wall_thickness: f64, openings: &[(Wall, [f64; 2], [f64; 2])]) -> Block {
    let opening = |&(wall, offset, size): &(Wall, [f64; 2], [f64; 2])| Opening {
        wall,
        offset: DVec2::from(offset),
        size: DVec2::from(size),
    };
    Block {
        wall_thickness,
        openings: openings.iter().map(opening).collect(),
        ..Block::new(Shape::Room, size.into())
    }
}

/// An entity that is being given children.
pub(super) struct Group<'a, 'w> {
    pub(super) edit: &'a mut Edit<'w>,
    pub(super) entity: Entity,
}

impl<'a, 'w> Group<'a, 'w> {
    pub(super) fn root(edit: &'a mut Edit<'w>, name: &str, parts: impl Bundle) -> Result<Self> {
        Ok(Self { entity: spawn(edit, None, name, parts)?, edit })
    }

    pub(super) fn group(&mut self, name: &str, parts: impl Bundle) -> Result<Group<'_, 'w>> {
        Ok(Group { entity: spawn(self.edit, Some(self.entity), name, parts)?, edit: self.edit })
    }

    pub(super) fn block(
        &mut self,
        name: &str,
        block: Block,
        place: Transform,
        look: &MaterialOverride,
    ) -> Result<()> {
        self.group(name, (place, block, look.clone())).map(drop)
    }

    pub(super) fn solid(
        &mut self,
        name: &str,
        shape: Shape,
        size: [f64; 3],
        place: Transform,
        look: &MaterialOverride,
    ) -> Result<()> {
        self.block(name, Block::new(shape, size.into()), place, look)
    }

    pub(super) fn slab(
        &mut self,
        name: &str,
        size: [f64; 3],
        place: [f64; 3],
        look: &MaterialOverride,
    ) -> Result<()> {
        self.solid(name, Shape::Box, size, at(place), look)
    }

    /// A light that shines down from just under a glowing disc.
    pub(super) fn lamp(
        &mut self,
        name: &str,
        place: [f64; 3],
        lumens: f32,
        color: Vec3,
        range: f32,
    ) -> Result<()> {
        let light = AreaLight { lumens, color, range, size: Vec2::splat(0.25), ..AreaLight::default() };
        let mut lamp = self.group(name, (turned(place, [-90.0, 0.0, 0.0]), light))?;
        let above = turned([0.0, 0.0, 0.03], [90.0, 0.0, 0.0]);
        lamp.solid("Glass", Shape::Cylinder, [0.3, 0.04, 0.3], above, &glow(color, 600.0))
    }
}
