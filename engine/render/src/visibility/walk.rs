//! One view's walk of the tree, nearest node first.

use std::cmp::Reverse;

use glam::{DAffine3, DMat4, Mat3, Vec3};
use longshot_scene::frame::InstanceId;
use smallvec::SmallVec;

use super::occluder::Occluder;
use super::projector::{Footprint, Projector, SNAP, rounding};
use super::tree::{Content, Item, Node, Tree};
use super::visible::Kind;
use super::{CullView, Effort, Sampling, Visibility, Visible};

/// The error on screen, in pixels, that a level of detail may have. From 0.5, a crowd of ridged shapes shows it.
const LEVEL_ERROR: f32 = 0.45;
/// Things under a pixel are dropped only until they add up to this part of the picture, so that a crowd of
/// them never vanishes.
const MOST_DROPPED_AREA: f32 = 0.002;
/// A scene of fewer triangles is drawn sooner than it is tested for occlusion.
const OCCLUSION_FROM_TRIANGLES: u64 = 4096;
/// With [`Effort::Light`]: the part of the picture's height that an occluder must span, and the faces a frame.
const LIGHT_OCCLUDERS: (f32, usize) = (0.05, 4096);

/// A node that is in view and waits its turn. The nearest is the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pending(Reverse<i32>, u32);

/// A number that sorts as the float does.
fn sortable(distance: f32) -> i32 {
    let bits = distance.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

/// No vector grows by more than this under `linear`; exact unless it shears.
fn largest_scale(linear: &Mat3) -> f32 {
    let squares = (linear.transpose() * *linear).abs();
    (squares.x_axis + squares.y_axis + squares.z_axis).max_element().sqrt()
}

struct Walk<'a> {
    scene: &'a Visibility,
    view: &'a CullView,
    only: Option<&'a dyn Fn(InstanceId) -> bool>,
    projector: Projector,
    out: &'a mut Visible,
    /// In pixels.
    least_occluder: f32,
    occluder_faces_left: usize,
    /// In square pixels.
    droppable_area: f32,
}

pub(super) fn walk(
    scene: &Visibility,
    view: &CullView,
    only: Option<&dyn Fn(InstanceId) -> bool>,
    out: &mut Visible,
) {
    out.begin(&scene.shapes);
    out.depth.reset(view);
    let [width, height] = view.size.map(|pixels| pixels as f32);
    let (least_occluder, occluder_faces_left) = match view.effort {
        _ if !view.stages.occlusion || scene.shapes.triangles() < OCCLUSION_FROM_TRIANGLES => (0.0, 0),
        Effort::Light => (LIGHT_OCCLUDERS.0 * height, LIGHT_OCCLUDERS.1),
        Effort::Thorough if view.sampling == Sampling::PixelCentres => (0.0, usize::MAX),
        Effort::Thorough => (4.0, usize::MAX),
    };
    let droppable_area = MOST_DROPPED_AREA * width * height;
    let projector = Projector::new(view);
    let mut walk =
        Walk { scene, view, only, projector, out, least_occluder, occluder_faces_left, droppable_area };
    walk.offer(Tree::ROOT);
    while let Some(Pending(_, index)) = walk.out.queue.pop() {
        walk.visit(scene.tree.node(index));
    }
    out.finish();
}

