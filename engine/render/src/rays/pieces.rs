//! What drawables give to rays: pieces of triangles that suit the view, and a surface for each thing.

use std::collections::VecDeque;
use std::ops::Range;

use glam::DAffine3;
use longshot_gpu::{Frame, Result};
use longshot_scene::Bounds;
use longshot_scene::asset::{Geometry, Handle};
use longshot_scene::frame::InstanceId;

use super::bodies::Bodies;
use super::body::Source;
use super::placement;
use super::textures::RayTexture;
use super::top::{Record, Top};
use crate::layout::Texel;
use crate::resident::{Assets, Bound, Resident, Streamed, Table};

/// Views take turns, each with pieces of its own, so the bodies of this many earlier sets are kept.
const KEPT_SETS: usize = 12;

/// One thing of a drawable's, as rays meet it.
#[derive(Clone, PartialEq)]
pub(crate) struct Traced {
    pub slot: InstanceId,
    /// Its case in `shaders/plugins.glsl`, from 1, and the numbers that it reads there.
    pub kind: u32,
    pub numbers: Vec<Texel>,
    pub textures: Vec<Option<RayTexture>>,
    pub pieces: Vec<Piece>,
}

impl Traced {
    /// Mirrors `is_clear_piece` in `shaders/custom/traced.glsl`.
    fn is_clear(&self) -> bool {
        const FIRST_SHADER: u32 = 8;
        self.kind >= FIRST_SHADER && self.numbers.first().is_some_and(|header| header[0] != 0)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Piece {
    /// Only its positions are read. Its body lasts for as long as the same handle is given.
    pub geometry: Handle<Geometry>,
    pub transform: DAffine3,
    /// For the shader.
    pub own: u32,
}

/// Some things with the bodies of their pieces.
#[derive(Default)]
struct Set {
    things: Vec<Traced>,
    bodies: Vec<u32>,
}

impl Set {
    fn release(self, bodies: &mut Bodies) {
        self.bodies.into_iter().for_each(|body| bodies.release(body));
    }
}

#[derive(Default)]
pub(super) struct Pieces {
    /// What is in the tree, and what takes its place once built.
    placed: Set,
    wanted: Option<Set>,
    /// Oldest first.
    earlier: VecDeque<Set>,
    /// For each placed thing: its part, numbers and textures' descriptions; and its place in the shared array.
    surfaces: Vec<(Range<u32>, Option<Bound>)>,
    placements: Vec<Record>,
    pub are_textures_stale: bool,
}

impl Pieces {
    pub(super) fn is_empty(&self) -> bool {
        self.placed.things.is_empty()
    }

    /// Mirrors `HAS_KIND` in `shaders/trace/scene.glsl`.
    pub(super) fn kinds(&self) -> u32 {
        self.placed.things.iter().fold(0, |kinds, thing| kinds | 1 << thing.kind.min(16))
    }

    /// Whether some are being built.
    pub(super) fn are_wanted(&self) -> bool {
        self.wanted.is_some()
    }

    pub(super) fn want(&mut self, things: Vec<Traced>, bodies: &mut Bodies) -> Result<()> {
        if things != self.wanted.as_ref().unwrap_or(&self.placed).things {
            let sources = things.iter().flat_map(|thing| {
                let is_seen_through = thing.is_clear();
                let geometries = thing.pieces.iter().map(|piece| piece.geometry.clone());
                geometries.map(move |geometry| Source { geometry, is_seen_through, glows: false })
            });
            let own =
                sources.map(|source| bodies.acquire(vec![source], None, false)).collect::<Result<_>>()?;
            self.wanted.replace(Set { things, bodies: own }).into_iter().for_each(|set| set.release(bodies));
        }
        Ok(())
    }

    /// Puts what is wanted into the tree, once its bodies are built. Returns whether it did.
    pub(super) fn place(
        &mut self,
        (frame, table, bodies): (&mut Frame, &mut Table<Texel>, &mut Bodies),
        top: &mut Top,
        scene: &mut Resident,
    ) -> Result<bool> {
        let is_built = |set: &mut Set| set.bodies.iter().all(|&body| bodies.get(body).is_built());
        let Some(wanted) = self.wanted.take_if(is_built) else { return Ok(false) };
        let is_alike = |(a, b): (&Traced, &Traced)| {
            (a.kind, &a.numbers, &a.textures) == (b.kind, &b.numbers, &b.textures)
        };
        let keeps_surfaces = wanted.things.len() == self.surfaces.len()
            && wanted.things.iter().zip(&self.placed.things).all(is_alike);
        let again = self.earlier.iter().position(|set| set.bodies == wanted.bodies);
        let needless = again.or((self.earlier.len() == KEPT_SETS).then_some(0));
        needless.and_then(|set| self.earlier.remove(set)).into_iter().for_each(|set| set.release(bodies));
        self.earlier.push_back(std::mem::replace(&mut self.placed, wanted));
        if self.is_empty() {
            self.earlier.drain(..).for_each(|set| set.release(bodies));
        }
        if !keeps_surfaces {
            self.release_surfaces(table, &mut scene.assets);
            for thing in &self.placed.things {
                self.surfaces.push(write_surface(frame, table, &mut scene.assets, thing)?);
            }
            self.are_textures_stale = true;
        }

        let before = std::mem::take(&mut self.placements).len();
        let things = self.placed.things.iter().zip(&self.surfaces);
        let pieces = things
            .flat_map(|(thing, (room, _))| thing.pieces.iter().map(|piece| (thing.slot, room.start, piece)));
        for ((slot, parts, piece), &body) in pieces.zip(&self.placed.bodies) {
            let (body, Some(transform)) = (bodies.get(body), placement::invertible(&piece.transform)) else {
                continue;
            };
            let bounds = body.bounds.non_empty().map_or(Bounds::EMPTY, |own| own.transformed(&transform));
            top.set(super::item_of_piece(self.placements.len()), bounds);
            let names = [body.root(), parts, super::precedence(scene, slot), piece.own];
            self.placements.push(placement::record(&transform, names));
        }
        (self.placements.len()..before).for_each(|gone| top.set(super::item_of_piece(gone), Bounds::EMPTY));
        Ok(true)
    }

    pub(super) fn release_surfaces(&mut self, table: &mut Table<Texel>, assets: &mut Assets) {
        for (room, bound) in self.surfaces.drain(..) {
            table.release(room);
            bound.into_iter().for_each(|bound| assets.texture_sets.release(bound));
        }
    }

    pub(super) fn placement(&self, piece: usize) -> Record {
        self.placements[piece]
    }

    /// For each thing: where its textures' descriptions go, and the textures.
    pub(super) fn textures(&self) -> impl Iterator<Item = (u32, Vec<RayTexture>)> {
        self.placed.things.iter().zip(&self.surfaces).map(|(thing, (room, _))| {
            (room.start + 2 + thing.numbers.len() as u32, thing.textures.iter().flatten().cloned().collect())
        })
    }
}

fn write_surface(
    frame: &mut Frame,
    table: &mut Table<Texel>,
    assets: &mut Assets,
    Traced { kind, numbers, textures, .. }: &Traced,
) -> Result<(Range<u32>, Option<Bound>)> {
    let room = table.take(frame, 2 + numbers.len() + textures.len())?;
    let mut bound = None;
    if assets.texture_sets.are_shared() {
        let pair = |own: &RayTexture| {
            Ok((Streamed::from(own.image.clone()), assets.textures.sampler(frame.gpu(), own.sampler)?))
        };
        let pairs = textures.iter().flatten().map(pair).collect::<Result<_>>()?;
        bound = Some(assets.texture_sets.bind(frame.gpu(), "Drawable", pairs)?);
    }
    let first_texture =
        bound.as_ref().map_or(room.start + 2 + numbers.len() as u32, |own| own.first_shared().unwrap_or(0));
    let slots = (0..).zip(textures).map(|(slot, own)| u32::from(own.is_some()) << slot).sum();
    let part = [[0, room.start + 2, 0, slots], [0, 1, first_texture, *kind]];
    table.write(room.start, part.into_iter().chain(numbers.iter().copied()));
    Ok((room, bound))
}
