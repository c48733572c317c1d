//! Where a material goes when it is dropped on something.

use glam::{DVec2, DVec3};
use longshot_ecs::{Edit, Entity, EntityRef, Reflect, Result, Uuid, World};
use longshot_scene::components::{Block, MaterialOverride, Mesh, Shape};
use longshot_scene::materials::{Face, MADE_OF, MaterialSwaps, RoomFaces, Surface, material_of};
use longshot_scene::timeline::Keyframes;
use longshot_scene::{Hit, ModelInstance, Scene, SolidPart};

use crate::picking::drawn_at;
use crate::{CommandResult, Session, ViewportId};

/// What is to wear a material.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub entity: Uuid,
    pub part: Part,
}

/// How much of an entity wears a material.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Whole,
    Face(Face),
    /// What has the model's material of this name.
    Named(String),
    /// Of a shape that is no mesh.
    Solid(SolidPart),
}

/// A material to put on something.
#[derive(Clone)]
pub enum Source {
    Scene(Uuid),
    /// One that the scene gets first, unless it has it from an earlier time.
    New(String, Box<Surface>),
}

impl Source {
    pub(crate) fn material(&self, edit: &mut Edit) -> Result<Entity> {
        match self {
            Self::Scene(id) => edit.require(*id),
            Self::New(name, surface) => {
                let known = edit
                    .query::<(Entity, &Surface)>()
                    .iter()
                    .find(|(_, own)| *own == &**surface)
                    .map(|own| own.0);
                known.map_or_else(|| super::add(edit, name, Surface::clone(surface)), Ok)
            }
        }
    }
}

impl Spot {
    pub fn whole(entity: Uuid) -> Self {
        Self { entity, part: Part::Whole }
    }

    /// Such as `the floor of Room`.
    pub fn describe(&self, world: &World) -> String {
        let name = world.entity(self.entity).map_or("", |entity| world.name(entity));
        match &self.part {
            Part::Whole => name.into(),
            Part::Face(face @ (Face::Front | Face::Back | Face::Left | Face::Right)) => {
                format!("the {} wall of {name}", face.name())
            }
            Part::Face(face) => format!("the {} of {name}", face.name()),
            Part::Named(part) | Part::Solid(SolidPart { name: part, .. }) => format!("{part} of {name}"),
        }
    }

    /// The material of the scene that it is drawn with.
    pub(super) fn material(&self, world: &World) -> Option<Entity> {
        let entity = world.entity(self.entity)?;
        std::iter::once(entity).chain(world.ancestors(entity)).find_map(|link| {
            let own = match &self.part {
                Part::Face(face) if link == entity => {
                    world.get::<RoomFaces>(link).map(|faces| faces.get(*face))
                }
                Part::Named(name) => world.get::<MaterialSwaps>(link).and_then(|swaps| swaps.get(name)),
                Part::Solid(part) if link == entity => {
                    world.property(link, &part.property).ok().and_then(|id| EntityRef::from_value(&id).ok())
                }
                _ => None,
            };
            own.and_then(|material| world.entity(material)).or_else(|| material_of(world, link))
        })
    }

    pub(super) fn wear(&self, edit: &mut Edit, material: Entity) -> Result<()> {
        let (entity, named) = (edit.require(self.entity)?, EntityRef(edit.id(material)));
        match &self.part {
            Part::Whole => {
                // Each of these would hide the new material, or some of it.
                if !edit.has::<Keyframes>(entity) {
                    edit.remove::<MaterialOverride>(entity)?;
                }
                edit.remove::<RoomFaces>(entity)?;
                edit.remove::<MaterialSwaps>(entity)?;
                edit.relate(entity, MADE_OF, material)
            }
            Part::Face(face) => {
                let mut faces = edit.cloned::<RoomFaces>(entity).unwrap_or_default();
                faces.set(*face, named);
                edit.set(entity, faces)
            }
            Part::Solid(part) => edit.set_property(entity, &part.property, &named.to_value()),
            Part::Named(original) => {
                let mut swaps = edit.cloned::<MaterialSwaps>(entity).unwrap_or_default();
                swaps.set(original, named);
                edit.set(entity, swaps)
            }
        }
    }
}

