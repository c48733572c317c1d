//! Captures in a view that never waits. `tests/program/captures.rs` has what they look like.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use longshot_captures::points::{PointTree, Scanned};
use longshot_captures::splats::{Gaussian, SplatDraft};
use longshot_render::{Extensions, Pacing, Renderer};
use longshot_scene::asset::{Handle, Model, Node, Payload};
use longshot_scene::captures::{self, CloudPayload, SplatPayload, Splats};
use longshot_scene::components::{self, Quality};
use longshot_scene::{Scene, View};

use crate::stage::Stage;

fn showing(payload: impl Payload) -> Stage {
    let (mut registry, mut extensions) = (components::registry(), Extensions::default());
    captures::register(&mut registry).unwrap();
    longshot_render::captures::register(&mut extensions);
    let mut scene = Scene::with_registry(registry);
    let payloads = [(0, Arc::new(payload) as Arc<dyn Payload>)].into();
    let model = Model { nodes: vec![Node::default()].into(), payloads, ..Model::default() };
    scene.place_model(longshot_ecs::AssetRef::new("capture"), Arc::new(model)).unwrap();
    let mut stage = Stage::new([96, 64], Quality::Low);
    stage.renderer = Renderer::extended(&stage.gpu, &extensions).unwrap();
    stage.renderer.apply(&scene.full_delta());
    stage.options.pacing = Pacing::Interactive;
    stage
}

#[test]
fn points_stream_in_until_the_view_is_the_still_and_stay_within_their_budget() {
    let point = |nth: u32| Scanned {
        position: DVec3::new((nth % 1000).into(), 0.0, (nth / 1000).into()),
        color: [nth % 256, nth / 1000 % 256, 0].map(|channel| channel as u16),
        ..Scanned::default()
    };
    let points: Vec<_> = (0..1_000_000).map(point).collect();
    let mut stage = showing(CloudPayload(Handle::new(
        PointTree::build(&|sink| sink(&points), None, &|_| Ok(())).unwrap(),
    )));
    stage.change_look(|look| look.rendering.streaming_memory = 8);
    let visit = |stage: &mut Stage, nth: u32| {
        let at = DVec3::new((nth % 8).into(), 0.0, (nth / 8).into()) * 125.0;
        stage.view = View::look_at(at + DVec3::new(0.0, 25.0, 9.0), at, 60.0);
        let before = stage.renderer.uploaded_bytes();
        stage.frame();
        assert_eq!(stage.renderer.uploaded_bytes(), before, "a frame only asks for what it lacks");
        stage.settle();
        stage.renderer.uploaded_bytes() - before
    };
    assert!(visit(&mut stage, 0) > 0);
    let streamed = stage.shown();
    assert!(streamed == stage.color());
    assert!(visit(&mut stage, 20) > 0 && visit(&mut stage, 0) == 0);
    assert!((1..64).map(|nth| visit(&mut stage, nth)).sum::<u64>() > 12 << 20);
    assert!(visit(&mut stage, 0) > 0, "the first nodes have made room");
    assert!(stage.shown() == streamed);
}

#[test]
fn a_view_of_splats_comes_to_rest_as_the_still_also_in_tiles_and_without_perspective() {
    let mut draft = SplatDraft::new(1, 0).unwrap();
    draft.add_each(1, &|_| Gaussian { color: Vec3::new(0.0, 1.0, 0.0), ..Gaussian::default() });
    let mut stage =
        showing(SplatPayload { set: Handle::new(draft.finish().unwrap()), style: Splats::default() });
    let parallel = longshot_scene::Projection::Orthographic { height: 4.0, near: -100.0, far: 100.0 };
    for projection in [stage.view.projection, parallel] {
        stage.view.projection = projection;
        stage.settle();
        let (shown, middle) = (stage.shown(), stage.pixel([0.0; 3]));
        assert!(shown == stage.color() && shown[middle * 4] < 5 && shown[middle * 4 + 1] > 250);
        assert!((stage.depth()[middle] - 3.0).abs() < 0.01);
        stage.options.tile = Some(32);
        assert!(stage.color().iter().zip(shown).all(|(tiled, whole)| tiled.abs_diff(whole) <= 1));
        stage.options.tile = None;
    }
}
