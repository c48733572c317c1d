//! The door to the frame.

use longshot_ecs::Component;
use longshot_render::{CustomPass, Drawable, Extensions, Point, ShaderSource};
use longshot_scene::Extraction;
use longshot_scene::asset::Painter;
use longshot_scene::materials::paint_with;

use super::App;
use super::parameters::{Packed, Packer, bytes_of};

impl App {
    /// Calls `draw` at `point` of each picture, for each entity that has a `T` and is not hidden. Its shaders see
    /// the component's fields as `params`. `name` labels it in RenderDoc and the Profiler.
    pub fn add_pass<T: Component>(
        &mut self,
        name: &'static str,
        point: Point,
        draw: impl Fn(&mut CustomPass<'_>, &T) -> longshot_gpu::Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.engine
            .extensions
            .add_pass(name, point, move |pass, packed: &Packed<T>| draw(pass, &packed.component));
        self.add_extraction(Extraction::new(Packer::<T>::default()))
    }

    /// Draws each entity that has a `T` and is not hidden. The shader sees the component's fields as `params`.
    pub fn add_drawable<T: Component>(&mut self, drawable: Drawable<T>) -> &mut Self {
        self.engine.extensions.add_pieces::<Packed<T>, T>(drawable);
        self.add_extraction(Extraction::new(Packer::<T>::default()))
    }

    /// Runs `shader` on each material whose entity has a `T` beside its `Surface`. It sees the fields as `params`.
    pub fn add_surface_shader<T: Component>(&mut self, shader: ShaderSource) -> &mut Self {
        let kind = self.engine.extensions.add_surface_shader::<Packed<T>>(shader);
        let painter = move |component: &T| Painter { kind, parameters: bytes_of(component).into() };
        self.add_to_registry(move |registry| paint_with(registry, painter))
    }

    /// Changes what every renderer starts with.
    pub fn add_to_renderers(&mut self, add: impl FnOnce(&mut Extensions)) -> &mut Self {
        add(&mut self.engine.extensions);
        self
    }
}