/// The face of a room or the part of a model at a pixel of a viewport; or if `whole`, that room or model, or
/// the selected group that it is in.
pub fn spot_at(session: &Session, viewport: ViewportId, pixel: DVec2, whole: bool) -> Option<Spot> {
    let (scene, viewport) = (session.active().scene(), session.viewports.get(viewport)?);
    let hit = drawn_at(scene, &viewport.view(), pixel, viewport.rect.size, |_| true)?;
    let world = scene.world();
    if scene.is_locked(hit.entity) || !can_wear(scene, hit.entity) {
        return None;
    }
    let group =
        world.ancestors(hit.entity).map(|above| world.id(above)).find(|&id| session.selection.contains(id));
    if let Some(group) = group.filter(|_| whole) {
        return Some(Spot::whole(group));
    }
    Some(match whole {
        true if world.has::<Mesh>(hit.entity) => {
            Spot::whole(world.id(ModelInstance::root_of(world, hit.entity).unwrap_or(hit.entity)))
        }
        true => Spot::whole(world.id(hit.entity)),
        false => Spot { entity: world.id(hit.entity), part: part_at(scene, &hit).unwrap_or(Part::Whole) },
    })
}

fn can_wear(scene: &Scene, entity: Entity) -> bool {
    scene.instance(entity).is_some()
        || scene.solid(entity).is_some_and(|solid| solid.part_at(DVec3::ZERO).is_some())
}

fn part_at(scene: &Scene, hit: &Hit) -> Option<Part> {
    if let Some(solid) = scene.solid(hit.entity) {
        let point = scene.world_transform(hit.entity).inverse().transform_point3(hit.position);
        return solid.part_at(point).map(Part::Solid);
    }
    if let Some(block) = scene.posed::<Block>(hit.entity) {
        let place = scene.world_transform(hit.entity);
        let (point, normal) =
            (place.inverse().transform_point3(hit.position), place.matrix3.transpose() * hit.normal);
        return (block.shape == Shape::Room).then(|| Part::Face(block.face_at(point, normal)));
    }
    let imported = || {
        let wanted = scene.world().get::<Mesh>(hit.entity)?;
        scene.assets().model(&wanted.model)?.meshes.get(wanted.index as usize)
    };
    let primitives = &scene.made_mesh(hit.entity).or_else(imported)?.primitives;
    let name = &primitives.get(hit.primitive)?.material.name;
    primitives.iter().any(|other| other.material.name != *name).then(|| Part::Named(name.clone()))
}

/// Those of the selection that draw something, or have something below them that does.
pub fn selection_spots(session: &Session) -> Vec<Spot> {
    let (scene, world) = (session.active().scene(), session.active().world());
    let draws = |entity| world.subtree(entity).any(|below| can_wear(scene, below));
    session.selection.ids().filter(|&id| world.entity(id).is_some_and(draws)).map(Spot::whole).collect()
}

/// As one undo step. With no spots, a new material is only added to the scene, and selected.
pub fn put_on(session: &mut Session, source: &Source, spots: &[Spot]) -> CommandResult {
    let world = session.active().world();
    let name = match source {
        Source::Scene(id) => world.name(world.require(*id)?).to_owned(),
        Source::New(name, _) => name.clone(),
    };
    let step = match spots {
        [] => format!("Add {name}"),
        [spot] => format!("Put {name} on {}", spot.describe(world)),
        _ => format!("Put {name} on {} entities", spots.len()),
    };
    let id = session.active_mut().edit(&step, |edit| {
        let material = source.material(edit)?;
        spots.iter().try_for_each(|spot| spot.wear(edit, material))?;
        Ok(edit.id(material))
    })?;
    if spots.is_empty() {
        session.selection.set([id]);
    }
    Ok(())
}

/// Makes the selection wear no material of its own.
pub fn take_off(session: &mut Session) -> CommandResult {
    let selected: Vec<_> = session.selection.ids().collect();
    Ok(session.active_mut().edit("Take the material off", |edit| {
        selected.into_iter().try_for_each(|id| {
            let entity = edit.require(id)?;
            edit.targets(entity, MADE_OF)
                .into_iter()
                .try_for_each(|material| edit.unrelate(entity, MADE_OF, material))
        })
    })?)
}
