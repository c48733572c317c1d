//! The tiles that pictures have needed lately: their triangles, and their room on the GPU.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use longshot_globe::{Chosen, Eye, Shape, Tile, TileMesh};
use longshot_gpu::{Buffer, Frame, Result, vk};
use longshot_scene::asset::HandleKey;
use longshot_scene::frame::Extracted;
use longshot_scene::planet::Body;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::draw::Record;
use super::numbers::Origin;
use crate::layout::Texel;
use crate::resident::Table;

/// Once there are this many, of 14 kB each, those that the last few views did not want are dropped.
const MOST_KEPT: usize = 6000;
const PATIENCE: u64 = 8;

/// A tile that has been made.
pub(super) struct Made {
    pub mesh: TileMesh,
    pub origin: Origin,
    /// Tells it from every other that has been made.
    pub serial: u64,
    stamp: u64,
    /// Of a box round it, in the entity's axes: from its origin to the middle, and half the size.
    extent: [Vec3; 2],
    room: Option<Range<u32>>,
    wanted: u64,
}

/// The triangles of tiles, for pictures and for rays.
#[derive(Default)]
pub(super) struct Meshes {
    made: FxHashMap<Tile, Made>,
    /// What they were made of.
    source: Option<(Shape, DMat3)>,
    round: u64,
    serial: u64,
    /// The room of those that are gone.
    freed: Vec<Range<u32>>,
}

impl Meshes {
    /// Makes those of `chosen` that are missing, on all cores.
    pub(super) fn make(&mut self, body: &Body, chosen: &[Chosen]) {
        self.round += 1;
        if self.source.as_ref().is_none_or(|(shape, turn)| (shape, turn) != (&body.globe.shape, &body.turn)) {
            self.freed.extend(self.made.drain().filter_map(|(_, made)| made.room));
            self.source = Some((body.globe.shape.clone(), body.turn));
        }
        let mut is_missing = |own: &&Chosen| {
            let made = self.made.get_mut(&own.tile).filter(|made| made.stamp == own.stamp);
            made.map(|made| made.wanted = self.round).is_none()
        };
        let missing: Vec<_> = chosen.iter().filter(&mut is_missing).collect();
        if missing.is_empty() {
            return;
        }
        let _span = tracing::info_span!("Make a planet's tiles").entered();
        let (wanted, serial) = (self.round, self.serial);
        let make = |(nth, own): (usize, &&Chosen)| {
            let mesh = body.globe.mesh(own.tile);
            let ([low, high], origin) = (mesh.extent(body.turn.as_mat3()), Origin::new(body, mesh.origin));
            let (serial, extent) = (serial + nth as u64, [low.midpoint(high), (high - low) / 2.0]);
            (own.tile, Made { mesh, origin, serial, stamp: own.stamp, extent, room: None, wanted })
        };
        for (tile, made) in missing.par_iter().enumerate().map(make).collect::<Vec<_>>() {
            self.freed.extend(self.made.insert(tile, made).and_then(|old| old.room));
        }
        self.serial += missing.len() as u64;
        if self.made.len() > MOST_KEPT {
            let old = self.made.extract_if(|_, made| made.wanted + PATIENCE < wanted);
            self.freed.extend(old.filter_map(|(_, made)| made.room));
        }
    }

    pub(super) fn get(&self, tile: Tile) -> Option<&Made> {
        self.made.get(&tile)
    }
}

/// A tile of the picture that is being drawn, in the world.
pub(super) struct Shown {
    pub record: Record,
    pub origin: DVec3,
    pub centre: DVec3,
    pub half_size: Vec3,
    pub is_hidden: bool,
}

#[derive(Default)]
pub(super) struct Tiles {
    pub meshes: Meshes,
    table: Option<Table<Texel>>,
    chosen: Vec<Chosen>,
    /// From near to far, and what they were chosen for.
    shown: Vec<Shown>,
    shown_for: Option<(Eye, HandleKey, DAffine3)>,
}

impl Tiles {
    pub(super) fn shown(&self) -> &[Shown] {
        &self.shown
    }

    pub(super) fn eye(&self) -> Option<Eye> {
        self.shown_for.map(|(eye, ..)| eye)
    }

    pub(super) fn buffer(&self) -> Option<&Buffer> {
        self.table.as_ref().map(|table| &table.buffer)
    }

    /// Has every tile that suits `eye` on the GPU.
    pub(super) fn follow(
        &mut self,
        frame: &mut Frame,
        Extracted { data: body, transform, .. }: &Extracted<Body>,
        eye: Option<Eye>,
        sent: &mut u64,
    ) -> Result<()> {
        let wanted = eye.map(|eye| (eye, body.key(), *transform));
        if wanted == self.shown_for {
            return Ok(());
        }
        self.shown_for = None;
        self.shown.clear();
        let Some(eye) = eye else { return Ok(()) };
        self.chosen.clear();
        body.globe.choose(&eye, &mut self.chosen);
        self.chosen.sort_unstable_by(|a, b| a.distances[0].total_cmp(&b.distances[0]));
        self.meshes.make(body, &self.chosen);

        let table = match &mut self.table {
            Some(table) => table,
            none => none.insert(Table::new(
                frame.gpu(),
                "Planet tiles",
                vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER,
            )?),
        };
        self.meshes.freed.drain(..).for_each(|room| table.release(room));
        let (placement, linear) = (body.placement(transform), transform.matrix3.as_mat3());
        for chosen in &self.chosen {
            let Some(Made { mesh, origin, extent, room, .. }) = self.meshes.made.get_mut(&chosen.tile) else {
                continue;
            };
            let first = match room {
                Some(room) => room.start,
                None => {
                    let first = room.insert(table.take(frame, mesh.texels().len())?).start;
                    *sent += table.stream(frame, first, mesh.texels().iter().copied())?;
                    first
                }
            };
            let (mut own, from_foot) =
                (*origin, mesh.origin.normalize() * body.globe.shape.radius() - eye.foot);
            (own.vertices, own.skirt) = (first, mesh.skirt);
            let origin = placement.transform_point3(mesh.origin);
            self.shown.push(Shown {
                record: Record::new(own, from_foot, chosen.slide),
                origin,
                centre: origin + (linear * extent[0]).as_dvec3(),
                half_size: linear.abs() * extent[1],
                is_hidden: chosen.is_hidden,
            });
        }
        table.flush(frame)?;
        self.shown_for = wanted;
        Ok(())
    }
}
