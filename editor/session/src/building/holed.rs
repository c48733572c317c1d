//! Walls and rooms alike, as things that have doors and windows.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use longshot_ecs::{Edit, Entity, Result, Uuid};
use longshot_scene::Scene;
use longshot_scene::components::{Block, Opening, Path, Shape, Wall};
use longshot_scene::sweep::Line;
use longshot_scene::walls::{WallOpening, Walls};

use super::aim::dusted;

/// Walls whose faces are closer than this, in metres, are one wall to a door.
const BACK_TO_BACK: f64 = 0.1;

/// An opening, in the frame of what it is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gap {
    /// On the floor under its middle, half way through the wall.
    pub(super) foot: DVec3,
    pub(super) along: DVec3,
    pub(super) sill: f64,
    pub(super) size: DVec2,
    pub(super) thickness: f64,
    /// How much wall there is before it and after it, as far as the corners.
    pub(super) beside: [f64; 2],
}

impl Gap {
    /// A point of it, given from −1 to 1 along the wall and up.
    pub(super) fn point(&self, place: DVec2) -> DVec3 {
        let half = self.size / 2.0;
        self.foot + self.along * (place.x * half.x) + DVec3::Y * (self.sill + (1.0 + place.y) * half.y)
    }

    pub(super) fn across(&self) -> DVec3 {
        self.along.cross(DVec3::Y)
    }
}

#[derive(Clone)]
enum Kind {
    Walls(Walls, Line),
    Room(Block),
}

/// A copy of an entity's walls, to be changed and written back.
#[derive(Clone)]
pub(super) struct Holed {
    pub(super) id: Uuid,
    pub(super) frame: DAffine3,
    kind: Kind,
}

impl Holed {
    /// `None` for what has no walls, or may not be edited.
    pub(super) fn of(scene: &Scene, entity: Entity) -> Option<Self> {
        let (world, frame) = (scene.world(), scene.world_transform(entity));
        let kind = match world.get::<Block>(entity) {
            Some(block) => (block.shape == Shape::Room).then(|| Kind::Room(Block::clone(&block)))?,
            None => Kind::Walls(world.cloned(entity)?, Line::of(&*world.get::<Path>(entity)?)?),
        };
        let is_usable =
            !scene.is_locked(entity) && !scene.is_hidden(entity) && frame.matrix3.determinant().is_normal();
        is_usable.then(|| Self { id: world.id(entity), frame, kind })
    }

    /// Those whose bounds are `wanted`.
    pub(super) fn all(scene: &Scene, wanted: impl Fn(&longshot_scene::Bounds) -> bool) -> Vec<Self> {
        let (mut walls, mut blocks) =
            (scene.world().query::<(Entity, &Walls)>(), scene.world().query::<(Entity, &Block)>());
        let rooms = blocks.iter().filter(|(_, block)| block.shape == Shape::Room).map(|(entity, _)| entity);
        let all = walls.iter().map(|(entity, _)| entity).chain(rooms);
        all.filter(|&entity| wanted(&scene.bounds_of(entity)))
            .filter_map(|entity| Self::of(scene, entity))
            .collect()
    }

    pub(super) fn local(&self, point: DVec3) -> DVec3 {
        self.frame.matrix3.inverse() * (point - self.frame.translation)
    }

    pub(super) fn count(&self) -> usize {
        match &self.kind {
            Kind::Walls(walls, _) => walls.openings.len(),
            Kind::Room(room) => room.openings.len(),
        }
    }

    /// `None` for one in a floor or a ceiling.
    pub(super) fn gap(&self, index: usize) -> Option<Gap> {
        match &self.kind {
            Kind::Walls(walls, line) => {
                let hole = walls.hole(line, walls.openings.get(index)?);
                let ([start, end], [sill, top]) = (hole.span, hole.heights);
                let (middle, beside) =
                    (line.station(start.midpoint(end)), [start - hole.room[0], hole.room[1] - end]);
                let size = DVec2::new(end - start, top - sill);
                Some(Gap {
                    foot: middle.point,
                    along: middle.along,
                    sill,
                    size,
                    thickness: walls.thickness,
                    beside,
                })
            }
            Kind::Room(room) => {
                let (&Opening { wall, offset, size }, thickness) =
                    (room.openings.get(index)?, room.wall_thickness);
                let (along, out) = match wall {
                    Wall::Front => (DVec3::X, DVec3::Z),
                    Wall::Back => (DVec3::X, DVec3::NEG_Z),
                    Wall::Left => (DVec3::Z, DVec3::NEG_X),
                    Wall::Right => (DVec3::Z, DVec3::X),
                    Wall::Floor | Wall::Ceiling => return None,
                };
                let inside = room.size / 2.0 - thickness;
                let foot = along * offset.x + out * (inside + thickness / 2.0) - DVec3::Y * inside.y;
                let beside = [1.0, -1.0].map(|side| inside.dot(along) + side * offset.x - size.x / 2.0);
                Some(Gap { foot, along, sill: offset.y, size, thickness, beside })
            }
        }
    }

