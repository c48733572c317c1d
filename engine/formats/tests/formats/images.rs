//! Images in and out.

use glam::Vec3;
use longshot_formats::*;
use longshot_scene::asset::TextureSlot;

use crate::support::*;

#[test]
fn png_is_exact_and_jpeg_is_close() {
    let folder = Folder::new();
    let rgba = [200, 100, 50, 255].repeat(15);
    for (name, tolerance) in [("new/a.PNG", 0), ("new/a.jpg", 2)] {
        save_image(&folder.path(name), 5, 3, &rgba).unwrap();
        let image = load_image(&folder.path(name)).unwrap();
        assert_eq!((image.width, image.height), (5, 3));
        let found = image.rgba().unwrap().into_flattened();
        assert!(found.iter().zip(&rgba).all(|(found, saved)| found.abs_diff(*saved) <= tolerance));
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

#[test]
fn floats_are_colour_data_or_light_by_their_use() {
    let folder = Folder::new();
    save_exr(&folder.path("a.exr"), 1, 1, &["R", "G", "B", "A"], &[0.5, 0.5, 1.0, 1.0]).unwrap();
    save_exr(&folder.path("half.exr"), 1, 1, &["Y"], &[0.5]).unwrap();
    save_exr(&folder.path("lamp.exr"), 2, 1, &["Y"], &[0.25, 1024.0]).unwrap();
    let maps = "map_Kd a.exr\nnorm a.exr\nmap_Pr a.exr\nmap_d half.exr\nKe 2 2 2\nmap_Ke lamp.exr";
    let model = with_library(&folder, &format!("newmtl m\n{maps}"));
    assert_eq!(texel(&model, TextureSlot::BaseColor), [188, 188, 255, 128]);
    assert_eq!(texel(&model, TextureSlot::Normal), [128, 128, 255, 255]);
    assert_eq!(texel(&model, TextureSlot::MetallicRoughness)[1], 128);
    let normals = &material(&model).textures[&TextureSlot::Normal].image;
    assert_eq!(normals.decode().unwrap().get(0), [0.5, 0.5, 1.0, 1.0]);
    let lamp = &material(&model).textures[&TextureSlot::Emissive].image;
    assert_eq!(
        (material(&model).emissive, lamp.decode().unwrap().get(0)[0]),
        (Vec3::splat(2048.0), 0.25 / 1024.0)
    );
}

#[test]
fn of_many_passes_the_finished_picture_is_read() {
    use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Layer, WritableImage};
    let (folder, rgb) = (Folder::new(), ["R", "G", "B"]);
    let path = folder.path("a.exr");
    for main in ["View.Combined.", "beauty.", ""] {
        let names = ["AO.", main].map(|pass| rgb.map(|channel| format!("{pass}{channel}")));
        let names: Vec<_> = names.as_flattened().iter().map(String::as_str).collect();
        save_exr(&path, 1, 1, &names, &[9.0, 9.0, 9.0, 1.0, 2.0, 3.0]).unwrap();
        assert_eq!(load_hdr_image(&path).unwrap().rgb, [[1.0, 2.0, 3.0]], "{main}");
        assert_eq!(load_heightmap(&path).unwrap().samples, [1.0]);
    }

    let part = |(name, value): (&str, f32)| {
        let channels = rgb.map(|channel| AnyChannel::new(channel, FlatSamples::F32(vec![value])));
        let attributes = exr::prelude::LayerAttributes::named(name);
        Layer::new((1, 1), attributes, Encoding::UNCOMPRESSED, AnyChannels::sort(channels.to_vec().into()))
    };
    let frame = exr::prelude::ImageAttributes::with_size((2, 1));
    let parts = Vec::from([("albedo", 9.0), ("rgba", 1.0)].map(part));
    exr::image::Image::from_layers(frame, parts).write().to_file(&path).unwrap();
    assert_eq!(load_hdr_image(&path).unwrap().rgb, [[1.0; 3], [0.0; 3]], "in its place in the frame");

    save_exr(&path, 1, 1, &["Depth.Z", "Diffuse.R", "Glossy.R"], &[1.0, 2.0, 3.0]).unwrap();
    assert_warned(&with_library(&folder, "newmtl m\nmap_Kd a.exr"), "`Diffuse` is used");
}

#[test]
fn tiffs_of_each_depth_are_read() {
    use image::{DynamicImage, ImageBuffer, Luma, Rgb, Rgba};
    let path = Folder::new();
    let path = path.path("a.tif");
    let images: [(DynamicImage, _); 4] = [
        (ImageBuffer::from_pixel(1, 1, Rgba([1_u8, 2, 3, 4])).into(), [1, 2, 3, 4]),
        (ImageBuffer::from_pixel(1, 1, Luma([0x8080_u16])).into(), [128, 128, 128, 255]),
        (ImageBuffer::from_pixel(1, 1, Rgb([0, 0x4040, u16::MAX])).into(), [0, 64, 255, 255]),
        (ImageBuffer::from_pixel(1, 1, Rgb([0.0, 0.5, 4.0_f32])).into(), [0, 188, 255, 255]),
    ];
    for (image, expected) in images {
        image.save(&path).unwrap();
        assert_eq!(load_image(&path).unwrap().rgba().unwrap().into_flattened(), expected);
    }
    assert_eq!(load_hdr_image(&path).unwrap().rgb, [[0.0, 0.5, 4.0]]);

    use tiff::encoder::{TiffEncoder, colortype};
    let file = || std::fs::File::create(&path).unwrap();
    TiffEncoder::new_big(file()).unwrap().write_image::<colortype::Gray32Float>(1, 1, &[-2.5]).unwrap();
    assert_eq!(load_heightmap(&path).unwrap().samples, [-2.5]);
    let mut encoder = TiffEncoder::new(file()).unwrap();
    let mut grey = encoder.new_image::<colortype::Gray8>(1, 1).unwrap();
    grey.extra_samples(&[tiff::tags::ExtraSamples::UnassociatedAlpha]).unwrap();
    grey.write_data(&[9, 70]).unwrap();
    assert_eq!(load_image(&path).unwrap().rgba().unwrap().into_flattened(), [9, 9, 9, 70]);
}

#[test]
fn dds_blocks_and_masks_are_read() {
    let folder = Folder::new();
    let green = [0xe0, 0x07, 0, 0, 0, 0, 0, 0];
    let level = |value| [value, value, 0, 0, 0, 0, 0, 0];
    let coded = |code: &[u8; 4]| [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0];
    for (format, data, expected) in [
        (coded(b"DXT1"), green.to_vec(), [0, 255, 0, 255]),
        (coded(b"DXT3"), [[0x55; 8], green].concat(), [0, 255, 0, 85]),
        (coded(b"DXT5"), [level(7), green].concat(), [0, 255, 0, 7]),
        (coded(b"ATI1"), level(90).to_vec(), [90, 90, 90, 255]),
        (coded(b"ATI2"), level(128).repeat(2), [128, 128, 255, 255]),
        ([0x40, 0, 32, 0xff0000, 0xff00, 0xff, 0], [1, 2, 3, 0].repeat(16), [3, 2, 1, 255]),
        ([0x40, 0, 16, 0xf800, 0x7e0, 0x1f, 0], [0xe0, 0x07].repeat(16), [0, 255, 0, 255]),
        ([0x20001, 0, 16, 0xff, 0, 0, 0xff00], [9, 70].repeat(16), [9, 9, 9, 70]),
    ] {
        let whole = dds(format, &data);
        assert_eq!(
            load_image(&folder.write("a.dds", &whole)).unwrap().rgba().unwrap().into_flattened(),
            expected.repeat(16),
            "{format:x?}"
        );
        assert!(load_image(&folder.write("a.dds", &whole[..whole.len() - 1])).is_err());
    }
    let halves = [4.0, 2.0, 0.5, 1.0].map(half::f16::from_f32).repeat(16);
    let path = folder.write("a.dds", dds([4, 113, 0, 0, 0, 0, 0], bytemuck::cast_slice(&halves)));
    assert_eq!(load_hdr_image(&path).unwrap().rgb[0], [4.0, 2.0, 0.5]);
    let error = load_image(&folder.write("a.dds", dds(coded(b"ETC2"), &green))).unwrap_err();
    assert!(error.to_string().contains("ETC2 is not read"), "{error}");
}

/// A DDS of 4×4 texels that states three levels. `format` is its flags, code, bits and four masks.
pub(crate) fn dds(format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let header =
        [&[124, 0x21007, 4, 4, 0, 0, 3][..], &[0; 11], &[32], &format, &[0x1000, 0, 0, 0, 0]].concat();
    [b"DDS ", bytemuck::cast_slice(&header), data].concat()
}

#[test]
fn a_texture_outlives_its_file_and_is_known_by_its_content() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = (0..256 * 256 * 4).map(|_| random.u8(..)).collect();
    let [first, second] = ["a.png", "b.png"].map(|name| {
        save_image(&folder.path(name), 256, 256, &noise).unwrap();
        load_image(&folder.path(name)).unwrap()
    });
    let file = std::fs::read(folder.path("a.png")).unwrap();
    folder.png("a.png", [1; 4]);
    assert_eq!(first.rgba().unwrap().into_flattened(), noise);
    assert_eq!(second.file().unwrap().unwrap(), file);
    assert_eq!(first.digest(), second.digest());
    assert_ne!(first.digest(), load_image(&folder.path("a.png")).unwrap().digest());

    let mut flipped = file.clone();
    flipped[5000] ^= 1;
    for damaged in [&flipped, &file[..5000]] {
        assert!(load_image(&folder.write("a.png", damaged)).is_err());
    }
}

