//! Compares a picture with its reference, forgiving what the eye forgives: drivers differ in single edge pixels.
//!
//! With `LONGSHOT_BLESS` set, the references are written instead. Look at them before committing.

use std::path::Path;

use image::{RgbImage, RgbaImage, imageops};

use crate::stage::Stage;

/// In steps of an eight-bit channel, after a blur of one pixel.
const MEAN_TOLERANCE: f64 = 0.6;
const WORST_TOLERANCE: u8 = 28;

#[track_caller]
pub(crate) fn assert_looks_like(stage: &mut Stage, name: &str) {
    let size = stage.options.size;
    let picture =
        image::DynamicImage::from(RgbaImage::from_raw(size.x, size.y, stage.color()).unwrap()).into_rgb8();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/drawing/references/{name}.png"));
    if std::env::var_os("LONGSHOT_BLESS").is_some() {
        return picture.save(path).unwrap();
    }
    let reference =
        image::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into_rgb8();
    let (mean, worst) = difference(&picture, &reference);
    if mean > MEAN_TOLERANCE || worst > WORST_TOLERANCE {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        picture.save(&kept).unwrap();
        panic!(
            "{} differs from {} by {mean:.2} on average and {worst} at most",
            kept.display(),
            path.display()
        );
    }
}

fn difference(a: &RgbImage, b: &RgbImage) -> (f64, u8) {
    assert_eq!(a.dimensions(), b.dimensions());
    let [a, b] =
        [a, b].map(|picture| imageops::filter3x3(picture, &[1.0, 2.0, 1.0, 2.0, 4.0, 2.0, 1.0, 2.0, 1.0]));
    let steps = || a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b));
    (steps().map(f64::from).sum::<f64>() / a.len() as f64, steps().max().unwrap())
}

#[test]
fn a_stray_pixel_passes_but_a_spot_or_a_tint_does_not() {
    let grey =
        |change: &dyn Fn(u32, u32) -> u8| RgbImage::from_fn(64, 64, |x, y| [100 + change(x, y); 3].into());
    let from_plain = |change: &dyn Fn(u32, u32) -> u8| difference(&grey(&|_, _| 0), &grey(change));
    let (mean, worst) = from_plain(&|x, y| if (x, y) == (9, 9) { 100 } else { 0 });
    assert!(mean < MEAN_TOLERANCE && worst < WORST_TOLERANCE);
    assert!(from_plain(&|x, y| if (x / 3, y / 3) == (3, 3) { 40 } else { 0 }).1 > WORST_TOLERANCE);
    assert!(from_plain(&|_, _| 1).0 > MEAN_TOLERANCE);
}
