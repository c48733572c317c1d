//! Chooses the patches that a view draws of a terrain, and how their edges meet.
//!
//! A patch is split while its error on screen is too large. Where it meets a coarser one, its edge vertices
//! slide onto that one's, so both sides have the very same edge: no crack, and no T-junction to sparkle.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, IVec2, UVec2};
use longshot_scene::terrain::{Heightfield, PATCH, Patch};
use rustc_hash::FxHashSet;

use crate::visibility::{CullView, Projector};

/// The error on screen, in pixels, that a patch may have. It is more than a mesh may, because this error is a
/// worst case, and shows only on outlines: shading always reads the full grid.
const PATCH_ERROR: f32 = 1.5;
/// Neighbours differ by at most this many levels, or the triangles that join them would be slivers.
const MAX_STEP: u32 = 2;
/// Toward −X, +X, −Z and +Z.
const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// One patch of a terrain, laid out for a vertex shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PatchRecord {
    first_sample: [u32; 2],
    level: u32,
    /// The level that each side is drawn at: toward −X, +X, −Z and +Z.
    edge_levels: [u8; 4],
}

impl PatchRecord {
    pub(super) fn first_sample(&self) -> UVec2 {
        self.first_sample.into()
    }

    /// The sample that the vertex shader puts a vertex at.
    pub(super) fn sample(&self, index: u32, edge: UVec2) -> UVec2 {
        let local = UVec2::new(index % (PATCH + 1), index / (PATCH + 1));
        let level = |across: u32, sides: &[u8]| match across {
            0 => u32::from(sides[0]),
            PATCH => u32::from(sides[1]),
            _ => 0,
        };
        let levels =
            UVec2::new(level(local.y, &self.edge_levels[2..]), level(local.x, &self.edge_levels[..2]));
        let at = UVec2::from(self.first_sample) + (local << self.level);
        (at >> levels << levels).min(edge)
    }

    /// The triangles of every patch. A vertex's index is its column plus its row times `PATCH + 1`.
    pub(super) fn indices() -> Vec<u32> {
        // Strips this narrow keep the row before within a small vertex cache.
        const STRIP: u32 = 8;
        let row = PATCH + 1;
        let cell = |i: u32| i / (STRIP * PATCH) * STRIP + i % STRIP + i / STRIP % PATCH * row;
        (0..PATCH * PATCH).map(cell).flat_map(|a| [a, a + row, a + row + 1, a, a + row + 1, a + 1]).collect()
    }
}

/// Memory to choose patches in, kept from frame to frame.
#[derive(Default)]
pub(super) struct Chooser {
    /// With each one's least and greatest depth.
    list: Vec<([f32; 2], Patch)>,
    chosen: FxHashSet<Patch>,
}

struct Sight<'a> {
    field: &'a Heightfield,
    transform: &'a DAffine3,
    view: &'a CullView,
    projector: Projector,
}

impl Chooser {
    /// Appends the patches to draw, nearest first, and returns their least and greatest depth.
    pub(super) fn choose(
        &mut self,
        field: &Heightfield,
        transform: &DAffine3,
        view: &CullView,
        out: &mut Vec<PatchRecord>,
    ) -> [f32; 2] {
        let sight = Sight { field, transform, view, projector: Projector::new(view) };
        self.list.clear();
        self.chosen.clear();
        self.add(&sight, field.pyramid().root());
        self.balance(&sight);
        self.list.retain(|(_, patch)| self.chosen.contains(patch));
        self.list.sort_unstable_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        out.extend(self.list.iter().map(|&(_, patch)| PatchRecord {
            first_sample: patch.samples()[0].into(),
            level: patch.level,
            edge_levels: SIDES.map(|side| self.neighbour(field, patch, side).unwrap_or(patch).level as u8),
        }));
        let depths = self.list.iter().map(|(depths, _)| depths);
        depths.fold([f32::INFINITY, f32::NEG_INFINITY], |all, own| [all[0].min(own[0]), all[1].max(own[1])])
    }

    fn add(&mut self, sight: &Sight, patch: Patch) {
        let Sight { field, transform, view, projector } = sight;
        let bounds = field.patch_bounds(patch).transformed(transform);
        let (centre, half_size) = projector.relative(bounds.centre(), (bounds.size() / 2.0).as_vec3());
        if view.stages.frustum && projector.excludes(centre, half_size) {
            return;
        }
        let metres = field.terrain().height * transform.matrix3.y_axis.length();
        let error =
            field.pyramid().relief(patch).error * metres as f32 * projector.magnification(centre, half_size);
        if error > if view.stages.levels_of_detail { PATCH_ERROR } else { 0.0 } {
            field.pyramid().children(patch).for_each(|child| self.add(sight, child));
        } else {
            self.list.push((projector.depths(centre, half_size), patch));
            self.chosen.insert(patch);
        }
    }

