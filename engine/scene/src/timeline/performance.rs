//! What a model's clips make of it at a time: one clip or a row of them, by the clock or by the way gone on a path.

use glam::DVec3;
use longshot_animation::{Blend, BonePose, Pose};

use super::Animation;
use super::gait::{Carrier, Gait};
use super::movers::Trip;
use super::properties::PropertyDriver;
use super::sequence::Cue;
use super::skeleton::Skeleton;
use crate::asset::Model;
use crate::components::Transform;

impl From<Transform> for BonePose {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation, rotation: rotation.normalize(), scale }
    }
}

/// Clips on the timeline.
pub(super) enum Score {
    /// By its index.
    Clip(usize, Animation),
    /// Never empty.
    Sequence(Vec<Cue>),
}

/// One clip's part in a pose.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) clip: usize,
    pub(super) time: f64,
    /// How much it covers the parts before it.
    pub(super) weight: f64,
    /// Whether its own travel is taken out.
    pub(super) is_on_the_spot: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Performance<'a> {
    pub(super) score: &'a Score,
    pub(super) model: &'a Model,
    pub(super) skeleton: &'a Skeleton,
    pub(super) trip: Option<&'a Trip>,
    pub(super) keyed: Option<&'a PropertyDriver>,
}

impl Performance<'_> {
    fn gait(self, clip: usize) -> Gait {
        self.skeleton.gait(self.model, clip)
    }

    /// The metres of the path that one second of `clip` covers, if it is played by the way gone.
    pub(super) fn pace(self, clip: usize) -> Option<f64> {
        let trip = self.trip.filter(|trip| trip.follow.match_stride)?;
        let measured = self.gait(clip).velocity.length() * trip.scale;
        // In a row of clips, a stride that is given by hand is not for those that stand still.
        let given = trip.follow.stride.filter(|_| measured > 0.0 || matches!(self.score, Score::Clip(..)));
        Some(given.map_or(measured, |stride| stride / self.skeleton.clips[clip].duration()))
            .filter(|pace| pace.is_normal())
    }

    /// The seconds of `clip` that the way from one time to another takes.
    fn strides(self, clip: usize, from: f64, to: f64) -> Option<f64> {
        let (pace, trip) = (self.pace(clip)?, self.trip?);
        Some((trip.gone(to, self.keyed) - trip.gone(from, self.keyed)) / pace)
    }

    /// The lowest first, which has the weight 1.
    pub(super) fn parts(self, time: f64, mut visit: impl FnMut(Part)) {
        let cues = match self.score {
            &Score::Clip(clip, ref animation) => {
                let length = self.skeleton.clips[clip].duration();
                let walked = self.strides(clip, 0.0, time).map(|seconds| seconds.rem_euclid(length));
                let time = walked.unwrap_or_else(|| animation.clip_time(time, length));
                return visit(Part { clip, time, weight: 1.0, is_on_the_spot: self.trip.is_some() });
            }
            Score::Sequence(cues) => cues,
        };
        let begun = &cues[..cues.partition_point(|cue| cue.bar.start <= time).max(1)];
        let lowest = begun.iter().rposition(|cue| cue.weight(time) >= 1.0).unwrap_or(0);
        for (index, cue) in begun.iter().enumerate().skip(lowest) {
            let weight = if index == lowest { 1.0 } else { cue.weight(time) };
            if weight > 0.0 {
                let (clip, start, now) = (cue.clip, cue.bar.start, cue.running(time));
                let played = self.strides(clip, start, now).unwrap_or((now - start) * cue.bar.speed);
                visit(Part { clip, time: cue.clip_time(played), weight, is_on_the_spot: true });
            }
        }
    }

    /// Visits each clip that has carried the figure by `time`, with the seconds of it that did. In a row, each clip goes
    /// on from where the last has come to. On a path none carries it.
    fn carriers(self, time: f64, mut visit: impl FnMut(Gait, Carrier, f64)) {
        let (Score::Sequence(cues), None) = (self.score, self.trip) else { return };
        for cue in cues.iter().take_while(|cue| cue.bar.start < time) {
            let gait = self.gait(cue.clip);
            gait.carrier.into_iter().for_each(|carrier| visit(gait, carrier, cue.carrying(time)));
        }
    }

    /// The bone of `part` that is held back, and by how much.
    fn held_back(self, part: &Part) -> Option<(usize, DVec3)> {
        let carrier = part.is_on_the_spot.then(|| self.gait(part.clip).carrier)??;
        Some((carrier.bone, carrier.velocity * part.time))
    }

    /// Writes the whole pose, with the help of a `spare` one.
    pub(super) fn pose(self, time: f64, rest: &Pose, pose: &mut Pose, spare: &mut Pose) {
        self.parts(time, |part| {
            spare.copy_from(rest);
            self.skeleton.clips[part.clip].sample(part.time, spare);
            self.held_back(&part).into_iter().for_each(|(bone, way)| spare.bones[bone].translation -= way);
            if part.weight < 1.0 { pose.mix(spare, part.weight) } else { std::mem::swap(pose, spare) }
        });
        self.carriers(time, |_, carrier, seconds| {
            pose.bones[carrier.bone].translation += carrier.velocity * seconds
        });
    }

    /// One bone of that pose.
    pub(super) fn bone(self, time: f64, index: usize, rest: BonePose) -> BonePose {
        let mut bone = rest;
        self.parts(time, |part| {
            let mut own = rest;
            self.skeleton.clips[part.clip].sample_bone(part.time, index, &mut own);
            own.translation -= self.held_back(&part).filter(|held| held.0 == index).unwrap_or_default().1;
            bone = bone.blend(&own, part.weight);
        });
        self.carriers(time, |_, carrier, seconds| {
            bone.translation += if carrier.bone == index { carrier.velocity * seconds } else { DVec3::ZERO };
        });
        bone
    }

    /// In the frame of the model's root: how far the figure has travelled, and how far its clips alone would say.
    pub(super) fn travel(self, time: f64) -> [DVec3; 2] {
        let (mut shown, mut plain) = (DVec3::ZERO, DVec3::ZERO);
        self.parts(time, |part| {
            let gait = self.gait(part.clip);
            plain = plain.lerp(gait.carrier.map_or(DVec3::ZERO, |_| gait.velocity * part.time), part.weight);
            shown = if part.is_on_the_spot { DVec3::ZERO } else { plain };
        });
        self.carriers(time, |gait, _, seconds| shown += gait.velocity * seconds);
        [shown, plain]
    }

    /// The way that its first walking clip goes.
    pub(super) fn front(self) -> Option<DVec3> {
        let way = |clip| self.gait(clip).velocity.try_normalize();
        match self.score {
            Score::Clip(clip, _) => way(*clip),
            Score::Sequence(cues) => cues.iter().find_map(|cue| way(cue.clip)),
        }
    }
}
