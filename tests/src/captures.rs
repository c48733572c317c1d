//! Files of Gaussian splats and of points. They are written as they are made, so they can be larger than memory.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use fastrand::Rng;
use glam::{DVec3, Vec3, Vec4};

/// A splat, in the axes of the scene that its file opens as.
#[derive(Clone, Copy)]
pub struct Splat {
    /// Of its centre.
    pub position: Vec3,
    /// Its standard deviations.
    pub scale: Vec3,
    /// `w, x, y, z`, in the file's axes.
    pub rotation: Vec4,
    /// sRGB.
    pub color: Vec3,
    /// Above 0 and below 1.
    pub opacity: f32,
}

impl Splat {
    /// All but opaque, and flat toward +Z.
    pub fn disc(position: [f32; 3], radius: f32, color: [f32; 3]) -> Self {
        let scale = Vec3::new(radius, radius, 1e-4);
        Self { position: position.into(), scale, rotation: Vec4::X, color: color.into(), opacity: 0.9999 }
    }
}

fn begin(path: &Path, count: usize, properties: &str) -> BufWriter<File> {
    let mut file = BufWriter::with_capacity(1 << 20, File::create(path).unwrap());
    write!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{properties}end_header\n")
        .unwrap();
    file
}

/// Writes a `.ply` as training does, with random harmonics of the third degree that are at most `sheen`.
pub fn write_splats(path: &Path, splats: impl ExactSizeIterator<Item = Splat>, sheen: f32) {
    let numbered = |name: &'static str, count| (0..count).map(move |nth| format!("{name}_{nth}"));
    let names = ["x", "y", "z", "opacity"].map(String::from).into_iter();
    let names = names
        .chain(numbered("f_dc", 3))
        .chain(numbered("scale", 3))
        .chain(numbered("rot", 4))
        .chain(numbered("f_rest", 45));
    let mut file =
        begin(path, splats.len(), &names.map(|name| format!("property float {name}\n")).collect::<String>());
    let mut rng = Rng::with_seed(1);
    for Splat { position, scale, rotation, color, opacity } in splats {
        let placed = (position * Vec3::new(1.0, -1.0, -1.0)).extend((opacity / (1.0 - opacity)).ln());
        let sizes =
            [(color - 0.5) / 0.282_094_8, scale.map(f32::ln)].into_iter().flat_map(|own| own.to_array());
        let harmonics = [(); 45].map(|()| (rng.f32() * 2.0 - 1.0) * sheen);
        for value in placed.to_array().into_iter().chain(sizes).chain(rotation.to_array()).chain(harmonics) {
            file.write_all(&value.to_le_bytes()).unwrap();
        }
    }
    file.flush().unwrap();
}

/// Writes a `.ply` of points and their sRGB colours.
pub fn write_points(path: &Path, points: impl ExactSizeIterator<Item = (Vec3, Vec3)>) {
    let properties = "property float x\nproperty float y\nproperty float z\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let mut file = begin(path, points.len(), properties);
    for (position, color) in points {
        file.write_all(position.to_array().map(f32::to_le_bytes).as_flattened()).unwrap();
        file.write_all(&(color * 255.0).as_u8vec3().to_array()).unwrap();
    }
    file.flush().unwrap();
}

/// A `.las` of points at so many millimetres east, north and up of `site`, each with its class, intensity and colour.
pub fn las(site: DVec3, points: impl Iterator<Item = ([i32; 3], u8, u16, [u8; 3])>) -> Vec<u8> {
    let mut file = vec![0; 227];
    let mut count = 0_u32;
    for (steps, class, intensity, color) in points {
        file.extend(steps.map(i32::to_le_bytes).as_flattened());
        file.extend(intensity.to_le_bytes().into_iter().chain([0, class, 0, 0, 0, 0]));
        file.extend(color.map(|channel| [channel; 2]).as_flattened());
        count += 1;
    }
    let frame = [[0.001; 3], site.to_array()].map(|own| own.map(f64::to_le_bytes));
    let fields: [(usize, &[u8]); 6] = [
        (0, b"LASF"),
        (24, &[1, 2]),
        (94, &[227, 0, 227]),
        (104, &[2, 26]),
        (107, &count.to_le_bytes()),
        (131, frame.as_flattened().as_flattened()),
    ];
    fields.iter().for_each(|(at, bytes)| file[*at..][..bytes.len()].copy_from_slice(bytes));
    file
}

/// Places at random on checked hills 100 m a side, with their colours.
pub fn hills(count: usize) -> impl ExactSizeIterator<Item = (Vec3, Vec3)> {
    let mut rng = Rng::with_seed(2);
    (0..count).map(move |_| {
        let [x, z] = [(); 2].map(|()| rng.f32() * 100.0 - 50.0);
        let color = Vec3::new(0.5 + 0.3 * x.sin(), 0.5 + 0.3 * z.sin(), 0.35);
        (Vec3::new(x, 3.0 * (x * 0.2).sin() * (z * 0.15).cos(), z), color)
    })
}

/// Splats of any turn, and of mixed sizes and opacities, that cover those hills a few deep.
pub fn hills_of_splats(count: usize) -> impl ExactSizeIterator<Item = Splat> {
    let (mut rng, size) = (Rng::with_seed(3), 70.0 / (count as f32).sqrt());
    hills(count).map(move |(position, color)| Splat {
        position,
        scale: Vec3::from([(); 3].map(|()| size * (1.5 * rng.f32() - 0.75).exp())),
        rotation: Vec4::from([(); 4].map(|()| rng.f32() - 0.5)),
        color,
        opacity: 0.1 + 0.89 * rng.f32().sqrt(),
    })
}
