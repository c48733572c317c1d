//! The components that hold authored keys.

use glam::{DQuat, DVec3};
use longshot_animation as kernel;
use longshot_ecs::{Component, EntityRef, Reflect};
use rustc_hash::FxHashMap;

/// Flies a Camera through keys on the timeline. Places are in the frame of the camera's parent.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct CameraTrack {
    /// What happens after the last key.
    pub wrap: Wrap,
    /// In the order in which they are passed.
    pub keys: Vec<CameraKey>,
}

/// A place on a camera track, and the way there from the key before. What is left out stays as it was.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct CameraKey {
    /// Where the camera is.
    #[reflect(unit = "m", min = -1e15, max = 1e15)]
    pub position: DVec3,
    /// Which way it faces.
    pub rotation: Option<DQuat>,
    /// What it looks at all the way here, in place of the rotation.
    pub look_at: Option<LookAt>,
    /// A point to sweep round by the shortest arc.
    #[reflect(unit = "m", min = -1e15, max = 1e15)]
    pub pivot: Option<DVec3>,
    /// Replaces the Camera's vertical field of view.
    #[reflect(unit = "°", min = 0.01, max = 179.0)]
    pub fov: Option<f64>,
    /// Replaces the scene's focus distance.
    #[reflect(unit = "m", min = 1e-4, max = 1e13)]
    pub focus_distance: Option<f64>,
    /// Replaces the scene's exposure.
    #[reflect(unit = "EV", min = -30.0, max = 40.0)]
    pub exposure: Option<f64>,
    /// The time from the key before; 0 is a cut. The first key is always at 0.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub duration: f64,
    /// How the speed changes on the way here. A smooth run takes that of its last key.
    pub easing: Easing,
    /// The shape of the way here.
    pub path: PathShape,
    /// How far away what it shows is. A zoom to or from here needs that, or a look-at point.
    #[reflect(unit = "m", min = 1e-6, max = 1e15)]
    pub depth: Option<f64>,
}

impl CameraKey {
    /// The time between keys unless another is given.
    pub const DEFAULT_DURATION: f64 = 3.0;
}

impl Default for CameraKey {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            rotation: None,
            look_at: None,
            pivot: None,
            fov: None,
            focus_distance: None,
            exposure: None,
            duration: Self::DEFAULT_DURATION,
            easing: Easing::default(),
            path: PathShape::default(),
            depth: None,
        }
    }
}

/// What a camera key looks at.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(untagged)]
pub enum LookAt {
    /// A fixed point.
    Point(DVec3),
    /// The centre of an entity, wherever it moves.
    Entity(EntityRef),
}

/// The shape of the way between two camera keys.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PathShape {
    /// A line, or an arc round the pivot.
    #[default]
    Straight,
    /// A curve that passes through its keys without stopping.
    Smooth,
    /// Crosses orders of magnitude at an even apparent speed, as from orbit to a doorstep.
    Zoom,
}

/// What a track does after its last key.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// Waits at the end.
    #[default]
    Once,
    /// Starts again.
    Loop,
    /// Runs back to the start, then forward again.
    PingPong,
}

impl Wrap {
    /// The time that one cycle takes, for keys that span `duration`.
    pub fn cycle(self, duration: f64) -> f64 {
        if self == Self::PingPong { 2.0 * duration } else { duration }
    }
}

impl From<Wrap> for kernel::Wrap {
    fn from(wrap: Wrap) -> Self {
        match wrap {
            Wrap::Once => Self::Once,
            Wrap::Loop => Self::Loop,
            Wrap::PingPong => Self::PingPong,
        }
    }
}

/// How the speed changes between two keys.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Easing {
    /// Constant speed.
    #[default]
    Linear,
    /// Starts and ends at rest.
    Natural,
    /// Starts and ends at rest, very gently.
    ExtraSmooth,
    /// Starts at rest.
    EaseIn,
    /// Ends at rest.
    EaseOut,
    /// Runs past the key and settles back.
    Overshoot,
    /// A cubic Bézier curve with the control points x1, y1, x2, y2.
    Bezier([f64; 4]),
    /// Holds, then jumps.
    Step,
}

impl From<Easing> for kernel::Easing {
    fn from(easing: Easing) -> Self {
        match easing {
            Easing::Linear => Self::Linear,
            Easing::Natural => Self::Natural,
            Easing::ExtraSmooth => Self::ExtraSmooth,
            Easing::EaseIn => Self::EaseIn,
            Easing::EaseOut => Self::EaseOut,
            Easing::Overshoot => Self::Overshoot,
            Easing::Bezier(points) => Self::Bezier(points),
            Easing::Step => Self::Step,
        }
    }
}

/// Changes numbers, vectors, colours and rotations of the entity's other components along the timeline.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Keyframes {
    /// One for each keyed property.
    pub tracks: Vec<PropertyTrack>,
}