    /// Splits patches that are much coarser than a neighbour. What that adds is checked in its turn.
    fn balance(&mut self, sight: &Sight) {
        let mut next = 0;
        while let Some(&(_, patch)) = self.list.get(next) {
            for side in SIDES {
                while let Some(coarse) = self.neighbour(sight.field, patch, side)
                    && coarse.level > patch.level + MAX_STEP
                {
                    self.chosen.remove(&coarse);
                    sight.field.pyramid().children(coarse).for_each(|child| self.add(sight, child));
                }
            }
            next += 1;
        }
    }

    /// The chosen patch on that side, unless it is finer or there is none.
    fn neighbour(&self, field: &Heightfield, patch: Patch, side: IVec2) -> Option<Patch> {
        let at: UVec2 = patch.at.checked_add_signed(side)?;
        let levels = patch.level..=field.pyramid().root().level;
        let holding = levels.map(|level| Patch { level, at: at >> (level - patch.level) });
        // Past the grid's edge, a coarser patch's square may reach where it has no ground.
        let on_grid = (Patch { at, ..patch }.samples()[0] + 1).cmplt(field.heights().size()).all();
        holding.take_while(|_| on_grid).find(|candidate| self.chosen.contains(candidate))
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, DVec3};
    use longshot_scene::terrain::{Brush, Effect, Terrain, TerrainStore};
    use longshot_scene::{Extractor, View};
    use rustc_hash::FxHashMap;

    use super::*;
    use crate::visibility::Culling;

    fn chosen(field: &Heightfield, eye: DVec3, stages: Culling) -> Vec<PatchRecord> {
        let view = CullView { stages, ..CullView::new(View::look_at(eye, DVec3::ZERO, 60.0), [160, 90]) };
        let mut patches = Vec::new();
        Chooser::default().choose(field, &DAffine3::IDENTITY, &view, &mut patches);
        patches
    }

    #[test]
    fn patches_of_any_levels_join_edge_to_edge() {
        let mut store = TerrainStore::default();
        let hills =
            Terrain { size: DVec2::new(300.0, 170.0), resolution: 301, ..Terrain::from_noise(1.0, 20.0, 2) };
        let plain = store.extract(&Terrain { resolution: 1000, ..Terrain::default() }, None);
        let spike = plain.brushed(
            &Brush { radius: 1.0, strength: 1.0, falloff: 0.0 },
            Effect::Raise,
            DVec2::splat(2.0),
            9.0,
        );
        for field in [store.extract(&hills, None), spike] {
            let patches =
                chosen(&field, DVec3::new(30.0, 22.0, 10.0), Culling { frustum: false, ..Culling::ALL });
            assert!(
                patches.iter().any(|patch| patch.edge_levels.iter().any(|&l| u32::from(l) > patch.level))
            );
            let (edge, mut open) = (field.heights().size() - 1, FxHashMap::<_, i32>::default());
            let mut area = 0;
            for patch in &patches {
                for triangle in PatchRecord::indices().as_chunks::<3>().0 {
                    let [a, b, c] = triangle.map(|index| patch.sample(index, edge).as_i64vec2());
                    area += (c - a).perp_dot(b - a).abs();
                    for (from, to) in
                        [(a, b), (b, c), (c, a)].map(|(from, to)| (from.to_array(), to.to_array()))
                    {
                        *open.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
                    }
                }
            }
            assert_eq!(area, 2 * i64::from(edge.element_product()), "triangles overlap or fold");
            for ((from, to), _) in open.into_iter().filter(|(_, count)| *count != 0) {
                let on_rim =
                    |axis: usize| from[axis] == to[axis] && [0, edge[axis].into()].contains(&from[axis]);
                assert!(on_rim(0) || on_rim(1), "a crack from {from:?} to {to:?}");
            }
        }
    }

    #[test]
    fn far_or_unseen_ground_costs_few_patches() {
        let field = TerrainStore::default().extract(&Terrain::from_noise(256.0, 30.0, 1), None);
        let far = DVec3::new(0.0, 500.0, 900.0);
        assert_eq!(chosen(&field, far, Culling::EXACT).len(), 64);
        assert!(chosen(&field, far, Culling::ALL).len() <= 4);
        assert!(chosen(&field, DVec3::Y * 50.0, Culling::EXACT).len() <= 16);
    }
}
