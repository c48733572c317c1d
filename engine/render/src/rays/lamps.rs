//! The tree by which `shaders/trace/lights.glsl` chooses one of all the lamps and glowing triangles. Each kind has a
//! branch of its own, so that an edit of one leaves the other alone.

use std::ops::Range;

use glam::DVec3;
use longshot_gpu::{Frame, Result};
use longshot_scene::frame::{Light, LightKind};

use super::cluster::Cluster;
use super::split::split;
use super::top::Record;
use crate::layout::Texel;
use crate::resident::{Resident, Table};

/// The tree's origin is the corner of a grid of this many metres that is nearest to the eye.
const GRID: f64 = 256.0;

/// Whether a light is in the tree. Their records are bound in the order of the scene's.
pub(crate) fn is_lamp(light: &Light) -> bool {
    light.kind != LightKind::Directional && light.intensity.max_element() > 0.0
}

#[derive(Default)]
struct Branch {
    /// `None` if it has no leaves.
    whole: Option<Cluster>,
    /// The first are the children of the whole.
    pairs: Vec<[Cluster; 2]>,
    emitters: Vec<Record>,
    room: Option<Range<u32>>,
    is_written: bool,
}

impl Branch {
    fn rebuild(&mut self, leaves: &mut [Cluster], emitters: Vec<Record>) {
        let _span = tracing::info_span!("Build tree of lamps").entered();
        self.pairs.clear();
        (self.emitters, self.is_written) = (emitters, false);
        self.whole = (!leaves.is_empty()).then(|| self.join(leaves));
        if let [only] = *leaves {
            self.pairs.push([only, only.dark()]);
        }
    }

    fn join(&mut self, leaves: &mut [Cluster]) -> Cluster {
        if let [only] = leaves {
            return *only;
        }
        let number = self.pairs.len();
        self.pairs.push([leaves[0]; 2]);
        let (low, high) = split(leaves, |own| (own.bounds, own.power.into()));
        let pair = [self.join(low), self.join(high)];
        self.pairs[number] = pair;
        let mut whole = pair[0].with(pair[1]);
        whole.below = number as u32;
        whole
    }

    fn texels(&self, cluster: &Cluster, origin: DVec3) -> [Texel; 2] {
        let start = self.room.as_ref().map_or(0, |room| room.start);
        cluster.texels(origin, start, start + 4 * self.pairs.len() as u32)
    }

    fn write(&mut self, frame: &mut Frame, table: &mut Table<Texel>, origin: DVec3) -> Result<()> {
        self.is_written = true;
        self.room.take().into_iter().for_each(|room| table.release(room));
        if self.pairs.is_empty() {
            return Ok(());
        }
        let start =
            self.room.insert(table.take(frame, 4 * self.pairs.len() + 5 * self.emitters.len())?).start;
        let nodes = self.pairs.iter().flatten().flat_map(|own| self.texels(own, origin));
        table.stream(frame, start, nodes.chain(self.emitters.iter().flatten().copied())).map(drop)
    }
}

#[derive(Default)]
pub(super) struct Lamps {
    are_lights_current: bool,
    /// Kept for its room.
    leaves: Vec<Cluster>,
    lights: Branch,
    glowing: Branch,
    /// The pair of the two, if both have leaves.
    fork: Option<Range<u32>>,
    origin: DVec3,
}

impl Lamps {
    /// The address of the first pair, and the tree's origin.
    pub(super) fn root(&self) -> Option<(u32, DVec3)> {
        let first = [&self.fork, &self.lights.room, &self.glowing.room].into_iter().flatten().next();
        first.map(|room| (room.start, self.origin))
    }

    pub(super) fn has_emitters(&self) -> bool {
        self.glowing.whole.is_some()
    }

    pub(super) fn note_lights(&mut self) {
        self.are_lights_current = false;
    }

    pub(super) fn set_emitters(&mut self, (mut leaves, records): (Vec<Cluster>, Vec<Record>)) {
        self.glowing.rebuild(&mut leaves, records);
    }

    /// Writes what has changed, or everything if the eye has gone far.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame,
        table: &mut Table<Texel>,
        scene: &Resident,
        eye: DVec3,
    ) -> Result<()> {
        if !std::mem::replace(&mut self.are_lights_current, true) {
            let lamps = scene.lights.values().filter(|light| is_lamp(light));
            self.leaves.clear();
            self.leaves.extend(lamps.zip(0..).map(|(light, index)| Cluster::of_lamp(light, index)));
            self.lights.rebuild(&mut self.leaves, Vec::new());
        }
        let origin = (eye / GRID).round() * GRID;
        let has_moved = std::mem::replace(&mut self.origin, origin) != origin;
        if !has_moved && self.lights.is_written && self.glowing.is_written {
            return Ok(());
        }
        for branch in
            [&mut self.lights, &mut self.glowing].into_iter().filter(|own| has_moved || !own.is_written)
        {
            branch.write(frame, table, origin)?;
        }
        self.fork.take().into_iter().for_each(|room| table.release(room));
        if let Some((lights, glowing)) = self.lights.whole.zip(self.glowing.whole) {
            let pair = [self.lights.texels(&lights, origin), self.glowing.texels(&glowing, origin)];
            let room = self.fork.insert(table.take(frame, 4)?);
            table.write(room.start, pair.into_iter().flatten());
        }
        Ok(())
    }
}
