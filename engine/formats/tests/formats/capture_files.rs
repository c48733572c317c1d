//! One splat, and a few points, in every format.

use std::io::{Cursor, Write};

use glam::DVec3;
use serde_json::{Value, json};

use crate::fixtures::Gltf;

/// The splat that every file has, as nearly as it can.
pub(crate) const POSITION: [f32; 3] = [1.0, 2.0, -3.0];
pub(crate) const LOG_SCALE: [f32; 3] = [-1.0, -2.0, -3.0];
/// `x, y, z, w`.
pub(crate) const ROTATION: [f32; 4] = [0.1, 0.3, -0.5, 0.806_225_8];
pub(crate) const COLOR: [f32; 3] = [0.8, 0.4, 0.2];
pub(crate) const OPACITY: f32 = 0.6;
/// The green of the second harmonic of the first degree. The others are zero.
pub(crate) const SHEEN: f32 = 0.5;

fn constant() -> [f32; 3] {
    COLOR.map(|channel| (channel - 0.5) / 0.282_094_8)
}

fn byte(part: f32) -> u8 {
    (part * 255.0).round() as u8
}

/// The three smallest components of the rotation, each from 0 to 1.
fn smallest() -> [f32; 3] {
    [0, 1, 2].map(|axis| ROTATION[axis] * std::f32::consts::FRAC_1_SQRT_2 + 0.5)
}

fn declared(kind: &str, names: &str) -> String {
    names.split(' ').map(|name| format!("property {kind} {name}\n")).collect()
}

const REST: &str = "f_rest_0 f_rest_1 f_rest_2 f_rest_3 f_rest_4 f_rest_5 f_rest_6 f_rest_7 f_rest_8";

pub(crate) fn splat_ply() -> Vec<u8> {
    let names =
        format!("x y z f_dc_0 f_dc_1 f_dc_2 {REST} opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3");
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex 1\n{}end_header\n",
        declared("float", &names)
    );
    let ([x, y, z, w], rest) = (ROTATION, [0.0, 0.0, 0.0, 0.0, SHEEN, 0.0, 0.0, 0.0, 0.0]);
    let row =
        [&POSITION[..], &constant(), &rest, &[(OPACITY / (1.0 - OPACITY)).ln()], &LOG_SCALE, &[w, x, y, z]]
            .concat();
    [header.as_bytes(), bytemuck::cast_slice(&row)].concat()
}

pub(crate) fn compressed_ply() -> Vec<u8> {
    let limits = "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z max_scale_x max_scale_y max_scale_z";
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement chunk 1\n{}element vertex 1\n{}element sh 1\n{}end_header\n",
        declared("float", limits),
        declared("uint", "packed_position packed_rotation packed_scale packed_color"),
        declared("uchar", REST),
    );
    let chunk = [[-9.0; 3], POSITION, LOG_SCALE, [9.0; 3]];
    let rotation = smallest().iter().fold(0, |word, part| word << 10 | (part * 1023.0).round() as u32);
    let words =
        [u32::MAX, rotation, 0, u32::from_be_bytes([COLOR[0], COLOR[1], COLOR[2], OPACITY].map(byte))];
    let rest = [128, 128, 128, 128, 144, 128, 128, 128, 128];
    [header.as_bytes(), bytemuck::cast_slice(&chunk), bytemuck::cast_slice(&words), &rest].concat()
}

pub(crate) fn antimatter() -> Vec<u8> {
    let [x, y, z, w] = ROTATION.map(|part| (part * 128.0 + 128.0).round() as u8);
    let floats = [POSITION, LOG_SCALE.map(f32::exp)];
    [bytemuck::cast_slice(&floats), &COLOR.map(byte)[..], &[byte(OPACITY), w, x, y, z]].concat()
}

