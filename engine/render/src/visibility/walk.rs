//! One view's walk of the tree, nearest node first.

use std::cmp::Reverse;

use glam::{DAffine3, DMat4, Mat3, Vec3};
use longshot_scene::asset::HandleKey;
use longshot_scene::frame::InstanceId;
use smallvec::SmallVec;

use super::occluder::{MAX_TRIANGLES, Occluder};
use super::projector::{Footprint, Projector, SNAP, is_mirroring, largest_scale, rounding};
use super::tree::{Content, Item, Node, Tree};
use super::{CullView, Effort, Kept, LEVEL_ERROR, NO_DETAIL, Sampling, Visibility, Visible};

/// Things under a pixel are dropped only until they add up to this part of the picture, so that a crowd of
/// them never vanishes.
const MOST_DROPPED_AREA: f32 = 0.002;
/// A mesh of more triangles than a box hides others only if it spans this many square pixels for each, up to the
/// most that an occluder takes of it.
const PIXELS_AN_OCCLUDING_TRIANGLE: f32 = 64.0;
/// In a scene of fewer triangles, small occluders cost more than they hide.
const THOROUGH_FROM_TRIANGLES: u64 = 500_000;
/// With [`Effort::Light`]: the part of the picture's height that an occluder must span, and the faces a frame.
const LIGHT_OCCLUDERS: (f32, usize) = (0.05, 4096);

/// A node that is in view and waits its turn. The nearest is the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pending(Reverse<i32>, u32);

/// A number that sorts as the float does.
pub(super) fn sortable(distance: f32) -> i32 {
    let bits = distance.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

/// What a walk asks of its caller.
pub(crate) struct Questions<'a> {
    /// Whether an instance takes part at all.
    pub takes_part: &'a dyn Fn(InstanceId) -> bool,
    /// Whether all of a mesh is drawn in full detail, given the error allowed.
    pub is_whole: &'a dyn Fn(HandleKey, f32) -> bool,
}

struct Walk<'a> {
    scene: &'a Visibility,
    view: &'a CullView,
    questions: &'a Questions<'a>,
    projector: Projector,
    out: &'a mut Visible,
    /// In pixels.
    least_occluder: f32,
    occluder_faces_left: usize,
    /// In square pixels.
    droppable_area: f32,
}

pub(super) fn walk(scene: &Visibility, view: &CullView, questions: &Questions<'_>, out: &mut Visible) {
    out.begin();
    out.depth.reset(view);
    let [width, height] = view.size.map(|pixels| pixels as f32);
    let (least_occluder, occluder_faces_left) = match () {
        () if !view.stages.occlusion || !scene.is_worth_occluding() => (0.0, 0),
        () if view.effort == Effort::Light || scene.shapes.triangles() < THOROUGH_FROM_TRIANGLES => {
            (LIGHT_OCCLUDERS.0 * height, LIGHT_OCCLUDERS.1)
        }
        () if view.sampling == Sampling::PixelCentres => (0.0, usize::MAX),
        () => (4.0, usize::MAX),
    };
    let droppable_area = MOST_DROPPED_AREA * width * height;
    let projector = Projector::new(view);
    let mut walk =
        Walk { scene, view, questions, projector, out, least_occluder, occluder_faces_left, droppable_area };
    walk.offer(Tree::ROOT);
    while let Some(Pending(_, index)) = walk.out.queue.pop() {
        walk.visit(scene.tree.node(index));
    }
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
        if self.view.tests_centres() && footprint.misses_pixel_centres() {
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
        for item in items.iter().filter(|item| (self.questions.takes_part)(InstanceId(item.id))) {
            let (centre, half_size) = self.projector.relative(item.centre, item.half_size);
            if self.view.stages.frustum && self.projector.excludes(centre, half_size) {
                self.out.counters.outside += 1;
            } else {
                inside.push((sortable(self.projector.distance(centre, half_size)), item));
            }
        }
        inside.sort_unstable_by_key(|(distance, item)| (*distance, item.id));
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
        let allowed_error = match self.view.stages.levels_of_detail {
            true => LEVEL_ERROR / (footprint.pixels_per_metre * largest_scale(&record.linear)),
            false => NO_DETAIL,
        };
        let (linear, deformed, mirrored) = (record.linear, record.deformed, is_mirroring(&record.linear));
        let bounds = if deformed { self.scene.deformed[&item.id].bounds } else { shape.bounds };
        let to_centre = linear * bounds.centre().as_vec3();
        let rounding = rounding((centre.abs() + half_size + to_centre.abs() * 2.0).element_sum());
        self.out.kept.push(Kept {
            slot: InstanceId(item.id),
            mesh: shape.key,
            shape: record.shape,
            linear,
            origin: centre - to_centre,
            rounding,
            allowed_error,
            mirrored,
            deformed,
        });
        self.out.counters.drawn += 1;
        let ([near, far], [nearest, farthest]) = (self.projector.depths(centre, half_size), self.out.depths);
        self.out.depths = [nearest.min(near), farthest.max(far)];

        // The occluder is part of the surface at rest and in full detail, and stands for no other.
        if self.occluder_faces_left > 0
            && !deformed
            && footprint.size().max_element() >= self.least_occluder
            && (shape.triangles <= 12
                || footprint.size().element_product()
                    >= shape.triangles.min(MAX_TRIANGLES as u32) as f32 * PIXELS_AN_OCCLUDING_TRIANGLE)
            && (self.questions.is_whole)(shape.key, allowed_error)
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
    }
}
