//! Drawables from outside the renderer: a function that says which pieces a thing has for an eye and a time.

use glam::{DAffine3, DVec3, Vec4};
use longshot_scene::Bounds;
use longshot_scene::asset::{Geometry, Handle};
use longshot_scene::frame::Look;

use super::ShaderSource;

pub(super) type Sketcher<T> = Box<dyn FnMut(&T, &mut Sketch<'_>) + Send>;

/// A kind of thing whose shape may depend on where it is seen from, and when. The renderer culls, lights, shadows,
/// outlines and traces its pieces.
pub struct Drawable<T> {
    pub(super) name: &'static str,
    pub(super) shader: Code,
    pub(super) is_clear: bool,
    pub(super) sketcher: Box<dyn Fn() -> Sketcher<T> + Send + Sync>,
}

#[derive(Clone, Copy)]
pub(super) enum Code {
    Source(ShaderSource),
    /// Its kind in `shaders/surface_plugins.glsl`.
    BuiltIn(u32),
}

impl<T> Drawable<T> {
    /// `shader` is a surface shader. `sketch` is called before a picture if the entity, the eye or the time has
    /// changed. Each entity has a clone of it, which may keep what it has made.
    pub fn new(
        name: &'static str,
        shader: ShaderSource,
        sketch: impl FnMut(&T, &mut Sketch<'_>) + Clone + Send + Sync + 'static,
    ) -> Self {
        Self { shader: Code::Source(shader), ..Self::built_in(name, 0, sketch) }
    }

    /// With a shader that was compiled with the renderer's, so that it needs no compiler in the program.
    pub(crate) fn built_in(
        name: &'static str,
        kind: u32,
        sketch: impl FnMut(&T, &mut Sketch<'_>) + Clone + Send + Sync + 'static,
    ) -> Self {
        let sketcher = Box::new(move || Box::new(sketch.clone()) as Sketcher<T>);
        Self { name, shader: Code::BuiltIn(kind), is_clear: false, sketcher }
    }

    /// Its surface reflects the scene and refracts what is under it. It casts no shadows.
    #[must_use]
    pub fn clear(self) -> Self {
        Self { is_clear: true, ..self }
    }
}

/// Whom the pieces are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// Runs the shader's `displace` on each vertex.
    Rasteriser,
    /// The rays of `ultra`, which meet the triangles as they are given.
    Tracer,
    /// The rays of indirect light at `high`. Coarse pieces that seldom change serve them best.
    Probes,
}

/// One thing, as it is being described. Give pieces on every side of the eye: shadows and rays need them too.
pub struct Sketch<'a> {
    /// The entity's transform in the world.
    pub placement: DAffine3,
    pub eye: DVec3,
    /// Seconds: the timeline's, or in Play those since it began.
    pub time: f64,
    pub viewer: Viewer,
    /// The scene's sky, sun and fog.
    pub look: &'a Look,
    pub(super) pieces: &'a mut Vec<Piece>,
    pub(super) numbers: &'a mut Vec<[u32; 4]>,
}

impl Sketch<'_> {
    /// Pieces that share a geometry are drawn with one call.
    pub fn add(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }

    /// Gives the shader its next `number(i)`, from 0.
    pub fn push(&mut self, number: Vec4) {
        self.numbers.push(number.to_array().map(f32::to_bits));
    }
}

/// Triangles at a place.
#[derive(Clone, PartialEq)]
pub struct Piece {
    /// It is uploaded once, and kept for as long as its handle is.
    pub geometry: Handle<Geometry>,
    /// Into the world.
    pub transform: DAffine3,
    /// For the shader.
    pub own: Vec4,
    /// In the piece's frame. They must hold wherever `displace` may put a vertex.
    pub bounds: Bounds,
}

impl Piece {
    pub fn new(geometry: &Handle<Geometry>, transform: DAffine3) -> Self {
        Self { geometry: geometry.clone(), transform, own: Vec4::ZERO, bounds: geometry.bounds() }
    }

    pub(super) fn world_bounds(&self) -> Bounds {
        self.bounds.transformed(&self.transform)
    }

    pub(super) fn is_mirrored(&self) -> bool {
        self.transform.matrix3.determinant() < 0.0
    }
}
