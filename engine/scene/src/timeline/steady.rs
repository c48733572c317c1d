//! Where a camera looks when it watches a figure.
//!
//! The middle of a walker's bounds swings with its limbs. So each clip is measured once for the course that the
//! figure takes through it, without the stride, and a camera follows that. A clip that walks on the spot has a course
//! of one point. What a clip moves in one piece is followed exactly, as is any motion of the model as a whole.

use std::cell::RefCell;

use glam::{DAffine3, DVec3};
use longshot_ecs::{Component, Entity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::animator::Drivers;
use super::models::ModelDriver;
use super::{Keyframes, centre_of};
use crate::asset::{self, Handle};
use crate::components::{Hidden, Mesh, Skin, Transform};
use crate::frame::Deformation;
use crate::{Bounds, ModelInstance, Scene};

const SAMPLES_PER_SECOND: f64 = 30.0;
/// A longer clip is measured less often.
const MOST_SAMPLES: f64 = 20_000.0;
/// The standard deviation of the smoothing. It takes out 99% of a swing that comes once a second.
const SMOOTHING_SECONDS: f64 = 0.5;
/// How far a figure may stray from its course, in diagonals of its bounds.
const LEEWAY: f64 = 0.25;

/// The course of each watched entity through each clip; `None` where it is followed exactly.
pub(super) type Courses = RefCell<FxHashMap<(Entity, usize), Option<Course>>>;

#[derive(Clone, Copy)]
pub(super) struct Steady<'a> {
    pub(super) models: &'a Drivers<ModelDriver>,
    pub(super) courses: &'a Courses,
}

impl Steady<'_> {
    /// As [`centre_of`], with every figure on its course.
    pub(super) fn centre_of(self, scene: &Scene, target: Entity) -> DVec3 {
        let world = scene.world();
        if self.models.is_empty() {
            return centre_of(scene, target);
        }
        let root = ModelInstance::root_of(world, target);
        if let Some(bounds) = root.and_then(|root| self.bounds(scene, root, target)) {
            return bounds.centre();
        }
        let (mut all, mut figure) = (Bounds::EMPTY, None);
        for entity in world.subtree(target) {
            if figure.is_some_and(|figure| world.is_within(entity, figure)) {
                continue;
            }
            let steady = self.bounds(scene, entity, entity).inspect(|_| figure = Some(entity));
            let solid = || Some(scene.solid(entity)?.bounds().transformed(&scene.world_transform(entity)));
            let own = steady.or_else(solid).or_else(|| Some(scene.stage.placed(entity)?.bounds()));
            all = all.union(own.unwrap_or_default());
        }
        all.non_empty().map_or_else(|| centre_of(scene, target), |all| all.centre())
    }

    /// Of `part`, which is or is under the model at `root`. `None` if its own bounds will do.
    fn bounds(self, scene: &Scene, root: Entity, part: Entity) -> Option<Bounds> {
        let driver =
            self.models.get(&root).filter(|driver| !driver.playing.is_empty() && !scene.is_hidden(part))?;
        let mut courses = self.courses.borrow_mut();
        let (mut centre, mut half_size, mut total) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for &(clip, time, share) in &driver.playing {
            let measure = || Some(Course::new(&Figure::new(scene, driver, root, part)?, driver, clip));
            let course = courses.entry((part, clip)).or_insert_with(measure).as_ref()?;
            centre += course.at(time) * share;
            half_size += course.half_size * share;
            total += share;
        }
        (total > 0.0).then(|| {
            Bounds::around(centre / total + driver.drift, half_size / total)
                .transformed(&scene.world_transform(root))
        })
    }
}

/// Where a figure's middle is during one clip, in the frame of the model's root.
pub(super) struct Course {
    centres: Vec<DVec3>,
    seconds_apart: f64,
    half_size: DVec3,
}

