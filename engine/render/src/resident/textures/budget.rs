//! Which levels the device holds when it has no room for all: the finest of the least seen go first.
//!
//! The choice follows from the scene and the view alone, so a complete picture is the same whatever came before.

use std::collections::{BTreeMap, BinaryHeap};

use longshot_gpu::{Frame, Result};
use longshot_scene::{Bounds, View};
use rustc_hash::FxHashMap;

use super::{Key, Reading, Textures};
use crate::Pacing;
use crate::camera::Camera;
use crate::resident::Resident;

/// What is out of view counts as this many times smaller.
const UNSEEN: f64 = 16.0;

/// The view and the textures for which one target last chose levels. Two views at rest do not take turns.
pub(crate) type Surveyed = Option<(View, u64)>;

impl Resident {
    /// Brings the textures, and the materials that bind them, up to date for `camera`.
    pub(crate) fn stream_textures(
        &mut self,
        frame: &mut Frame,
        (camera, surveyed): (&Camera, &mut Surveyed),
        pacing: Pacing,
    ) -> Result<()> {
        if !self.assets.is_behind() && std::mem::take(&mut self.assets.textures.is_sweep_due) {
            self.assets.textures.free_unused();
        }
        loop {
            let Textures { whole_bytes, budget, is_reduced, generation, .. } = self.assets.textures;
            let now = Some((camera.view, generation));
            let is_new = std::mem::replace(surveyed, now) != now || pacing == Pacing::Complete;
            if whole_bytes > budget && is_new || whole_bytes <= budget && is_reduced {
                let seen = self.survey(camera);
                self.assets.textures.choose_levels(&seen);
            }
            if self.assets.textures.upload(frame, pacing, &mut self.uploaded_bytes)? {
                self.assets.rebind(frame.gpu())?;
                // Masks cast shadows.
                self.revision += 1;
                self.changes.note(self.revision, self.bounds());
            }
            // The budget falls if memory runs out.
            if self.assets.textures.generation == generation {
                return self.assets.texture_sets.flush(frame.gpu());
            }
        }
    }

    /// For each texture that an instance uses, the most pixels that one of them spans.
    fn survey(&self, camera: &Camera) -> BTreeMap<Key, f64> {
        let mut meshes = FxHashMap::default();
        for (mesh, bounds) in self.visibility.instances() {
            let (_, most) = meshes.entry(mesh.key()).or_insert((mesh, 0.0));
            *most = pixels_across(camera, &bounds).max(*most);
        }
        let mut seen = BTreeMap::new();
        for (mesh, pixels) in meshes.into_values() {
            for material in mesh.primitives.iter().map(|primitive| &primitive.material) {
                for (&slot, texture) in &material.textures {
                    let key = (texture.image.digest(), Reading::of(material, slot, texture));
                    let most: &mut f64 = seen.entry(key).or_default();
                    *most = most.max(pixels);
                }
            }
        }
        seen
    }
}

fn pixels_across(camera: &Camera, bounds: &Bounds) -> f64 {
    let (view, radius) = (&camera.view, bounds.radius());
    let centre = view.to_view(bounds.centre());
    let half_diagonal = view.half_height_at(radius - centre.z) * camera.reach();
    let is_in_view = radius - centre.z > view.near() && centre.truncate().length() - radius < half_diagonal;
    let distance = if camera.is_perspective() { (centre.length() - radius).max(radius * 0.1) } else { 1.0 };
    2.0 * radius * camera.focal_pixels() / distance.max(1e-30) / if is_in_view { 1.0 } else { UNSEEN }
}

impl Textures {
    fn choose_levels(&mut self, seen: &BTreeMap<Key, f64>) {
        self.is_reduced = self.whole_bytes > self.budget;
        // By how many levels each is finer than its pixels need.
        let (mut excesses, mut total) = (BinaryHeap::new(), 0);
        for (key, entry) in &mut self.entries {
            let layout = &entry.layout;
            match if entry.is_pinned { Some(&1e9) } else { seen.get(key) } {
                Some(pixels) => {
                    entry.wanted = layout.finest;
                    total += layout.bytes_from(layout.finest);
                    let needed = pixels.max(1e-9).log2().ceil() as i32;
                    excesses.push(((layout.coarsest() - layout.finest) as i32 - needed, *key));
                }
                None => entry.wanted = if self.is_reduced { layout.coarsest() } else { layout.finest },
            }
        }
        while total > self.budget
            && let Some((excess, key)) = excesses.pop()
        {
            if let Some(entry) = self.entries.get_mut(&key).filter(|it| it.wanted < it.layout.coarsest()) {
                total -= entry.layout.bytes_of(entry.wanted);
                entry.wanted += 1;
                excesses.push((excess - 1, key));
            }
        }
        // Those that shrink make room for the others.
        let mut changed: Vec<_> = self.entries.iter().filter(|(_, it)| it.held != Some(it.wanted)).collect();
        changed.sort_by_key(|(_, entry)| entry.held.is_none_or(|held| entry.wanted < held));
        self.queue = changed.into_iter().map(|(key, _)| *key).collect();
    }
}