/// Before version 4, it is still to be packed by [`gzip`].
pub(crate) fn spz(version: u8) -> Vec<u8> {
    let signed = |axis: usize| {
        (ROTATION[axis].abs() * 2_f32.sqrt() * 511.0).round() as u32 | u32::from(ROTATION[axis] < 0.0) << 9
    };
    let lists = [
        POSITION.iter().flat_map(|own| ((own * 4096.0) as i32).to_le_bytes().into_iter().take(3)).collect(),
        vec![byte(OPACITY)],
        constant().map(|own| byte(own * 0.15 + 0.5)).into(),
        LOG_SCALE.map(|own| ((own + 10.0) * 16.0) as u8).into(),
        match version {
            2 => ROTATION[..3].iter().map(|own| byte(own / 2.0 + 0.5)).collect(),
            _ => (0..3).fold(3, |word, axis| word << 10 | signed(axis)).to_le_bytes().into(),
        },
        vec![128, 128, 128, 128, 192, 128, 128, 128, 128],
    ];
    let mut file = [&b"NGSP"[..], &[version, 0, 0, 0, 1, 0, 0, 0, 1, 12, 0, 6]].concat();
    if version < 4 {
        return [file, lists.concat()].concat();
    }
    // Zstandard frames of one raw block each.
    let frame = |list: &Vec<u8>| {
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0, (list.len() as u8) << 3 | 1, 0, 0], &list[..]].concat()
    };
    file.extend(32_u128.to_le_bytes());
    file.extend(
        lists
            .iter()
            .flat_map(|list| [frame(list).len(), list.len()])
            .flat_map(|size| (size as u64).to_le_bytes()),
    );
    file.extend(lists.iter().flat_map(frame));
    file
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn sog_meta() -> Value {
    let logarithms = POSITION.map(|own| own.abs().ln_1p().copysign(own));
    json!({
        "version": 2,
        "count": 1,
        "means": { "mins": logarithms, "maxs": [9, 9, 9], "files": ["zero.webp", "zero.webp"] },
        "scales": { "codebook": LOG_SCALE, "files": ["steps.webp"] },
        "quats": { "files": ["quats.webp"] },
        "sh0": { "codebook": constant(), "files": ["steps.webp"] },
        "shN": { "codebook": [0.0, SHEEN], "files": ["palette.webp", "zero.webp"] },
    })
}

