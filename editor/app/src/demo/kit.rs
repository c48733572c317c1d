//! Shorthand for building scenes in code.

use glam::{DQuat, EulerRot, Vec2, Vec3};
use longshot_ecs::{Bundle, Edit, Entity, Result, Uuid};
use longshot_scene::components::{Block, Shape, Transform};
use longshot_scene::library::{self, Pattern};
use longshot_scene::materials::{MADE_OF, Surface};
use longshot_scene::shapes::Lathe;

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

/// The scene's material of this name, which is made from `surface` when it is first asked for.
pub(super) fn material(edit: &mut Edit, name: &str, surface: Surface) -> Result<Entity> {
    let shelf = edit.child_named(None, "Materials").map_or_else(|| spawn(edit, None, "Materials", ()), Ok)?;
    edit.child_named(Some(shelf), name).map_or_else(|| spawn(edit, Some(shelf), name, (surface,)), Ok)
}

pub(super) fn from_library(edit: &mut Edit, name: &str) -> Result<Entity> {
    let (_, surface) = library::all().find(|(known, _)| *known == name).expect("the library has it");
    material(edit, name, surface)
}

pub(super) fn paint(color: [f32; 3], roughness: f32) -> Surface {
    Surface { base_color: color.into(), roughness, ..Surface::default() }
}

pub(super) fn tinted(pattern: Pattern, color: [f32; 3]) -> Surface {
    Surface { base_color: color.into(), ..pattern.surface() }
}

pub(super) fn cloth(color: [f32; 3]) -> Surface {
    Surface { specular: 0.2, ..tinted(Pattern::Linen, color) }
}

pub(super) fn glow(nits: f32) -> Surface {
    let emission_color = Vec3::new(1.0, 0.68, 0.36);
    Surface { emission: nits, emission_color, ..paint([0.8, 0.76, 0.68], 0.8) }
}

pub(super) fn lathe(rounding: u32, profile: &[[f32; 2]]) -> Lathe {
    Lathe { profile: profile.iter().copied().map(Vec2::from).collect(), rounding, sides: 40 }
}

pub(super) fn bevelled(size: [f64; 3], bevel: f64) -> Block {
    Block { bevel, ..Block::new(Shape::Box, size.into()) }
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

    pub(super) fn add(&mut self, name: &str, parts: impl Bundle, material: Entity) -> Result<()> {
        let thing = self.group(name, parts)?.entity;
        self.edit.relate(thing, MADE_OF, material)
    }

    pub(super) fn solid(
        &mut self,
        name: &str,
        shape: Shape,
        size: [f64; 3],
        place: Transform,
        material: Entity,
    ) -> Result<()> {
        self.add(name, (place, Block::new(shape, size.into())), material)
    }

    /// A box whose edges are just taken off.
    pub(super) fn slab(
        &mut self,
        name: &str,
        size: [f64; 3],
        place: [f64; 3],
        material: Entity,
    ) -> Result<()> {
        self.add(name, (at(place), bevelled(size, 0.006)), material)
    }

    pub(super) fn instance(&mut self, prefab: Entity, place: Transform) -> Result<()> {
        let name = self.edit.name(prefab).to_owned();
        let thing = spawn(self.edit, Some(self.entity), &name, ())?;
        self.edit.set_base(thing, Some(prefab))?;
        self.edit.set(thing, place)
    }
}
