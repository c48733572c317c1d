//! The real playback loop, in a real window, under an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use longshot_gpu::GpuOptions;
use longshot_scene::asset::{
    self, Channel, ChannelTarget, Geometry, GeometryData, Handle, Interpolation, Material, Node, Primitive,
};
use longshot_scene::components::{Block, Camera, PointLight, Transform};
use longshot_scene::{Scene, timeline};
use serde_json::json;

use super::{Programme, Stage};
use crate::app::DeviceOptions;
use crate::film::{Set, Viewpoint};
use crate::graphics::Graphics;
use crate::platform::{Speaker, Window};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[allow(unsafe_code, reason = "an allocator is unsafe to implement")]
// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// A triangle that a joint carries and a morph target bends.
fn character() -> asset::Model {
    let geometry = GeometryData {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
        normals: vec![Vec3::Z; 3],
        indices: vec![0, 1, 2],
        joints: vec![[0; 4]; 3],
        weights: vec![glam::Vec4::X; 3],
        morph_targets: vec![asset::MorphTarget { positions: vec![Vec3::Z; 3], ..Default::default() }],
        ..GeometryData::default()
    };
    let primitive =
        Primitive::new(Handle::new(Geometry::new(geometry).unwrap()), Handle::new(Material::clay()));
    let ramp = |target, values| Channel {
        target,
        interpolation: Interpolation::Linear,
        times: vec![0.0, 3.0],
        values,
    };
    let channels = vec![
        ramp(ChannelTarget::Translation { node: 0 }, vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0]),
        ramp(ChannelTarget::MorphWeights { node: 1 }, vec![0.0, 1.0]),
    ];
    asset::Model {
        nodes: vec![Node::default(), Node { mesh: Some(0), skin: Some(0), ..Node::default() }].into(),
        meshes: vec![Handle::new(asset::Mesh {
            primitives: vec![primitive],
            morph_weights: vec![0.0],
            ..Default::default()
        })],
        skins: vec![asset::Skin { joints: vec![0], inverse_binds: vec![glam::DAffine3::IDENTITY] }],
        animations: vec![asset::Animation { name: "Lean".into(), channels }],
        ..asset::Model::default()
    }
}

fn scene() -> Scene {
    let mut scene = Scene::new();
    let hero = scene.place_model(longshot_ecs::AssetRef::new("hero.glb"), Arc::new(character())).unwrap();
    let mut edit = scene.world_mut().edit();
    edit.set_component(hero, "StateMachine", &json!({"layers": [{"states": [{"clips": [{}]}]}]})).unwrap();
    let prop = edit.spawn("Prop", None, (Transform::at(DVec3::NEG_X), Block::default())).unwrap();
    let lamp = edit.spawn("Lamp", None, (Transform::at(DVec3::ONE * 2.0), PointLight::default())).unwrap();
    for (entity, property) in [(prop, "Transform.translation.y"), (lamp, "PointLight.lumens")] {
        let keys = json!([{"time": 0, "value": [1]}, {"time": 3, "value": [2]}]);
        edit.set_component(entity, "Keyframes", &json!({"tracks": [{"property": property, "keys": keys}]}))
            .unwrap();
    }
    let (camera, target) =
        (edit.spawn("Camera", None, (Camera::default(),)).unwrap(), edit.id(prop).to_string());
    let key = |x: f64| json!({"position": [x, 2, 8], "look_at": target, "exposure": x, "duration": 1.5, "path": "smooth"});
    edit.set_component(camera, "CameraTrack", &json!({"keys": [key(-2.0), key(0.0), key(3.0)]})).unwrap();
    let title = timeline::Title { duration: 1e5, fade_in: 0.0, ..Default::default() };
    let (film, camera) = (edit.spawn("Film", None, (title,)).unwrap(), edit.id(camera).to_string());
    edit.set_component(
        film,
        "Shots",
        &json!({"shots": [{"camera": camera, "duration": 1e5, "fade_in": 1e3}]}),
    )
    .unwrap();
    scene
}

const FRAMES_A_SECOND: usize = 12;

/// The scene is stepped by frames, so that a slow machine plays as much of it as a fast one.
struct Stepped {
    set: Set,
    /// The allocations before each frame.
    counts: Vec<u64>,
}

impl Stage for Stepped {
    fn bring_to(&mut self, _: f64, graphics: &mut Graphics) -> anyhow::Result<(&Scene, &timeline::Animator)> {
        anyhow::ensure!(self.counts.len() < 3 * FRAMES_A_SECOND, "enough");
        self.counts.push(ALLOCATIONS.get());
        self.set.bring_to(self.counts.len() as f64 / FRAMES_A_SECOND as f64, graphics)
    }
}

#[test]
fn playback_allocates_nothing_after_its_first_second() {
    const HAS_DISPLAY: &str = "LONGSHOT_TEST_HAS_DISPLAY";
    if cfg!(target_os = "linux") && std::env::var_os(HAS_DISPLAY).is_none() {
        let name = std::thread::current().name().unwrap().to_owned();
        let mut again = std::process::Command::new("xvfb-run");
        again
            .args(["-a", "-s", "-screen 0 320x200x24"])
            .arg(std::env::current_exe().unwrap())
            .args(["--exact", &name]);
        let output = again
            .env(HAS_DISPLAY, "1")
            .env("SDL_VIDEODRIVER", "x11")
            .output()
            .expect("xvfb-run is installed");
        let said = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && said.contains("1 passed"), "{said}");
    }
    let (mut window, mut imgui) = (Window::open("Test").unwrap(), imgui::Context::create());
    let validation = longshot_gpu::Validation::default();
    let gpu = GpuOptions { validation: Some(validation.clone()), ..GpuOptions::default() };
    let mut graphics = Graphics::windowed(
        &DeviceOptions { gpu, shaders: None, engine: crate::App::new().engine().unwrap() },
        &window,
        &mut imgui,
    )
    .unwrap();
    window.show();
    let mut stage = Stepped { set: Set::new(scene()), counts: Vec::with_capacity(3 * FRAMES_A_SECOND) };
    let viewpoint = Viewpoint::Film(timeline::main_film(stage.set.scene.world()).unwrap(), None);
    let programme = Programme { viewpoint, span: 0.0..f64::MAX, quality: None, sound: None };
    let stopped = super::play(&mut window, &mut graphics, &mut Speaker::default(), &programme, &mut stage);
    assert_eq!(stopped.err().unwrap().to_string(), "enough");
    let each_frame: Vec<_> = stage.counts.windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(
        each_frame[0] > 0 && each_frame[FRAMES_A_SECOND..].iter().all(|count| *count == 0),
        "{each_frame:?}"
    );
    assert_eq!(validation.count(), 0);
}
