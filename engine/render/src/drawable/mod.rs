//! The door for things that are not meshes: each kind keeps, culls and draws its own.

mod placed;
mod recipe;

use std::any::Any;
use std::sync::Arc;

use longshot_gpu::{Bind, Frame, RenderPass, Result};
use longshot_scene::Bounds;
use longshot_scene::frame::{Delta, InstanceId, Look};

use crate::camera::Camera;
use crate::draws::Tools;
use crate::pipelines::Output;
use crate::rays::Traced;
use crate::resident::{Slots, Textures};
use crate::visibility::CullView;
pub(crate) use placed::Placed;
pub(crate) use recipe::Recipe;

/// How many images of the picture behind it a clear drawable is given; see `passes/clear.rs`.
pub(crate) const BEHIND: usize = 4;

/// Makes one for a renderer.
pub(crate) type Maker = Arc<dyn Fn() -> Box<dyn Drawable> + Send + Sync>;

/// All the things of one kind in a resident scene. They go by slots as instances do.
pub(crate) trait Drawable: Send {
    /// Follows its extractor's part of `delta`, and tells `changed` where things were and where they are.
    fn apply(&mut self, delta: &Delta, slots: &mut Slots, changed: &mut dyn FnMut(Bounds));

    /// Adds the bytes uploaded to `sent`.
    fn upload(&mut self, frame: &mut Frame, textures: &mut Textures, sent: &mut u64) -> Result<()>;

    /// Readies what depends on the eye or the time, before each picture. Returns whether its things have changed
    /// shape, which makes every view and shadow map stale.
    fn follow(&mut self, _: &mut Frame, _: &mut Textures, _: &Occasion<'_>, _sent: &mut u64) -> Result<bool> {
        Ok(false)
    }

    /// Whether another time makes its picture out of date.
    fn moves_with_time(&self) -> bool {
        false
    }

    /// Whether it is drawn over all that is opaque, and casts no shadows.
    fn is_clear(&self) -> bool {
        false
    }

    /// Differs whenever `follow` has given its things other triangles for another eye. Suns' shadow maps are then stale.
    fn detail(&self) -> u64 {
        0
    }

    /// Holds all of them.
    fn bounds(&self) -> Bounds;

    fn bounds_of(&self, slot: InstanceId) -> Option<Bounds>;

    /// Notes in `chosen` what `view` draws of those that `only` accepts; `None` if that is nothing.
    fn cull(&self, view: &CullView, only: &dyn Fn(InstanceId) -> bool, chosen: &mut Chosen) -> Option<Seen>;

    /// Its things for rays, in the detail that suits `view`, and on every side of it.
    fn traced(&mut self, view: &CullView) -> Vec<Traced>;

    /// Draws what was chosen. A pass that shades gives its set 0 as `lit`, followed for a clear drawable
    /// by the images behind it.
    fn record(
        &self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        chosen: &Chosen,
        camera: &Camera,
        output: Output,
        lit: Option<&[Bind<'_>]>,
    ) -> Result<()>;
}

/// The picture that is about to be drawn.
pub(crate) struct Occasion<'a> {
    pub view: CullView,
    pub look: &'a Look,
    pub time: f64,
    pub is_traced: bool,
    /// Whether it must have all its detail now.
    pub waits: bool,
}

/// What a view sees of a drawable.
pub(crate) struct Seen {
    /// The least and greatest distance along the view axis.
    pub depths: [f32; 2],
    pub triangles: u64,
}

/// A drawable's own list for one view, which keeps its memory from frame to frame.
#[derive(Default)]
pub(crate) struct Chosen(Option<Box<dyn Any + Send>>);

impl Chosen {
    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        self.0.as_ref()?.downcast_ref()
    }

    /// `None` if it holds another drawable's list.
    pub(crate) fn get_or_default<T: Any + Send + Default>(&mut self) -> Option<&mut T> {
        self.0.get_or_insert_with(|| Box::new(T::default())).downcast_mut()
    }
}
