//! Levels of detail: ever fewer triangles, each level with its measured error. They know nothing of Vulkan.
//!
//! A large geometry's finer levels are cut into clusters, so that each part of it can be drawn at a level of its
//! own. Its coarser levels, and all those of a small geometry, are drawn whole.

mod clusters;
mod jobs;
mod piece;
mod stored;
#[cfg(test)]
mod tests;

use longshot_scene::asset::{Geometry, Topology};

use crate::layout::Layout;
pub(crate) use clusters::{Cluster, CutLevel, Sphere};
pub(crate) use jobs::Jobs;
pub(crate) use piece::Piece;
use piece::Simplifier;

/// A level of more triangles than this is cut into clusters.
pub(crate) const CUT_FROM: usize = 32_768;
/// The error of full detail: less than any view allows.
pub(crate) const NO_ERROR: f32 = -1.0;
/// A geometry of fewer triangles is cheap enough as it is.
const LEAST_TRIANGLES: usize = 128;
const COARSEST_TRIANGLES: usize = 16;
/// How much of the level before each whole level aims to keep.
const KEPT_PERCENT: usize = 55;
/// A level that keeps more than this part of the one before is not worth its memory.
const LEAST_GAIN: f64 = 0.8;
/// The most numbers of a vertex that the simplifier takes beside its position.
const MOST_ATTRIBUTES: usize = 32;
/// The simplifier squares lengths in binary32.
const LARGEST_RADIUS: f64 = 1e15;

#[derive(Default, PartialEq)]
pub(crate) struct Detail {
    /// The vertices that `cut` numbers after the geometry's own.
    pub added: Piece,
    /// From full detail on; empty for a small geometry.
    pub cut: Vec<CutLevel>,
    /// Ever coarser, after those.
    pub whole: Vec<Piece>,
}

impl Detail {
    /// Skinned and morphed geometries get none: their error at rest says nothing of a pose.
    pub(crate) fn suits(geometry: &Geometry) -> bool {
        geometry.topology == Topology::Triangles
            && geometry.triangle_count() >= LEAST_TRIANGLES
            && geometry.joints.is_empty()
            && geometry.morph_targets.is_empty()
            && geometry.bounds().radius() < LARGEST_RADIUS
            && Layout::of(geometry).weights().len() <= MOST_ATTRIBUTES
    }

    /// `None` if it stopped being `wanted`.
    fn build(geometry: &Geometry, wanted: &(dyn Fn() -> bool + Sync)) -> Option<Self> {
        let _span = tracing::debug_span!("Levels of detail").entered();
        let simplifier = Simplifier::new(geometry);
        let mut detail = Self::default();
        let source = if geometry.triangle_count() > CUT_FROM {
            clusters::build(&simplifier, &mut detail, wanted)?
        } else {
            simplifier.gather(geometry.indices.iter().copied(), &detail.added).0
        };
        // Errors add up from level to level, so each is made from the same source.
        while source.triangles() <= CUT_FROM {
            let last = detail.whole.last().unwrap_or(&source);
            let target = last.triangles() * KEPT_PERCENT / 100;
            if target < COARSEST_TRIANGLES {
                break;
            }
            let mut level = simplifier.simplify(&source, target).0;
            if level.indices.is_empty() || level.triangles() as f64 > last.triangles() as f64 * LEAST_GAIN {
                break;
            }
            level.error = level.error.max(last.error);
            detail.whole.push(level);
        }
        Some(detail)
    }
}