    /// Puts an opening in the wall that is nearest to a point, and within that. An index past the last adds one.
    pub(super) fn put(&mut self, index: usize, near: DVec3, sill: f64, size: DVec2) {
        fn set<T>(list: &mut Vec<T>, index: usize, item: T) {
            match list.get_mut(index) {
                Some(own) => *own = item,
                None => list.push(item),
            }
        }
        match &mut self.kind {
            Kind::Walls(walls, line) => {
                let hole = walls.hole(line, &WallOpening { at: near.xz(), sill: sill.max(0.0), size });
                let ([start, end], [sill, top]) = (hole.span, hole.heights);
                let (at, size) =
                    (line.station(start.midpoint(end)).point.xz(), DVec2::new(end - start, top - sill));
                set(
                    &mut walls.openings,
                    index,
                    WallOpening { at: at.map(dusted), sill: dusted(sill), size: size.map(dusted) },
                );
            }
            Kind::Room(room) => {
                let inside = (room.size / 2.0 - room.wall_thickness).max(DVec3::ZERO);
                let (wall, along) = match near.abs() - inside {
                    past if past.x > past.z => (if near.x < 0.0 { Wall::Left } else { Wall::Right }, 2),
                    _ => (if near.z < 0.0 { Wall::Back } else { Wall::Front }, 0),
                };
                let size = size.min(DVec2::new(inside[along], inside.y) * 2.0);
                let reach = inside[along] - size.x / 2.0;
                let offset = DVec2::new(
                    near[along].min(reach).max(-reach),
                    sill.min(inside.y * 2.0 - size.y).max(0.0),
                );
                set(
                    &mut room.openings,
                    index,
                    Opening { wall, offset: offset.map(dusted), size: size.map(dusted) },
                );
            }
        }
    }

    /// Puts an opening where one of another wall is.
    pub(super) fn put_like(&mut self, index: usize, other: &Self, gap: &Gap) {
        let [start, end, top] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0)]
            .map(|place| self.local(other.frame.transform_point3(gap.point(place.into()))));
        let size = DVec2::new(start.distance(end), end.distance(top));
        self.put(index, start.midpoint(end), 0.0, size);
        let floor = self.gap(index).map_or(0.0, |gap| gap.foot.y);
        // A door is a door in both, even if their floors differ a little.
        self.put(index, start.midpoint(end), if gap.sill == 0.0 { 0.0 } else { end.y - floor }, size);
    }

    /// Whether an opening and one of another wall are the two halves of one.
    pub(super) fn continues(&self, index: usize, other: &Self, gap: &Gap) -> bool {
        self.gap(index).is_some_and(|own| {
            let offset =
                other.local(self.frame.transform_point3(own.point(DVec2::ZERO))) - gap.point(DVec2::ZERO);
            let is_parallel =
                (self.frame.matrix3 * own.along).angle_between(other.frame.matrix3 * gap.along).sin() < 0.02;
            is_parallel
                && offset.dot(gap.along).abs() < 0.02
                && offset.y.abs() < 0.3
                && offset.dot(gap.across()).abs() < own.thickness.midpoint(gap.thickness) + BACK_TO_BACK
        })
    }

    pub(super) fn remove(&mut self, index: usize) {
        match &mut self.kind {
            Kind::Walls(walls, _) => _ = walls.openings.remove(index),
            Kind::Room(room) => _ = room.openings.remove(index),
        }
    }

    pub(super) fn write(&self, edit: &mut Edit) -> Result<()> {
        let entity = edit.require(self.id)?;
        match &self.kind {
            Kind::Walls(walls, _) => edit.set(entity, walls.clone()),
            Kind::Room(room) => edit.set(entity, room.clone()),
        }
    }
}