pub(crate) fn sog(meta: &Value) -> Vec<u8> {
    let [a, b, c] = smallest().map(byte);
    let mut palette = vec![[0, 0, 0, 255]; 192];
    palette[1][1] = 1;
    let pictures = [
        ("zero.webp", vec![[0, 0, 0, 255]]),
        ("steps.webp", vec![[0, 1, 2, byte(OPACITY)]]),
        ("quats.webp", vec![[a, b, c, 252]]),
        ("palette.webp", palette),
    ];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("meta.json", stored).unwrap();
    zip.write_all(meta.to_string().as_bytes()).unwrap();
    for (name, pixels) in pictures {
        zip.start_file(name, stored).unwrap();
        let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut zip);
        encoder
            .encode(pixels.as_flattened(), pixels.len() as u32, 1, image::ExtendedColorType::Rgba8)
            .unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub(crate) fn splat_gltf() -> Gltf {
    let mut gltf = Gltf::triangle().with(json!({ "extensionsRequired": ["KHR_gaussian_splatting"] }));
    let lists: [(_, &[f32], _); 7] = [
        ("SCALE", &LOG_SCALE.map(f32::exp), "VEC3"),
        ("ROTATION", &ROTATION, "VEC4"),
        ("OPACITY", &[OPACITY], "SCALAR"),
        ("SH_DEGREE_0_COEF_0", &constant(), "VEC3"),
        ("SH_DEGREE_1_COEF_0", &[0.0; 3], "VEC3"),
        ("SH_DEGREE_1_COEF_1", &[0.0, SHEEN, 0.0], "VEC3"),
        ("SH_DEGREE_1_COEF_2", &[0.0; 3], "VEC3"),
    ];
    let mut attributes = json!({ "POSITION": gltf.floats(&POSITION, "VEC3") });
    for (name, values, kind) in lists {
        attributes[format!("KHR_gaussian_splatting:{name}")] = gltf.floats(values, kind).into();
    }
    *gltf.primitive() =
        json!({ "mode": 0, "attributes": attributes, "extensions": { "KHR_gaussian_splatting": {} } });
    gltf
}

pub(crate) fn spz_in_gltf() -> Gltf {
    let mut gltf = Gltf::triangle();
    let packed =
        json!({ "KHR_gaussian_splatting_compression_spz_2": { "bufferView": gltf.view(&gzip(&spz(2))) } });
    gltf.primitive()["extensions"] = json!({ "KHR_gaussian_splatting": { "extensions": packed } });
    gltf
}

/// East, north and up.
pub(crate) const SITE: DVec3 = DVec3::new(635_000.0, 8_249_000.0, 400.0);
/// In millimetres from there.
pub(crate) const STEPS: [[i32; 3]; 3] = [[1, 2, 3], [90_001, -70_002, 503], [-5, 40_007, -9]];
pub(crate) const POINT_COLOR: [u8; 3] = [200, 100, 50];

fn scanned() -> [DVec3; 3] {
    STEPS.map(|steps| SITE + glam::IVec3::from(steps).as_dvec3() / 1000.0)
}

/// Of record format 2 or 7.
pub(crate) fn las(format: u8, is_compressed: bool) -> Vec<u8> {
    let (stride, color_at, class_at) = if format == 2 { (26, 20, 15) } else { (36, 30, 16) };
    let mut records = Vec::new();
    for steps in STEPS {
        let mut record = vec![0; stride];
        record[..12].copy_from_slice(bytemuck::cast_slice(&steps));
        (record[12], record[14], record[class_at]) = (77, 0x11, 6);
        record[color_at..].copy_from_slice(POINT_COLOR.map(|channel| [channel; 2]).as_flattened());
        records.extend(record);
    }
    let vlr = laz::LazVlrBuilder::default().with_point_format(format, 0).unwrap().build();
    let mut described = Vec::new();
    vlr.write_to(&mut described).unwrap();
    let mut file = vec![0; 375 + 54];
    let fields: [(usize, &[u8]); 13] = [
        (0, b"LASF"),
        (24, &[1, 4]),
        (94, &375_u16.to_le_bytes()),
        (96, &(375 + 54 + described.len() as u32).to_le_bytes()),
        (100, &[1]),
        (104, &[format | u8::from(is_compressed) << 7, stride as u8]),
        (131, bytemuck::cast_slice(&[0.001_f64; 3])),
        (155, bytemuck::bytes_of(&SITE)),
        (247, &[3]),
        (377, b"laszip encoded"),
        (393, &22204_u16.to_le_bytes()),
        (395, &(described.len() as u16).to_le_bytes()),
        (397, b"How it is packed"),
    ];
    fields.iter().for_each(|(at, bytes)| file[*at..][..bytes.len()].copy_from_slice(bytes));
    let mut out = Cursor::new(Vec::new());
    out.write_all(&[file, described].concat()).unwrap();
    if is_compressed {
        laz::compress_buffer(&mut out, &records, vlr).unwrap();
    } else {
        out.write_all(&records).unwrap();
    }
    out.into_inner()
}

pub(crate) fn e57() -> Vec<u8> {
    use e57::{Record, RecordValue};
    let mut file = Cursor::new(Vec::new());
    let mut writer = e57::E57Writer::new(&mut file, "file").unwrap();
    let colors = [Record::COLOR_RED_U8, Record::COLOR_GREEN_U8, Record::COLOR_BLUE_U8];
    let prototype =
        [[Record::CARTESIAN_X_F64, Record::CARTESIAN_Y_F64, Record::CARTESIAN_Z_F64], colors].concat();
    let mut scan = writer.add_pointcloud("scan", prototype).unwrap();
    for point in scanned() {
        let color = POINT_COLOR.map(|channel| RecordValue::Integer(channel.into()));
        scan.add_point([point.to_array().map(RecordValue::Double), color].concat()).unwrap();
    }
    scan.finalize().unwrap();
    writer.finalize().unwrap();
    drop(writer);
    file.into_inner()
}

/// Gives each page of an E57 file the checksum of what it holds now, so that damage reaches the parsers.
pub(crate) fn with_checksums(mut file: Vec<u8>) -> Vec<u8> {
    let step = |sum: u32, byte: &u8| {
        (0..8).fold(sum ^ u32::from(*byte), |sum, _| sum >> 1 ^ ((sum & 1) * 0x82f6_3b78))
    };
    for page in file.as_chunks_mut::<1024>().0 {
        let sum = !page[..1020].iter().fold(!0, step);
        page[1020..].copy_from_slice(&sum.to_be_bytes());
    }
    file
}

/// With Y up already.
pub(crate) fn point_ply() -> String {
    let [red, green, blue] = POINT_COLOR;
    let rows = scanned().map(|DVec3 { x, y, z }| format!("{x} {z} {} {red} {green} {blue}\n", -y)).concat();
    let properties = declared("double", "x y z") + &declared("uchar", "red green blue");
    format!("ply\nformat ascii 1.0\nelement vertex 3\n{properties}end_header\n{rows}")
}