/// The keys of one property.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct PropertyTrack {
    /// Such as `PointLight.lumens`, `Transform.translation.y` or `Visible`.
    pub property: String,
    /// What happens after the last key.
    pub wrap: Wrap,
    /// In any order.
    pub keys: Vec<PropertyKey>,
}

impl PropertyTrack {
    /// The time of the last key.
    pub fn duration(&self) -> f64 {
        self.keys.iter().map(|key| key.time).fold(0.0, f64::max)
    }
}

/// The value of a property at a time.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct PropertyKey {
    /// When.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub time: f64,
    /// The property's numbers: one, or those of a vector, colour or quaternion. A rotation may have its angles about
    /// X, Y and Z instead, in degrees, which count whole turns.
    pub value: Vec<f64>,
    /// How the speed changes on the way here.
    pub easing: Easing,
    /// How the curve passes through it.
    pub tangents: Tangents,
}

/// How a property's curve passes through a key.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub enum Tangents {
    /// As the easings on either side have it.
    #[default]
    Eased,
    /// Without stopping or overshooting, and at rest where it turns back.
    Smooth,
    /// At slopes of its own.
    Slopes(Slopes),
}

/// How fast each of a key's numbers changes, in its units a second. For a rotation they are those of its angles.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Slopes {
    /// Just before the key.
    pub arriving: Vec<f64>,
    /// Just after it.
    pub leaving: Vec<f64>,
}

impl CameraTrack {
    /// The time of the last key.
    pub fn duration(&self) -> f64 {
        self.times().last().unwrap_or(0.0)
    }

    /// The time of each key.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.keys.iter().enumerate().scan(0.0, |time, (index, key)| {
            *time += if index == 0 { 0.0 } else { key.duration };
            Some(*time)
        })
    }

    /// The times at which the picture jumps, in the cycles on either side of `time` and in its own.
    pub fn cuts_near(&self, time: f64) -> Vec<f64> {
        let jumps = |key: &CameraKey| key.duration == 0.0 || key.easing == Easing::Step;
        let mut cuts: Vec<_> = self
            .keys
            .iter()
            .zip(self.times())
            .skip(1)
            .filter(|(key, _)| jumps(key))
            .map(|(_, at)| at)
            .collect();
        let cycle = self.wrap.cycle(self.duration());
        match self.wrap {
            Wrap::Loop
                if self.keys.first().map(|key| key.position) != self.keys.last().map(|key| key.position) =>
            {
                cuts.push(0.0)
            }
            Wrap::PingPong => cuts.extend(cuts.clone().into_iter().map(|at| cycle - at)),
            _ => {}
        }
        if self.wrap == Wrap::Once || cycle == 0.0 {
            return cuts;
        }
        let own = (time / cycle).floor();
        [own - 1.0, own, own + 1.0]
            .into_iter()
            .flat_map(|round| cuts.iter().map(move |at| round * cycle + at))
            .collect()
    }

    /// The track prepared for sampling. A look-at entity is numbered by the first key that names it.
    pub fn path(&self) -> kernel::camera::CameraPath {
        kernel::camera::CameraPath::new(self.path_keys(), self.wrap.into())
    }

    /// Retimes the keys so that the camera moves at one speed, and takes as long as before.
    pub fn even_speed(&mut self) {
        let mut even = self.path_keys();
        kernel::camera::CameraPath::even_speed(&mut even, self.wrap.into());
        for (key, even) in self.keys.iter_mut().zip(even) {
            key.duration = even.duration;
            key.easing = Easing::Linear;
            if even.smooth && !even.zoom {
                key.path = PathShape::Smooth;
            }
        }
    }

    fn path_keys(&self) -> Vec<kernel::camera::PathKey> {
        let mut numbers = FxHashMap::default();
        let convert = |(index, key): (usize, &CameraKey)| kernel::camera::PathKey {
            position: key.position,
            orientation: key.rotation.map(DQuat::normalize),
            look_at: key.look_at.map(|look_at| match look_at {
                LookAt::Point(point) => kernel::camera::LookAt::Point(point),
                LookAt::Entity(target) => {
                    kernel::camera::LookAt::Target(*numbers.entry(target.0).or_insert(index))
                }
            }),
            pivot: key.pivot,
            fov: key.fov,
            focus_distance: key.focus_distance,
            exposure: key.exposure,
            duration: key.duration,
            easing: key.easing.into(),
            smooth: key.path == PathShape::Smooth,
            zoom: key.path == PathShape::Zoom,
            depth: key.depth,
        };
        self.keys.iter().enumerate().map(convert).collect()
    }
}

/// Among several cameras, this is the one that Play, Preview and `render` use where there are no Shots.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct MainCamera;
