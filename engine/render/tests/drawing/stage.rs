//! A renderer with a scene that a test builds piece by piece.

use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3};
use longshot_gpu::Gpu;
use longshot_render::{Culling, Pass, RenderOptions, Renderer, Stats, Still, Target};
use longshot_scene::View;
use longshot_scene::asset::{Handle, Mesh};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, DistantLight, Instance, InstanceId, Light, Look};
use longshot_scene::sky::Sky;

pub(crate) struct Stage {
    pub renderer: Renderer,
    pub target: Target,
    pub view: View,
    pub options: RenderOptions,
    /// Added to every position given.
    pub origin: DVec3,
    look: Look,
    next_id: u32,
    pub gpu: Gpu,
}

impl Stage {
    /// Under the default sky, seen from (0, 0, 3), in full detail.
    pub(crate) fn new(size: [u32; 2], quality: Quality) -> Self {
        let (gpu, culling) = (Gpu::for_tests(), Culling { levels_of_detail: false, ..Culling::ALL });
        Self {
            renderer: Renderer::new(&gpu).unwrap(),
            target: Target::new(),
            view: View::look_at(DVec3::Z * 3.0, DVec3::ZERO, 60.0),
            options: RenderOptions { culling, ..RenderOptions::new(UVec2::from(size), quality) },
            origin: DVec3::ZERO,
            look: Look::default(),
            next_id: 0,
            gpu,
        }
    }

    /// Removes every instance and light.
    pub(crate) fn clear(&mut self) {
        self.renderer.apply(&Delta { reset: true, ..Delta::default() });
        self.next_id = 0;
    }

    pub(crate) fn look_from(&mut self, eye: [f64; 3], target: [f64; 3]) {
        self.view = View::look_at(self.origin + DVec3::from(eye), self.origin + DVec3::from(target), 60.0);
    }

    pub(crate) fn change_look(&mut self, change: impl FnOnce(&mut Look)) {
        change(&mut self.look);
        self.renderer.apply(&Delta { look: Some(self.look.clone()), ..Delta::default() });
    }

    /// The same number of nits all round, and no sun.
    pub(crate) fn even_sky(&mut self, nits: f32) {
        self.change_look(|look| {
            let automatic = look.exposure.automatic;
            *look = look.under(Handle::new(Sky::white()), Vec3::splat(nits));
            look.exposure.automatic = automatic;
        });
    }

    pub(crate) fn sun(&mut self, toward: [f32; 3], lux: f32) {
        let (direction, lux) = (Vec3::from(toward).normalize(), Vec3::splat(lux));
        let sun = DistantLight { direction, lux, angular_radius: 0.0046, disc: false, shadows: true };
        self.change_look(|look| look.sun = Some(sun));
    }

    pub(crate) fn place(&self, at: [f64; 3], size: [f64; 3]) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(size.into(), DQuat::IDENTITY, self.origin + DVec3::from(at))
    }

    pub(crate) fn add(&mut self, mesh: &Handle<Mesh>, at: [f64; 3], size: [f64; 3]) -> InstanceId {
        self.add_instance(Instance { mesh: mesh.clone(), transform: self.place(at, size), deformation: None })
    }

    pub(crate) fn add_instance(&mut self, instance: Instance) -> InstanceId {
        let id = self.new_id();
        self.renderer.apply(&Delta { instances: [(id, instance)].into_iter().collect(), ..Delta::default() });
        id
    }

    pub(crate) fn move_to(&mut self, id: InstanceId, at: [f64; 3], size: [f64; 3]) {
        self.renderer.apply(&Delta { moved: vec![(id, self.place(at, size))], ..Delta::default() });
    }

    /// A white point light without shadows, of so many candela.
    pub(crate) fn lamp(&self, at: [f64; 3], candela: f32, range: f32) -> Light {
        Light::point(self.origin + DVec3::from(at), Vec3::splat(candela), range)
    }

    pub(crate) fn add_light(&mut self, light: Light) {
        let id = self.new_id();
        self.renderer.apply(&Delta { lights: vec![(id, Some(light))], ..Delta::default() });
    }

    fn new_id(&mut self) -> InstanceId {
        self.next_id += 1;
        InstanceId(self.next_id - 1)
    }

    /// Draws one frame as the viewport does.
    pub(crate) fn frame(&mut self) -> Stats {
        let mut frame = self.gpu.begin_frame().unwrap();
        self.renderer.render(&mut frame, &mut self.target, &self.view, &self.options).unwrap();
        frame.submit().unwrap();
        self.gpu.wait_idle().unwrap();
        self.target.stats()
    }

    /// Draws frames as they fall due until the picture is finished, and returns each one's work.
    pub(crate) fn settle(&mut self) -> Vec<Stats> {
        let mut frames = Vec::new();
        while self.renderer.is_preparing() || self.is_stale() {
            if self.is_stale() { frames.push(self.frame()) } else { std::thread::yield_now() }
        }
        frames
    }

    /// The picture of the last frame.
    pub(crate) fn shown(&self) -> Vec<u8> {
        let mut frame = self.gpu.begin_frame().unwrap();
        let pixels = frame.read_image(self.target.image().unwrap()).unwrap();
        frame.submit().unwrap();
        pixels.wait().unwrap()
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.renderer.is_stale(&self.target, &self.view, &self.options)
    }

    fn still(&mut self, pass: Pass) -> Still {
        let options = RenderOptions { pass, ..self.options };
        self.renderer.render_still(&self.gpu, &mut self.target, &self.view, &options).unwrap()
    }

    pub(crate) fn color(&mut self) -> Vec<u8> {
        let Still::Color(pixels) = self.still(Pass::Color) else { panic!("not colour") };
        pixels
    }

    pub(crate) fn radiance(&mut self) -> Vec<Vec3> {
        let Still::Radiance(pixels) = self.still(Pass::Radiance) else { panic!("not radiance") };
        pixels.into_iter().map(Vec3::from).collect()
    }

    pub(crate) fn depth(&mut self) -> Vec<f32> {
        let Still::Depth(pixels) = self.still(Pass::Depth) else { panic!("not depth") };
        pixels
    }

    pub(crate) fn ids(&mut self) -> Vec<Option<InstanceId>> {
        let Still::Id(pixels) = self.still(Pass::Id) else { panic!("not ids") };
        pixels
    }

    /// The index of the pixel that shows a point.
    pub(crate) fn pixel(&self, point: [f64; 3]) -> usize {
        let size = self.options.size;
        let pixel = self.view.project(self.origin + DVec3::from(point), size.as_dvec2()).unwrap();
        assert!(pixel.min_element() >= 0.0 && pixel.cmplt(size.as_dvec2()).all(), "{point:?} is out of view");
        pixel.y as usize * size.x as usize + pixel.x as usize
    }
}

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance * expected.abs(),
        "{found} is not within {tolerance} of {expected}"
    );
}
