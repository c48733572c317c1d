//! Fields of cubes, 3 m apart, in tiles of 40 by 25.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use glam::DVec3;
use longshot_ecs::{Batch, Uuid};
use longshot_scene::components::{Block, Transform};
use serde_json::json;

pub(crate) const TILE: usize = 1000;

fn position(cube: usize) -> DVec3 {
    let (tile, cell) = (cube / TILE, cube % TILE);
    DVec3::new((tile % 25 * 40 + cell % 40) as f64, 0.0, (tile / 25 * 25 + cell / 40) as f64) * 3.0
}

/// Authored Blocks.
pub(crate) fn blocks(size: usize) -> Batch {
    let mut batch = Batch::with_capacity(size + size / TILE);
    for first in (0..size).step_by(TILE) {
        let tile = batch.push(Uuid::new_v4(), "Tile", None);
        for cube in first..first + TILE {
            let row = batch.push(Uuid::new_v4(), "Block", Some(tile));
            batch.set(row, Transform::at(position(cube)));
            batch.set(row, Block::default());
        }
    }
    batch
}

/// A glTF file with a node for each cube.
pub(crate) fn write_cubes(size: usize, folder: &Path) -> io::Result<PathBuf> {
    let corners =
        (0..8).flat_map(|corner| [1, 2, 4].map(|axis| if corner & axis == 0 { -0.5_f32 } else { 0.5 }));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let indices = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    fs::write(
        folder.join("cube.bin"),
        corners.flat_map(f32::to_le_bytes).chain(indices).collect::<Vec<u8>>(),
    )?;
    let head = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "cube.bin", "byteLength": 132}],
        "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 36}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5]},
            {"bufferView": 1, "componentType": 5121, "count": 36, "type": "SCALAR"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "scenes": [{"nodes": (size..size + size / TILE).collect::<Vec<_>>()}],
    })
    .to_string();

    let path = folder.join("cubes.gltf");
    let mut out = BufWriter::new(File::create(&path)?);
    write!(out, "{},\"nodes\":[", head.trim_end_matches('}'))?;
    for cube in 0..size {
        write!(out, r#"{{"name":"cube{cube}","mesh":0,"translation":{}}},"#, position(cube))?;
    }
    let tile =
        |first| json!({"name": "Tile", "children": (first..first + TILE).collect::<Vec<_>>()}).to_string();
    write!(out, "{}]}}", (0..size).step_by(TILE).map(tile).collect::<Vec<_>>().join(","))?;
    out.flush().map(|()| path)
}