impl Walk<'_> {
    fn relative(&self, node: &Node) -> (Vec3, Vec3) {
        self.projector.relative(node.bounds.centre(), (node.bounds.size() * 0.5).as_vec3())
    }

    /// Queues a node unless it is outside the view.
    fn offer(&mut self, index: u32) {
        let node = self.scene.tree.node(index);
        if node.count == 0 {
            return;
        }
        self.out.counters.nodes_visited += 1;
        let (centre, half_size) = self.relative(node);
        if self.view.stages.frustum && self.projector.excludes(centre, half_size) {
            self.out.counters.outside += node.count;
        } else {
            self.out
                .queue
                .push(Pending(Reverse(sortable(self.projector.distance(centre, half_size))), index));
        }
    }

    fn visit(&mut self, node: &Node) {
        let (centre, half_size) = self.relative(node);
        if !node.spills && self.is_unseen(&self.projector.footprint(centre, half_size), node.count) {
            return;
        }
        match &node.content {
            Content::Branch(_, children) => children.iter().for_each(|&child| self.offer(child)),
            Content::Leaf(items) => self.visit_items(items),
        }
    }

    /// Whether a box of `count` instances can change no sample of the picture.
    #[inline]
    fn is_unseen(&mut self, footprint: &Footprint, count: u32) -> bool {
        let by_centres = self.view.stages.small_objects && self.view.sampling == Sampling::PixelCentres;
        if by_centres && footprint.misses_pixel_centres() {
            self.out.counters.too_small += count;
        } else if self.out.depth.hides(footprint) {
            self.out.counters.occluded += count;
        } else {
            return false;
        }
        true
    }

    fn visit_items(&mut self, items: &[Item]) {
        self.out.counters.instances_visited += items.len() as u32;
        let mut inside = SmallVec::<[(i32, &Item); 32]>::new();
        for item in items.iter().filter(|item| self.only.is_none_or(|only| only(InstanceId(item.id)))) {
            let (centre, half_size) = self.projector.relative(item.centre, item.half_size);
            if self.view.stages.frustum && self.projector.excludes(centre, half_size) {
                self.out.counters.outside += 1;
            } else {
                inside.push((sortable(self.projector.distance(centre, half_size)), item));
            }
        }
        inside.sort_unstable_by_key(|(distance, _)| *distance);
        inside.into_iter().for_each(|(_, item)| self.visit_item(item));
    }

    fn visit_item(&mut self, item: &Item) {
        let (centre, half_size) = self.projector.relative(item.centre, item.half_size);
        let footprint = self.projector.footprint(centre, half_size);
        if !item.spills && self.is_unseen(&footprint, 1) {
            return;
        }
        let Some(record) = &self.scene.records[item.id as usize] else { return };
        let shape = self.scene.shapes.get(record.shape);
        if !item.spills && !shape.glows && self.drops_speck(&footprint) {
            self.out.counters.too_small += 1;
            return;
        }
        let level = if self.view.stages.levels_of_detail && shape.levels.len() > 1 {
            shape.level_within(LEVEL_ERROR / (footprint.pixels_per_metre * largest_scale(&record.linear)))
        } else {
            0
        };
        let mirrored = record.linear.determinant() < 0.0;
        let kind = Kind { shape: record.shape, level, mirrored, deformed: record.deformed };
        self.out.keep(item.id, kind, &self.scene.shapes);
        let ([near, far], [nearest, farthest]) = (self.projector.depths(centre, half_size), self.out.depths);
        self.out.depths = [nearest.min(near), farthest.max(far)];

        // The occluder is part of the surface at rest and in full detail, and stands for no other.
        if self.occluder_faces_left > 0
            && level == 0
            && !record.deformed
            && footprint.size().max_element() >= self.least_occluder
            && let Some(occluder) = shape.occluder()
        {
            self.draw_occluder(occluder, item, &record.linear, mirrored);
        }
    }

    fn drops_speck(&mut self, footprint: &Footprint) -> bool {
        let size = footprint.size();
        let drops = self.view.stages.small_objects
            && self.view.sampling == Sampling::Anywhere
            && size.max_element() < 1.0
            && size.element_product() < self.droppable_area;
        if drops {
            self.droppable_area -= size.element_product();
        }
        drops
    }

    fn draw_occluder(&mut self, occluder: &Occluder, item: &Item, linear: &Mat3, mirrored: bool) {
        let (centre, half_size) = self.projector.relative(item.centre, item.half_size);
        let error = rounding((centre.abs() + half_size).element_sum());
        let margin = SNAP + error * self.projector.magnification(centre, half_size);
        let placed = DAffine3::from_mat3_translation(linear.as_dmat3(), item.centre - self.projector.eye);
        let to_pixels = self.projector.to_pixels * DMat4::from(placed);
        occluder.draw(&to_pixels, mirrored, f64::from(margin), &mut self.out.projected, &mut self.out.depth);
        self.occluder_faces_left = self.occluder_faces_left.saturating_sub(occluder.face_count());
        self.out.counters.occluders += 1;
    }
}