impl Course {
    fn new(figure: &Figure, driver: &ModelDriver, clip: usize) -> Self {
        let clip = &driver.clips()[clip];
        let steps = (clip.duration() * SAMPLES_PER_SECOND).ceil().clamp(1.0, MOST_SAMPLES);
        let seconds_apart = (clip.duration() / steps).max(1e-9);
        let mut pose = driver.rest.clone();
        let measure = |step: u32| {
            clip.sample(f64::from(step) * seconds_apart, &mut pose);
            figure.bounds(&pose)
        };
        let boxes: Vec<_> = (0..=steps as u32).map(measure).collect();
        let mean = |of: fn(&Bounds) -> DVec3| boxes.iter().map(of).sum::<DVec3>() / boxes.len() as f64;
        let (middle, size) = (mean(Bounds::centre), mean(Bounds::size));
        let centres: Vec<_> = boxes.iter().map(Bounds::centre).collect();

        let leeway = LEEWAY * size.length();
        let comes_back = centres[0].distance(centres[centres.len() - 1]) <= 0.1 * leeway;
        let centres = if comes_back && centres.iter().all(|centre| centre.distance(middle) <= leeway) {
            vec![middle]
        } else {
            let is_cycle = is_cycle(&boxes, &centres);
            let steady = |(at, &centre): (usize, &DVec3)| {
                let shift = smoothing(&centres, is_cycle, at, SMOOTHING_SECONDS / seconds_apart);
                centre + shift.clamp_length_max(leeway)
            };
            centres.iter().enumerate().map(steady).collect()
        };
        Self { centres, seconds_apart, half_size: size / 2.0 }
    }

    fn at(&self, time: f64) -> DVec3 {
        let (place, last) = (time / self.seconds_apart, self.centres.len() - 1);
        let before = (place as usize).min(last);
        let (from, to) = (self.centres[before], self.centres[last.min(before + 1)]);
        from + (to - from) * place.fract()
    }
}

/// Whether a clip ends with the shape and the pace that it starts with, as whole strides do.
fn is_cycle(boxes: &[Bounds], centres: &[DVec3]) -> bool {
    let (last, size) = (centres.len() - 1, boxes[0].size());
    let fastest = centres.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max);
    size.distance(boxes[last].size()) <= 0.02 * size.length()
        && (centres[1] - centres[0]).distance(centres[last] - centres[last - 1]) <= 0.25 * fastest
}

/// The way from the point `at` to the line fitted to those round it, weighted by a bell of `width` points. Unlike a
/// mean, that does not lag at the ends. A cycle has no ends: it goes on from where it has come to.
fn smoothing(points: &[DVec3], is_cycle: bool, at: usize, width: f64) -> DVec3 {
    let (reach, last) = ((4.0 * width).min(1e3) as i64, points.len() as i64 - 1);
    let travel = points[last as usize] - points[0];
    let (mut total, mut offsets, mut squares, mut values, mut products) =
        (0.0, 0.0, 0.0, DVec3::ZERO, DVec3::ZERO);
    for index in
        (at as i64 - reach..=at as i64 + reach).filter(|index| is_cycle || (0..=last).contains(index))
    {
        let point = points[index.rem_euclid(last) as usize] + travel * index.div_euclid(last) as f64;
        let (offset, value) = (index as f64 - at as f64, point - points[at]);
        let weight = (-0.5 * (offset / width).powi(2)).exp();
        total += weight;
        offsets += weight * offset;
        squares += weight * offset * offset;
        values += weight * value;
        products += weight * offset * value;
    }
    let spread = total * squares - offsets * offsets;
    if spread > 0.0 { (squares * values - offsets * products) / spread } else { DVec3::ZERO }
}

/// A model's instance as authored, and the meshes of it that are watched.
struct Figure {
    /// Parents first; the first is the root.
    links: Vec<Link>,
    meshes: Vec<Piece>,
}

/// A mesh, its link, and the link and inverse bind matrix of each of its joints.
type Piece = (Handle<asset::Mesh>, usize, Vec<(usize, DAffine3)>);

struct Link {
    parent: usize,
    local: DAffine3,
    /// Its place in the pose.
    bone: Option<usize>,
    /// The nearest bone at or above it.
    carrier: Option<usize>,
    is_watched: bool,
    is_hidden: bool,
}

