//! Passes, drawables and surface shaders from outside the renderer.
//!
//! A pass is a function, called for each entity that has its parameters. What it makes on the device is kept
//! for it by name, by the renderer and the view, so it needs no code for a resize or a lost device.

mod drawable;
mod library;
mod pass;
mod pieces;
mod programs;
mod surfaces;
pub(crate) mod things;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DAffine3;
use longshot_gpu::{Error, Image, Result};
use longshot_scene::frame::{Delta, Extracted, InstanceId};
use rustc_hash::FxHashMap;

use crate::passes::Context;
use crate::uniforms::Uniforms;
use crate::{DebugView, Extensions, Target};
pub use drawable::{Drawable, Piece, Sketch, Viewer};
pub(crate) use library::Library;
pub use library::ShaderSource;
pub use pass::CustomPass;
use programs::Programs;
pub use surfaces::Member;
pub(crate) use surfaces::{FIRST_OUTSIDE, SurfaceShaders};

/// Where in the frame a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Point {
    /// On each sample's light, after the surfaces and before depth of field, bloom and tone mapping.
    Radiance,
    /// On the finished sRGB picture, under the editor's grid and outlines.
    Picture,
}

/// Plain data that a pass's shaders see as the uniform block `params`.
pub trait Parameters: Send + Sync + 'static {
    /// The GLSL that declares the block, at binding 2.
    fn declaration() -> String;

    /// Its fields, for a surface shader. Each has 16 of the bytes.
    fn members() -> Vec<Member> {
        Vec::new()
    }

    /// The block's contents.
    fn bytes(&self) -> &[u8];
}

/// The images that a pass may read at its point.
pub(crate) struct Inputs<'a> {
    pub radiance: &'a Image,
    /// From [`Point::Picture`] on.
    pub picture: Option<&'a Image>,
    pub depth: &'a Image,
    pub uniforms: &'a Uniforms,
}

/// What the passes keep for one view, by pass and entity.
#[derive(Default)]
pub(crate) struct ViewResources {
    owned: FxHashMap<(usize, InstanceId), pass::Resources>,
    /// Whether a pass has said that the picture is out of date.
    pub(crate) wants_redraw: bool,
}

type Draw<P> = Arc<dyn Fn(&mut CustomPass<'_>, &P) -> Result<()> + Send + Sync>;

/// Makes a pass's list of entities for one renderer.
pub(crate) type Maker = Arc<dyn Fn() -> Entry + Send + Sync>;

pub(crate) fn maker<P: Parameters>(name: &'static str, point: Point, draw: Draw<P>) -> Maker {
    let declarations =
        ["", "#define IN_TILES\n"].map(|switch| Arc::from(format!("{switch}{}", P::declaration())));
    Arc::new(move || Entry {
        name,
        point,
        declarations: declarations.clone(),
        users: Box::new(Users { draw: draw.clone(), entities: BTreeMap::new() }),
    })
}

pub(crate) struct Entry {
    name: &'static str,
    point: Point,
    /// Of the parameters: for a whole picture, and for a tile.
    declarations: [Arc<str>; 2],
    users: Box<dyn AnyUsers>,
}

struct Users<P> {
    draw: Draw<P>,
    entities: BTreeMap<InstanceId, Extracted<P>>,
}

/// One entity's run of a pass.
struct Run<'a> {
    id: InstanceId,
    transform: &'a DAffine3,
    parameters: &'a [u8],
    draw: &'a dyn Fn(&mut CustomPass<'_>) -> Result<()>,
}

