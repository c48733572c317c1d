//! How long `longshot info` takes over a million triangles in each format, beside the readers that are installed.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::Command;
use std::time::Instant;

use glam::Vec3;
use longshot_tests::{Outcome, Sandbox, program};

use crate::heading;

/// Vertices along each edge of a sheet of rolling land.
const SIDE: u32 = 709;
const TRIES: usize = 5;

/// Reads every attribute, since opening a binary stage reads none. It prints its own time, without Python's start.
const USD_CORE: &str = "
import sys, time
from pxr import Usd
start = time.perf_counter()
stage = Usd.Stage.Open(sys.argv[1])
values = [attribute.Get() for prim in stage.Traverse() for attribute in prim.GetAuthoredAttributes()]
print(time.perf_counter() - start)";

pub(crate) fn opening(sandbox: &Sandbox) {
    sandbox.write("land.dae", collada());
    sandbox.write("land.3mf", three_mf());
    for name in ["land.usda", "land.usdc", "land.usdz"] {
        Outcome::of(sandbox.tool(program()).args(["convert", "land.dae", name])).success();
    }
    heading(&["a million triangles", "MB", "Longshot, s", "peer", "its time, s"]);
    for name in ["land.usda", "land.usdc", "land.usdz", "land.dae", "land.3mf"] {
        let own = best(sandbox.tool(program()).args(["info", name])).unwrap();
        let (peer, time) = match name.contains("usd") {
            true => ("usd-core", best(sandbox.tool("python3").args(["-c", USD_CORE, name]))),
            false => ("assimp", best(sandbox.tool("assimp").args(["info", name, "--raw"]))),
        };
        let time = time.map_or("not installed, or failed".into(), |time| format!("{time:.3}"));
        println!("| {name} | {} | {own:.3} | {peer} | {time} |", sandbox.read(name).len() / 1_000_000);
    }
}

/// The least seconds that a command takes, or says that it took.
fn best(command: &mut Command) -> Option<f64> {
    (0..TRIES).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        let output = command.output().ok().filter(|output| output.status.success())?;
        let stated = String::from_utf8_lossy(&output.stdout).trim().parse();
        Some(least.min(stated.unwrap_or(start.elapsed().as_secs_f64())))
    })
}

/// Each with its normal.
fn vertices() -> impl Iterator<Item = (Vec3, Vec3)> {
    (0..SIDE * SIDE).map(|index| {
        let [x, z] = [index % SIDE, index / SIDE].map(|step| step as f32 * 0.137);
        (Vec3::new(x, x.sin() + z.cos(), z), Vec3::new(-x.cos(), 1.0, z.sin()).normalize())
    })
}

fn triangles() -> impl Iterator<Item = [u32; 3]> {
    let corners = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    corners.flat_map(|at| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]])
}

fn collada() -> String {
    let source = |id: &str, pick: fn((Vec3, Vec3)) -> Vec3| {
        let (mut numbers, count) = (String::new(), SIDE * SIDE);
        vertices().map(pick).for_each(|Vec3 { x, y, z }| write!(numbers, "{x} {y} {z} ").unwrap());
        let params = ["X", "Y", "Z"].map(|name| format!(r#"<param name="{name}" type="float"/>"#)).concat();
        format!(
            r##"<source id="{id}"><float_array id="{id}s" count="{}">{numbers}</float_array><technique_common>
            <accessor source="#{id}s" count="{count}" stride="3">{params}</accessor></technique_common></source>"##,
            3 * count
        )
    };
    let mut corners = String::new();
    triangles().flatten().for_each(|index| write!(corners, "{index} {index} ").unwrap());
    format!(
        r##"<?xml version="1.0"?>
        <COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
        <library_geometries><geometry id="land"><mesh>{}{}
        <vertices id="points"><input semantic="POSITION" source="#position"/></vertices>
        <triangles count="{}"><input semantic="VERTEX" source="#points" offset="0"/>
        <input semantic="NORMAL" source="#normal" offset="1"/><p>{corners}</p></triangles>
        </mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id="scene"><node id="Land"><instance_geometry url="#land"/></node>
        </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>"##,
        source("position", |vertex| vertex.0),
        source("normal", |vertex| vertex.1),
        triangles().count()
    )
}

fn three_mf() -> Vec<u8> {
    let mut model = String::from(
        r#"<model unit="meter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
        <resources><object id="1" type="model"><mesh><vertices>"#,
    );
    for (Vec3 { x, y, z }, _) in vertices() {
        writeln!(model, r#"<vertex x="{x}" y="{y}" z="{z}"/>"#).unwrap();
    }
    model += "</vertices><triangles>";
    triangles().for_each(|[a, b, c]| writeln!(model, r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#).unwrap());
    model += r#"</triangles></mesh></object></resources><build><item objectid="1"/></build></model>"#;
    let relationships = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
        <Relationship Id="model" Target="/3D/3dmodel.model"
        Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    let mut package = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [("_rels/.rels", relationships), ("3D/3dmodel.model", &model)] {
        package.start_file(name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
        package.write_all(text.as_bytes()).unwrap();
    }
    package.finish().unwrap().into_inner()
}