impl Figure {
    /// `None` if `part` moves in one piece, or if keys move the model's parts where its clips do not say.
    fn new(scene: &Scene, driver: &ModelDriver, root: Entity, part: Entity) -> Option<Self> {
        let (world, instance) = (scene.world(), scene.model_instance(root)?);
        let bones: FxHashMap<_, _> =
            driver.bones.iter().enumerate().filter_map(|(at, bone)| Some(((*bone)?, at))).collect();
        let (mut links, mut places) = (Vec::<Link>::new(), FxHashMap::default());
        for entity in world.subtree(root) {
            let is_keyed = |keys: &Keyframes| {
                keys.tracks.iter().any(|track| track.property.starts_with(Transform::NAME))
            };
            if entity != root && world.get::<Keyframes>(entity).is_some_and(|keys| is_keyed(&keys)) {
                return None;
            }
            let parent = world.parent(entity).and_then(|parent| places.get(&parent).copied()).unwrap_or(0);
            let (above, bone) = (links.get(parent), bones.get(&entity).copied());
            let local =
                world.cloned::<Transform>(entity).filter(|_| entity != root).unwrap_or(Transform::IDENTITY);
            places.insert(entity, links.len());
            links.push(Link {
                parent,
                local: local.to_affine(),
                bone,
                carrier: bone.or(above.and_then(|above| above.carrier)),
                is_watched: entity == part || above.is_some_and(|above| above.is_watched),
                is_hidden: world.has::<Hidden>(entity) || above.is_some_and(|above| above.is_hidden),
            });
        }

        let (mut meshes, mut carriers, mut morphs) = (Vec::new(), FxHashSet::default(), false);
        for (entity, link) in
            world.subtree(root).zip(0..).filter(|&(_, at)| links[at].is_watched && !links[at].is_hidden)
        {
            let drawn =
                |mesh: &Mesh| scene.assets().model(&mesh.model)?.meshes.get(mesh.index as usize).cloned();
            let Some(mesh) = world.get::<Mesh>(entity).and_then(|mesh| drawn(&mesh)) else { continue };
            let skin =
                world.get::<Skin>(entity).filter(|_| ModelInstance::root_of(world, entity) == Some(root));
            let skin = skin.and_then(|skin| instance.model.skins.get(skin.index as usize));
            let place = |&joint: &u32| {
                instance.node(joint).and_then(|joint| places.get(&joint).copied()).unwrap_or(link)
            };
            let joints: Vec<_> = skin
                .into_iter()
                .flat_map(|skin| skin.joints.iter().map(place).zip(skin.inverse_binds.iter().copied()))
                .collect();
            carriers.extend(joints.iter().map(|&(joint, _)| links[joint].carrier));
            carriers.extend(joints.is_empty().then_some(links[link].carrier));
            morphs |= !mesh.morph_weights.is_empty() && !driver.morphs.is_empty();
            meshes.extend((!mesh.bounds().is_empty()).then_some((mesh, link, joints)));
        }
        (!meshes.is_empty() && (carriers.len() > 1 || morphs)).then_some(Self { links, meshes })
    }

    /// In the frame of the root, with no morph applied.
    fn bounds(&self, pose: &longshot_animation::Pose) -> Bounds {
        let mut frames = Vec::<DAffine3>::with_capacity(self.links.len());
        for link in &self.links {
            let local = link.bone.map(|bone| pose.bones[bone]).map_or(link.local, |bone| {
                DAffine3::from_scale_rotation_translation(bone.scale, bone.rotation, bone.translation)
            });
            frames.push(frames.get(link.parent).map_or(local, |parent| *parent * local));
        }
        let of_mesh = |(mesh, link, joints): &Piece| {
            let Some(&(first, _)) = joints.first() else { return mesh.bounds().transformed(&frames[*link]) };
            // Joint matrices are binary32, so they are measured from nearby.
            let near = DAffine3::from_translation(frames[first].translation);
            let joints =
                joints.iter().map(|&(joint, unbind)| (near.inverse() * frames[joint] * unbind).as_affine3a());
            mesh.posed_bounds(&Deformation { joints: joints.collect(), ..Deformation::default() })
                .transformed(&near)
        };
        self.meshes.iter().map(of_mesh).collect()
    }
}
