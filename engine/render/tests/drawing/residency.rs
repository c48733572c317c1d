//! What is uploaded, when, and what is freed.

use glam::DVec3;
use longshot_gpu::{Error, Fault, MemoryKind};
use longshot_render::Pacing;
use longshot_scene::asset::{BlockFormat, CompressedImage, Handle, Image, Material, Texture, TextureSlot};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, Instance, InstanceId};

use crate::meshes::{cube, mesh, square, unlit};
use crate::stage::Stage;

fn textured(image: Image) -> Material {
    Material {
        textures: [(TextureSlot::BaseColor, Texture::new(Handle::new(image)))].into(),
        ..unlit([1.0; 3])
    }
}

fn white(side: u32) -> Image {
    Image { width: side, height: side, rgba: vec![255; (side * side * 4) as usize], ..Image::default() }
}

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
    assert!((50..200).contains(&stats.instances) && stats.draws == 1, "{stats:?}");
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
fn an_interactive_view_spreads_uploads_and_removed_meshes_are_freed() {
    let mut stage = Stage::new([32, 32], Quality::Low);
    stage.options.pacing = Pacing::Interactive;
    let mut fill_and_empty = |count: u32| {
        for index in 0..count {
            stage.add(&mesh(square(), textured(white(2048))), [f64::from(index) - 1.0, 0.0, 0.0], [0.9; 3]);
        }
        let draws: Vec<_> = std::iter::from_fn(|| stage.is_stale().then(|| stage.frame().draws)).collect();
        stage.clear();
        (0..2).for_each(|_| _ = stage.frame());
        stage.gpu.wait_idle().unwrap();
        let kept = stage
            .gpu
            .statistics()
            .memory()
            .filter(|(kind, _)| matches!(kind, MemoryKind::Textures | MemoryKind::Geometry));
        (draws, kept.map(|(_, bytes)| bytes).sum::<u64>())
    };
    let (draws, bytes) = fill_and_empty(3);
    assert_eq!(draws, [1, 3]);
    assert_eq!(fill_and_empty(2).1, bytes);
    assert!(bytes < 1 << 20);
}

#[test]
fn an_interactive_view_refines_to_the_picture_that_a_still_gives() {
    let mut stage = Stage::new([24, 24], Quality::Ultra);
    stage.options.pacing = Pacing::Interactive;
    stage.add(&mesh(cube(), Material::clay()), [0.5; 3], [1.0; 3]);
    let frames = std::iter::from_fn(|| stage.is_stale().then(|| stage.frame())).count();
    assert_eq!(frames, 33);
    let mut frame = stage.gpu.begin_frame().unwrap();
    let refined = frame.read_image(stage.target.image().unwrap()).unwrap();
    frame.submit().unwrap();
    assert_eq!(refined.wait().unwrap(), stage.color());
}

#[test]
fn a_compressed_texture_is_uploaded_as_blocks() {
    let mut stage = Stage::new([8, 8], Quality::Low);
    // Mode 6 with both ends at opaque red: seven bits for each end of each channel, after seven of mode.
    let red: u128 = 1 << 6 | 0x3fff << 7 | 0x3fff << 49 | 3 << 63;
    let levels = [256, 64, 16, 4, 1, 1, 1].map(|blocks| red.to_le_bytes().repeat(blocks)).into();
    let compressed = Some(CompressedImage { format: BlockFormat::Bc7, levels });
    stage.add(&mesh(square(), textured(Image { compressed, ..white(64) })), [0.0; 3], [4.0; 3]);
    let seen = stage.radiance()[stage.pixel([0.0; 3])];
    assert!(seen.x > 0.99 && seen.y < 0.01, "{seen}");
    assert!(stage.renderer.uploaded_bytes() < 64 * 64 * 2);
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
    stage.add(&mesh(cube(), Material::clay()), [0.0; 3], [1.0; 3]);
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
    assert_eq!(stage.gpu.statistics().submissions - before, 32);
}
