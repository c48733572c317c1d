//! Importers, exporters and named scenes from outside.

use std::path::Path;

use glam::DVec3;
use longshot_formats::{
    Cause, Error, Exporter, Formats, GeometryDraft, Importer, LoadOptions, NamedScene, Progress, Smoothing,
    Source, collect, export, open,
};
use longshot_scene::asset::{Handle, Mesh, Model, Node};
use longshot_scene::{Scene, components};

use crate::support::{Folder, TRIANGLE_OBJ, geometry};

/// The file names another, which holds how many cells a wavy sheet has each way.
fn read_sheet(file: &[u8], source: &Source) -> Result<Model, Cause> {
    let cells = u32::from(source.read(&String::from_utf8_lossy(file))?[0]);
    let (mut draft, row) = (GeometryDraft::default(), cells + 1);
    for (x, z) in (0..row).flat_map(|z| (0..row).map(move |x| (x, z))) {
        draft.positions.push(DVec3::new(x.into(), (f64::from(x + z) * 0.1).sin(), z.into()));
        if x > 0 && z > 0 {
            let at = z * row + x;
            draft.add(&[at, at - row, at - row - 1, at - 1], Smoothing::ByAngle)?;
        }
    }
    let material = source.default_material(&draft);
    source.model([("", draft, material)])
}

fn with(importer: Importer) -> Formats {
    let mut formats = Formats::default();
    formats.add_importer(importer);
    formats
}

fn open_with(formats: &Formats, path: &Path) -> Result<Scene, Error> {
    let mut registry = components::registry();
    formats.clone().add_to(&mut registry).unwrap();
    open(path, registry, &LoadOptions::default()).map(|opened| opened.scene)
}

#[test]
fn a_model_gets_normals_and_levels_of_detail_and_is_collected_with_its_files() {
    let (folder, formats) = (Folder::new(), with(Importer::new("Sheet", &["sheet.txt"], read_sheet)));
    let (cells, path) = (folder.write("in/cells", [48]), folder.write("in/a.Sheet.TXT", "cells"));
    let model = formats.load_model(&path, &LoadOptions::default()).unwrap();
    assert_eq!(model.dependencies, [cells]);
    assert!(geometry(&model).normals[0].y > 0.9);

    let copy = folder.path("out/a.scene.json");
    collect(&open_with(&formats, &path).unwrap(), &copy, &Progress::default()).unwrap();
    std::fs::remove_dir_all(folder.path("in")).unwrap();
    assert_eq!(open_with(&formats, &copy).unwrap().triangle_count(), 2 * 48 * 48);
}

#[test]
fn a_hierarchy_is_made_of_primitives_whose_triangles_were_written_directly() {
    let formats = with(Importer::new("Pair", &["pair"], |_, source| {
        let mut draft = GeometryDraft::default();
        (draft.positions, draft.data.indices) = (vec![DVec3::ZERO, DVec3::X, DVec3::Y], vec![0, 1, 2]);
        let material = source.default_material(&draft);
        let mesh = Mesh { primitives: vec![source.primitive(draft, material)?], ..Mesh::default() };
        let nodes = [None, Some(0)]
            .into_iter()
            .map(|parent| Node { parent, mesh: Some(0), ..Node::default() })
            .collect();
        Ok(Model {
            nodes,
            meshes: vec![Handle::new(mesh)],
            warnings: vec!["its own".into()],
            ..Model::default()
        })
    }));
    let folder = Folder::new();
    let path = folder.write("a.pair", "2");
    let model = formats.load_model(&path, &LoadOptions::default()).unwrap();
    assert_eq!(geometry(&model).normals, [glam::Vec3::Z; 3]);
    assert_eq!(model.warnings, ["its own"]);
    assert_eq!(open_with(&formats, &path).unwrap().triangle_count(), 2);
}

#[test]
fn a_panic_or_an_index_out_of_range_is_an_error_that_names_the_file() {
    let folder = Folder::new();
    let path = folder.write("a.obj", TRIANGLE_OBJ);
    let refusal = |importer| open_with(&with(importer), &path).err().unwrap().to_string();
    let said = refusal(Importer::new("Bad", &["obj"], |file, _| panic!("{} bytes", file.len())));
    assert!(
        said.ends_with(&format!("a.obj: the Bad importer panicked: {} bytes", TRIANGLE_OBJ.len())),
        "{said}"
    );

    let plain = Node::default;
    for node in [Node { parent: Some(0), ..plain() }, Node { mesh: Some(0), ..plain() }] {
        let read =
            move |_: &[u8], _: &Source| Ok(Model { nodes: vec![node.clone()].into(), ..Model::default() });
        let said = refusal(Importer::new("Bad", &["obj"], read));
        assert!(said.contains("a.obj: node 0: index 0 is past the last of 0"), "{said}");
    }
}

#[test]
fn reading_lines_stops_when_it_is_cancelled() {
    let formats = with(Importer::new("Lines", &["txt"], |file, source| {
        source.read_lines(file, |line| {
            source.progress.cancel();
            if line.is_empty() { Ok(()) } else { Err(Cause::invalid("it read to the end")) }
        })?;
        Ok(Model::default())
    }));
    let folder = Folder::new();
    let result = open_with(&formats, &folder.write("a.txt", "\n".repeat(10_000) + "end"));
    assert!(matches!(result, Err(Error { cause: Cause::Cancelled, .. })));
}

#[test]
fn an_exporter_writes_all_its_files_or_none() {
    let (folder, mut formats) = (Folder::new(), Formats::default());
    formats.add_exporter(Exporter::new("Count", &["count"], |model, to| {
        let stem = to.path.file_stem().unwrap().to_str().unwrap();
        to.put_beside(format!("{stem}.obj"), b"beside".into());
        to.warn("only a count is kept");
        assert!(stem != "bug", "a bug");
        Ok(model.meshes.len().to_string().into())
    }));
    let scene = open_with(&formats, &folder.write("a.obj", TRIANGLE_OBJ)).unwrap();
    let write = |name| export(&scene, &folder.path(name), &Progress::default());
    let read = |name| std::fs::read_to_string(folder.path(name)).ok();
    assert_eq!(write("b.count").unwrap(), ["only a count is kept"]);
    assert_eq!([read("b.count").unwrap(), read("b.obj").unwrap()], ["1", "beside"]);

    assert!(write("a.count").unwrap_err().to_string().contains("a.obj"));
    assert!(write("bug.count").unwrap_err().to_string().ends_with("the Count exporter panicked: a bug"));
    assert!(
        write("c.txt")
            .unwrap_err()
            .to_string()
            .ends_with(".glb, .gltf, .usdz, .usda, .usdc, .usd, .obj, .stl, .count)")
    );
    assert_eq!(["a.obj", "a.count", "bug.obj"].map(read), [Some(TRIANGLE_OBJ.into()), None, None]);
}

#[test]
fn a_named_scene_opens_only_where_it_was_added() {
    let mut formats = Formats::default();
    assert!(open_with(&formats, "lone".as_ref()).is_err());
    formats.add_scene(NamedScene::new("lone", "Lone", |edit| edit.spawn("One", None, ()).map(drop)));
    assert_eq!(open_with(&formats, "lone".as_ref()).unwrap().world().len(), 1);
}