trait AnyUsers: Send {
    fn apply(&mut self, delta: &Delta);
    fn has(&self, id: InstanceId) -> bool;
    fn is_empty(&self) -> bool;
    fn each(&self, visit: &mut dyn FnMut(Run<'_>) -> Result<()>) -> Result<()>;
}

impl<P: Parameters> AnyUsers for Users<P> {
    fn apply(&mut self, delta: &Delta) {
        if delta.reset {
            self.entities.clear();
        }
        for (id, extracted) in delta.extracts.of::<P>() {
            self.entities.remove(id);
            self.entities.extend(extracted.clone().map(|extracted| (*id, extracted)));
        }
    }

    fn has(&self, id: InstanceId) -> bool {
        self.entities.contains_key(&id)
    }

    fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    fn each(&self, visit: &mut dyn FnMut(Run<'_>) -> Result<()>) -> Result<()> {
        // In an order that survives saving.
        let mut entities: Vec<_> = self.entities.iter().collect();
        entities.sort_by_key(|(_, extracted)| extracted.uuid);
        entities.into_iter().try_for_each(|(&id, Extracted { data, transform, .. })| {
            visit(Run { id, transform, parameters: data.bytes(), draw: &|pass| (self.draw)(pass, data) })
        })
    }
}

/// The custom passes of one renderer.
pub(crate) struct CustomPasses {
    entries: Vec<Entry>,
    pub(crate) programs: Programs,
    time: f64,
    /// Why a pass was left out of the last picture.
    pub(crate) problem: Option<String>,
}

impl CustomPasses {
    pub(crate) fn new(extensions: &Extensions) -> Self {
        let entries = extensions.passes.iter().map(|make| make()).collect();
        Self { entries, programs: Programs::new(extensions.shaders.clone()), time: 0.0, problem: None }
    }

    /// Returns whether the time alone makes pictures out of date.
    pub(crate) fn apply(&mut self, delta: &Delta) -> bool {
        self.entries.iter_mut().for_each(|entry| entry.users.apply(delta));
        std::mem::replace(&mut self.time, delta.time) != delta.time
            && self.entries.iter().any(|entry| !entry.users.is_empty())
    }

    pub(crate) fn runs_at(&self, point: Point) -> bool {
        self.entries.iter().any(|entry| entry.point == point && !entry.users.is_empty())
    }

    /// The passes' own images, numbered where several entities have one of a name.
    pub(crate) fn named_images<'t>(&self, target: &'t Target) -> impl Iterator<Item = (String, &'t Image)> {
        let (mut users, mut counts) = (Vec::from_iter(&target.custom.owned), FxHashMap::default());
        users.sort_by_key(|(key, _)| **key);
        users.into_iter().flat_map(move |(&(index, _), resources)| {
            let count = *counts.entry(index).and_modify(|count| *count += 1).or_insert(1);
            let pass = self.entries[index].name;
            let pass = if count > 1 { format!("{pass} {count}") } else { pass.into() };
            resources.images.iter().map(move |(name, image)| (format!("{pass}: {name}"), image))
        })
    }

    /// The name of a pass that keeps images or buffers in `target`. What those mean for a tile cannot be known.
    pub(crate) fn user_of_resources(&self, target: &Target) -> Option<&'static str> {
        let users = target.custom.owned.iter().filter(|(_, resources)| !resources.is_empty());
        users.map(|((index, _), _)| self.entries[*index].name).min()
    }

    pub(crate) fn draw(
        &mut self,
        cx: &mut Context<'_>,
        target: &mut Target,
        point: Point,
        inputs: &Inputs<'_>,
    ) -> Result<()> {
        let Self { entries, programs, time, problem } = self;
        let ViewResources { owned, wants_redraw } = &mut target.custom;
        owned.retain(|&(index, id), _| entries.get(index).is_some_and(|entry| entry.users.has(id)));
        if cx.plan.options.debug != DebugView::None || cx.holds() {
            return Ok(());
        }
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.point == point) {
            let drawn = entry.users.each(&mut |run| {
                let setting = pass::Setting {
                    entry,
                    inputs,
                    run: &run,
                    time: *time,
                    plan: cx.plan,
                    fixtures: cx.fixtures,
                };
                cx.frame.label(entry.name, |frame| {
                    let resources = owned.entry((index, run.id)).or_default();
                    let mut pass = CustomPass::new(frame, setting, programs, resources, &mut target.images);
                    (run.draw)(&mut pass)?;
                    *wants_redraw |= pass.wants_redraw && !pass.is_unbuilt;
                    if pass.is_unbuilt {
                        *resources = Default::default();
                    }
                    Ok(())
                })
            });
            match drawn {
                Err(error @ (Error::Shader(_) | Error::Invalid(_) | Error::Unsupported(_))) => {
                    let message = format!("the pass {}: {error}", entry.name);
                    if !cx.plan.options.skips_broken_passes {
                        return Err(Error::Shader(message));
                    }
                    *problem = Some(message);
                }
                other => other?,
            }
        }
        Ok(())
    }
}
