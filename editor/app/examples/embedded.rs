//! The renderer inside another program, with no window or editor:
//! `cargo run --release -p longshot --example embedded -- FILE OUT.png`.
//!
//! It draws FILE from four sides into one picture.

use std::path::PathBuf;

use longshot::formats::{LoadOptions, save_image};
use longshot::gpu::{Gpu, GpuOptions};
use longshot::prelude::*;
use longshot::render::{Still, Target};

const SIDE: u32 = 256;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [file, output] = &arguments[..] else { return Err("usage: embedded FILE OUT.png".into()) };

    let engine = App::new().engine()?;
    let mut scene = engine.open(file, &LoadOptions::default())?.scene;
    let gpu = Gpu::new(&GpuOptions::default())?;
    let mut renderer = engine.renderer(&gpu)?;
    renderer.apply(&scene.take_delta());

    let (bounds, mut target, mut pixels) = (scene.bounds(), Target::new(), Vec::new());
    let options = renderer.options(UVec2::splat(SIDE));
    for side in [DVec3::Z, DVec3::X, DVec3::NEG_Z, DVec3::NEG_X] {
        let eye = bounds.centre() + (side + DVec3::Y * 0.3) * bounds.radius() * 3.0;
        let view = View::look_at(eye, bounds.centre(), 40.0);
        if let Still::Color(rgba) = renderer.render_still(&gpu, &mut target, &view, &options)? {
            pixels.extend(rgba);
        }
    }
    Ok(save_image(output, SIDE, 4 * SIDE, &pixels)?)
}