/// 16×16 from libavif at quality 90, in 4:2:0: (200, 60, 20, 255) on the left and (20, 90, 220, 128) on the right.
pub(crate) fn avif() -> Vec<u8> {
    use base64::Engine;
    let text = "\
        AAAAIGZ0eXBhdmlmAAAAAGF2aWZtaWYxbWlhZk1BMUIAAAGGbWV0YQAAAAAAAAAhaGRscgAAAAAAAAAAcGljdAAAAAAAAAAAAAAA\
        AAAAAAAOcGl0bQAAAAAAAQAAACxpbG9jAAAAAEQAAAIAAQAAAAEAAAHEAAAAKgACAAAAAQAAAa4AAAAWAAAAQmlpbmYAAAAAAAIA\
        AAAaaW5mZQIAAAAAAQAAYXYwMUNvbG9yAAAAABppbmZlAgAAAAACAABhdjAxQWxwaGEAAAAAGmlyZWYAAAAAAAAADmF1eGwAAgAB\
        AAEAAADDaXBycAAAAJ1pcGNvAAAAFGlzcGUAAAAAAAAAEAAAABAAAAAQcGl4aQAAAAADCAgIAAAADGF2MUOBAAwAAAAAE2NvbHJu\
        Y2x4AAEADQAGgAAAAA5waXhpAAAAAAEIAAAADGF2MUOBABwAAAAAOGF1eEMAAAAAdXJuOm1wZWc6bXBlZ0I6Y2ljcDpzeXN0ZW1z\
        OmF1eGlsaWFyeTphbHBoYQAAAAAeaXBtYQAAAAAAAAACAAEEAQKDBAACBAEFhgcAAABIbWRhdBIACgUYDP/YVDILRGAAAFCMqqhV\
        K5cSAAoJGAz/2iAhoNCAMhtEgf39qkAggg+QAACiS+5fGujKGF5ZrqNZsEw=";
    base64::engine::general_purpose::STANDARD.decode(text).unwrap()
}

#[test]
fn gif_and_avif_keep_their_colours_and_alpha() {
    let folder = Folder::new();
    let texels = load_image(&folder.write("a.avif", avif())).unwrap().rgba().unwrap();
    for (found, expected) in [(texels[0], [200, 60, 20, 255]), (texels[255], [20, 90, 220, 128])] {
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 3),
            "{found:?}"
        );
    }
    image::RgbaImage::from_fn(2, 1, |x, _| image::Rgba([200, 60, 20, 255 * x as u8]))
        .save(folder.path("a.gif"))
        .unwrap();
    let texels = load_image(&folder.path("a.gif")).unwrap().rgba().unwrap();
    assert_eq!((texels[0][3], texels[1]), (0, [200, 60, 20, 255]));
}
