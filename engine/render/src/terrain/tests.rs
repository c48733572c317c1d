//! Terrain drawn under validation, against ray casts and counters.

use glam::{DQuat, DVec2, DVec3, UVec2, Vec3};
use longshot_gpu::Gpu;
use longshot_scene::asset::Handle;
use longshot_scene::components::{self, Quality, Transform};
use longshot_scene::terrain::{self, Brush, Effect, TILE, Terrain, TerrainStore};
use longshot_scene::{Scene, View};

use crate::{Culling, DebugView, Extensions, Pass, RenderOptions, Renderer, Still, Target};

const SIZE: UVec2 = UVec2::new(96, 64);

struct Stage {
    scene: Scene,
    renderer: Renderer,
    gpu: Gpu,
}

impl Stage {
    /// Its layers are plain, so that no pattern need be painted.
    fn new(place: Transform, mut terrain: Terrain) -> Self {
        terrain.layers.iter_mut().for_each(|layer| layer.pattern = Default::default());
        let (mut registry, mut extensions) = (components::registry(), Extensions::default());
        terrain::register(&mut registry, None).unwrap();
        super::register(&mut extensions);
        let (gpu, mut scene) = (Gpu::for_tests(), Scene::with_registry(registry));
        scene.world_mut().edit().spawn("Ground", None, (place, terrain)).unwrap();
        scene.update();
        Self { scene, renderer: Renderer::extended(&gpu, &extensions).unwrap(), gpu }
    }

    fn render(&mut self, view: &View, options: &RenderOptions) -> Still {
        self.renderer.apply(&self.scene.take_delta());
        self.renderer.render_still(&self.gpu, &mut Target::new(), view, options).unwrap()
    }

    fn colors(&mut self, view: &View, options: &RenderOptions) -> Vec<[u8; 4]> {
        let Still::Color(bytes) = self.render(view, options) else { panic!("not a colour picture") };
        bytes.as_chunks().0.to_vec()
    }

    fn brush(&mut self, effect: Effect, at: DVec2) {
        let (entity, field, _) = self.scene.extracts::<TerrainStore>().next().unwrap();
        let brushed = field.brushed(&Brush { radius: 10.0, strength: 1.0, falloff: 0.2 }, effect, at, 3.0);
        self.scene.preview::<TerrainStore>(entity, Handle::new(brushed));
    }
}

fn options(debug: DebugView) -> RenderOptions {
    RenderOptions { debug, ..RenderOptions::new(SIZE, Quality::Low) }
}

#[test]
fn depth_agrees_with_ray_casts_far_from_the_origin_under_a_mirror() {
    let far = DVec3::splat(1e9);
    let place = Transform {
        translation: far,
        rotation: DQuat::from_rotation_y(0.5),
        scale: DVec3::new(-1.0, 2.0, 1.0),
    };
    let hills =
        Terrain { size: DVec2::new(150.0, 90.0), resolution: 151, ..Terrain::from_noise(1.0, 10.0, 3) };
    let mut stage = Stage::new(place, hills);
    stage.brush(Effect::Raise, DVec2::ZERO);
    let view = View::look_at(far + DVec3::new(20.0, 50.0, 60.0), far, 60.0);
    let depth = RenderOptions { pass: Pass::Depth, ..options(DebugView::None) };
    let Still::Depth(depths) = stage.render(&view, &depth) else { panic!("not a depth picture") };
    let differs = |&(index, &depth): &(u32, &f32)| {
        let ray = view.ray(UVec2::new(index % SIZE.x, index / SIZE.x).as_dvec2() + 0.5, SIZE.as_dvec2());
        match stage.scene.cast_ray(&ray, |_| true) {
            Some(hit) => (f64::from(depth) + view.to_view(hit.position).z).abs() > 0.05,
            None => depth.is_finite(),
        }
    };
    assert!(depths.iter().filter(|depth| depth.is_finite()).count() > 2000);
    let differing = (0..).zip(&depths).filter(differs).count();
    assert!(differing < 12, "{differing} pixels");
}

#[test]
fn levels_of_detail_cover_each_pixel_once() {
    let mut stage = Stage::new(Transform::default(), Terrain::from_noise(256.0, 8.0, 5));
    let layers = RenderOptions { size: SIZE * 2, ..options(DebugView::Overdraw) };
    for x in [-31.0, 7.3, 40.0] {
        let view = View::look_at(DVec3::new(x, 45.0, 30.0), DVec3::new(x * 0.8, 0.0, 10.0), 70.0);
        let coarse = stage.colors(&view, &layers);
        assert!(coarse.iter().all(|pixel| *pixel == coarse[0]) && coarse[0][0] > 60);
        assert_eq!(coarse, stage.colors(&view, &RenderOptions { culling: Culling::NONE, ..layers }));
    }
}

#[test]
fn a_stroke_shows_and_uploads_only_its_tiles() {
    let mut terrain = Terrain::from_noise(256.0, 1.0, 1);
    terrain.layers.iter_mut().for_each(|layer| layer.color = Vec3::Y * 0.5);
    terrain.layers[2].color = Vec3::X * 0.5;
    let mut stage = Stage::new(Transform::default(), terrain);
    let view = View::look_at(DVec3::new(32.0, 40.0, 32.0), DVec3::new(32.0, 0.0, 32.0), 60.0);
    let middle = (SIZE.y / 2 * SIZE.x + SIZE.x / 2) as usize;
    assert_eq!(stage.colors(&view, &options(DebugView::BaseColor))[middle][0], 0);
    for effect in [Effect::Raise, Effect::Paint(Some(2))] {
        let before = stage.renderer.uploaded_bytes();
        stage.brush(effect, DVec2::splat(32.0));
        stage.colors(&view, &RenderOptions::new(SIZE, Quality::High));
        assert_eq!(stage.renderer.uploaded_bytes() - before, u64::from(TILE * TILE * 4));
    }
    let before = stage.renderer.uploaded_bytes();
    let painted =
        stage.colors(&View { position: view.position + 1.0, ..view }, &options(DebugView::BaseColor));
    assert!(painted[middle][0] > 120 && painted[middle][1] == 0 && painted[0][0] == 0);
    assert_eq!(stage.renderer.uploaded_bytes(), before);
}
