//! What is uploaded, when, and what is freed.

use glam::DVec3;
use longshot_gpu::{Error, Fault};
use longshot_scene::asset::Material;
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, Instance, InstanceId};

use crate::meshes::{cube, mesh};
use crate::stage::Stage;

#[test]
fn flying_uploads_nothing_and_a_move_uploads_one_instance() {
    let mut stage = Stage::new([256, 256], Quality::Low);
    let block = mesh(cube(), Material::clay());
    // More than the instance buffer starts with, so that it grows.
    let first = stage.add(&block, [0.0, 0.0, 1.0], [0.3; 3]);
    stage.frame();
    let instances = (1..3000).map(|id| {
        let transform =
            stage.place([f64::from(id % 10) * 0.2 - 1.0, f64::from(id / 10) * 0.2, 0.0], [0.1; 3]);
        (InstanceId(id), Instance { mesh: block.clone(), transform, deformation: None })
    });
    stage.renderer.apply(&Delta { instances: instances.collect(), ..Delta::default() });
    let stats = stage.frame();
    // The hardware tier draws its occluders first.
    let calls = if stage.gpu.tier() == longshot_gpu::Tier::Hardware { 2 } else { 1 };
    assert!((50..200).contains(&stats.instances) && stats.draws == calls, "{stats:?}");
    assert_eq!(stage.ids()[stage.pixel([0.0, 0.0, 1.0])], Some(first));

    stage.frame();
    assert!(!stage.is_stale());
    let uploaded = stage.renderer.uploaded_bytes();
    stage.view.position += DVec3::Y * 30.0;
    assert!(stage.is_stale());
    stage.frame();
    assert_eq!(stage.renderer.uploaded_bytes(), uploaded);
    (0..3).for_each(|step| stage.move_to(first, [f64::from(step); 3], [1.0; 3]));
    assert!(stage.is_stale());
    stage.frame();
    assert_eq!(stage.renderer.uploaded_bytes(), uploaded + 64);
}

#[test]
fn a_mesh_that_does_not_fit_is_reported_once_and_tried_again_after_a_removal() {
    let mut stage = Stage::new([16, 16], Quality::Low);
    let block = mesh(cube(), Material::clay());
    let first = stage.add(&block, [1.0, 0.0, 0.0], [0.5; 3]);
    // Every frame in flight gets its staging memory first, so that the fault falls on the mesh.
    for _ in 0..longshot_gpu::FRAMES_IN_FLIGHT {
        stage.move_to(first, [1.0, 0.0, 0.0], [0.5; 3]);
        stage.frame();
    }
    // With enough unused vertices that the table must grow.
    let mut large = cube();
    large.positions.resize(20_000, Default::default());
    large.normals.resize(20_000, Default::default());
    large.uvs = Default::default();
    stage.add(&mesh(large, Material::clay()), [0.0; 3], [1.0; 3]);
    let mut frame = stage.gpu.begin_frame().unwrap();
    stage.gpu.inject(Fault::OutOfMemory);
    let result = stage.renderer.render(&mut frame, &mut stage.target, &stage.view, &stage.options);
    frame.submit().unwrap();
    assert_eq!(result, Err(Error::OutOfMemory));
    assert_eq!(stage.frame().draws, 1);
    stage.renderer.apply(&Delta { removed: vec![first], ..Delta::default() });
    assert!(stage.ids()[stage.pixel([0.0; 3])].is_some());
}

#[test]
fn each_sample_of_a_whole_picture_is_a_submission_of_its_own() {
    let mut stage = Stage::new([16, 16], Quality::Ultra);
    stage.add(&mesh(cube(), Material::clay()), [0.0; 3], [1.0; 3]);
    let before = stage.gpu.statistics().submissions;
    stage.frame();
    assert!(stage.gpu.statistics().submissions - before >= 32);
}
