use std::fs;
use std::io::Write;

use longshot_scene::asset::{Handle, Image, Material, Texture, TextureSlot};
use longshot_scene::materials::NormalConvention;
use zip::write::SimpleFileOptions;

use super::*;

fn png() -> Vec<u8> {
    picture::encode_png(2, 1, &[200; 8]).unwrap()
}

fn write_zip(path: &Path, entries: &[(&str, &[u8])]) {
    let mut zip = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (name, bytes) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
}

fn imported(folder: &Path, names: &[&str]) -> Result<Vec<(String, Surface)>, Error> {
    import(
        &Vec::from_iter(names.iter().map(|name| folder.join(name))),
        &folder.join("home"),
        &Progress::default(),
    )
}

fn ends(file: &AssetRef, ending: &str) -> bool {
    file.as_str().ends_with(ending)
}

#[test]
fn a_folder_makes_a_material_of_each_set_of_maps() {
    let folder = tempfile::tempdir().unwrap();
    let ambient =
        ["Color", "NormalDX", "NormalGL", "Roughness", "Metalness", "AmbientOcclusion", "Displacement"]
            .map(|map| format!("Metal032_2K-PNG_{map}.png"));
    let haven = ["diff_1k", "diff_4k", "nor_dx_4k", "arm_4k", "disp_4k"]
        .map(|map| format!("textures/rusty_metal_{map}.png"));
    for name in ambient.iter().chain(&haven).map(String::as_str).chain([
        "Metal032.png",
        "rusty_metal.png",
        "notes.txt",
    ]) {
        longshot_files::write(folder.path().join("maps").join(name).as_path(), &png()).unwrap();
    }
    let [(first, plate), (second, rust)] = &imported(folder.path(), &["maps"]).unwrap()[..] else {
        panic!("not two")
    };
    assert_eq!([first, second], ["Metal032", "Rusty metal"]);
    assert!(
        ends(&plate.normal_texture, "NormalGL.png") && plate.normal_convention == NormalConvention::OpenGl
    );
    assert!(
        ends(&plate.metallic_texture, "Metalness.png") && ends(&plate.occlusion_texture, "Occlusion.png")
    );
    assert_eq!((plate.metallic, plate.roughness, plate.repeat.y), (1.0, 1.0, 1.0));
    assert!(
        ends(&rust.base_color_texture, "diff_4k.png") && rust.normal_convention == NormalConvention::DirectX
    );
    assert!(
        ends(&rust.metallic_roughness_texture, "arm_4k.png") && ends(&rust.occlusion_texture, "arm_4k.png")
    );

    let photo = imported(folder.path(), &["maps/rusty_metal.png"]).unwrap().remove(0).1;
    assert!(ends(&photo.base_color_texture, "rusty_metal.png") && photo.metallic == 0.0);
    assert!(!folder.path().join("home").exists());
}

#[test]
fn an_archives_paths_never_leave_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (inner, png) = (folder.path().join("a/b"), png());
    fs::create_dir_all(&inner).unwrap();
    let absolute = format!("{}/Oak_Roughness.png", folder.path().display());
    let names =
        ["../../Oak_Color.png", &absolute, "..\\..\\Oak_NormalGL.png", "../../color.png", "../run.sh"];
    write_zip(&inner.join("oak.zip"), &names.map(|name| (name, &png[..])));
    assert_eq!(imported(&inner, &["oak.zip"]).unwrap().len(), 2);
    let files = files_under(&folder.path().join("a")).unwrap();
    assert_eq!(files.iter().filter(|file| file.starts_with(inner.join("home"))).count(), 4, "{files:?}");
    assert_eq!((files.len(), folder.path().read_dir().unwrap().count()), (5, 1));

    // A second drop replaces nothing.
    let again = imported(&inner, &["oak.zip"]).unwrap().pop().unwrap().1;
    assert!(again.base_color_texture.path().starts_with(inner.join("home/Oak 2")));
}

#[test]
fn a_bad_archive_is_refused_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("text.zip"), "not an archive").unwrap();
    write_zip(&path("empty.zip"), &[("readme.txt", b"hello")]);
    write_zip(&path("broken.zip"), &[("Oak_Color.png", &png()), ("Oak_Roughness.png", b"not a picture")]);
    for (name, size) in [("huge.zip", 3_u32 << 30), ("lying.zip", 10)] {
        write_zip(&path(name), &[("Oak_Color.png", &[0; 100_000])]);
        let mut bytes = fs::read(path(name)).unwrap();
        let directory = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
        bytes[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        fs::write(path(name), bytes).unwrap();
    }
    for (name, words) in [
        ("text.zip", "text.zip: "),
        ("empty.zip", "empty.zip: it holds no maps"),
        ("broken.zip", "broken.zip: "),
        ("huge.zip", "huge.zip: its maps unpack to more than 2 GiB"),
        ("lying.zip", "lying.zip: Oak_Color.png: "),
    ] {
        let error = imported(folder.path(), &[name]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert!(path("home").read_dir().into_iter().flatten().next().is_none(), "{name}");
    }
}

#[test]
fn an_extracted_material_has_its_pictures_as_files() {
    let folder = tempfile::tempdir().unwrap();
    let texture = Texture::new(Handle::new(Image::new("", [1, 1], vec![[10, 20, 30, 40]])));
    let slots = [TextureSlot::MetallicRoughness, TextureSlot::Occlusion, TextureSlot::Specular];
    let textures = slots.map(|slot| (slot, texture.clone())).into();
    let material = Material { name: "../Paint".into(), clearcoat: 0.5, textures, ..Material::default() };
    let (surface, warning) = extract(&material, folder.path()).unwrap();
    let texel = |file: &AssetRef| picture::load_data(file.path()).unwrap().rgba().unwrap()[0];
    assert_eq!(
        (texel(&surface.occlusion_texture), texel(&surface.specular_texture)),
        ([10, 20, 30, 40], [40, 40, 40, 255])
    );
    assert_eq!((surface.clearcoat, warning, files_under(folder.path()).unwrap().len()), (0.5, None, 2));
}
