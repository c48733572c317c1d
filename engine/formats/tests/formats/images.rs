//! Images in and out.

use longshot_formats::*;

use crate::support::Folder;

#[test]
fn png_is_exact_and_jpeg_is_close() {
    let folder = Folder::new();
    let rgba = [200, 100, 50, 255].repeat(15);
    for (name, tolerance) in [("new/a.PNG", 0), ("new/a.jpg", 2)] {
        save_image(&folder.path(name), 5, 3, &rgba).unwrap();
        let image = load_image(&folder.path(name)).unwrap();
        assert_eq!((image.width, image.height), (5, 3));
        assert!(image.rgba.iter().zip(&rgba).all(|(found, saved)| found.abs_diff(*saved) <= tolerance));
    }
    assert!(save_image(&folder.path("a.png"), 5, 4, &rgba).is_err());
    assert!(save_image(&folder.path("a.tiff"), 5, 3, &rgba).is_err());
}

#[test]
fn exr_keeps_named_channels_and_skies_are_made_finite() {
    let folder = Folder::new();
    let path = folder.path("a.exr");
    save_exr(&path, 2, 1, &["R", "G", "B"], &[1e6, 0.25, 3.0, f32::INFINITY, f32::NAN, -1.0]).unwrap();
    assert_eq!(load_hdr_image(&path).unwrap().rgb, [[1e6, 0.25, 3.0], [65504.0, 0.0, 0.0]]);
    save_exr(&path, 1, 2, &["Z"], &[0.2, f32::INFINITY]).unwrap();
    let channel =
        &exr::prelude::read_first_flat_layer_from_file(&path).unwrap().layer_data.channel_data.list[0];
    assert_eq!(channel.name.to_string(), "Z");
    assert_eq!(channel.sample_data.values_as_f32().collect::<Vec<_>>(), [0.2, f32::INFINITY]);
}

#[test]
fn radiance_files_of_any_program_are_read() {
    let folder = Folder::new();
    for program in ["RADIANCE", "RGBE"] {
        let header = format!("#?{program}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n");
        let path = folder.write("a.hdr", [header.as_bytes(), &[128, 64, 0, 131]].concat());
        assert_eq!(load_hdr_image(&path).unwrap().rgb, [[4.0, 2.0, 0.0]]);
    }
}

#[test]
fn heightmaps_keep_sixteen_bits() {
    let folder = Folder::new();
    let heightmap = Heightmap { width: 3, height: 1, samples: vec![0.0, 12345.0 / 65535.0, 1.0] };
    for path in ["a.png", "a.exr"].map(|name| folder.path(name)) {
        save_heightmap(&path, &heightmap).unwrap();
        assert_eq!(load_heightmap(&path).unwrap(), heightmap);
    }
}

#[test]
fn a_size_that_the_file_cannot_back_is_refused() {
    let folder = Folder::new();
    for (side, cause) in [(16_000, "cannot fit in"), (60_000, "past the limit")] {
        let path =
            folder.write("a.hdr", format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n"));
        let error = load_hdr_image(&path).unwrap_err();
        assert!(matches!(&error.cause, Cause::TooLarge(message) if message.contains(cause)), "{error}");
    }
}
