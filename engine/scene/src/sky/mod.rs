//! Skies made ready for lighting: a picture without its sun, that sun as a light, and their irradiance.

mod equirect;
mod procedural;
mod sun;

use std::f32::consts::PI;
use std::path::Path;

use glam::Vec3;
use longshot_files::Cache;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::asset::HdrImage;
use crate::components::SkyResolution;
use crate::frame::DistantLight;
pub use equirect::{direction_at, luminance};

/// The widest picture that light is taken from.
const LIGHT_WIDTH: u32 = 1024;
const CACHE_BYTES: u64 = 1 << 30;

/// Light from all round, before the environment's rotation and scale.
///
/// Pictures are equirectangular: the centre faces +X, and three quarters across faces +Z.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sky {
    /// What lights the scene, less `sun`.
    pub light: HdrImage,
    /// What is seen, if that is not `light`.
    pub backdrop: Option<HdrImage>,
    /// Irradiance over π from `light`, as factors of 1, y, z, x, xy, yz, 3z²−1, xz and x²−y².
    pub irradiance: [Vec3; 9],
    /// A small, very bright part of the picture, which is better drawn as a light that casts a shadow.
    pub sun: Option<DistantLight>,
}

impl Sky {
    /// Converts a photographed or rendered sky. Values that are negative or not numbers count as black.
    pub fn from_image(image: &HdrImage, resolution: SkyResolution) -> Self {
        let backdrop_width = match resolution {
            SkyResolution::Low => LIGHT_WIDTH,
            SkyResolution::Medium => 2048,
            SkyResolution::High => 4096,
        };
        let backdrop = equirect::shrink(image, backdrop_width);
        let mut light = equirect::shrink(&backdrop, LIGHT_WIDTH);
        let sun = sun::take_out(&mut light);
        Self { backdrop: Some(backdrop), sun, ..Self::of_light(light) }
    }

    /// As [`Sky::from_image`] of what `decode` makes of `file`, which is skipped if `cache` has the result.
    pub fn from_file<E>(
        file: &Path,
        resolution: SkyResolution,
        cache: &Path,
        decode: impl FnOnce(&Path) -> Result<HdrImage, E>,
    ) -> Result<Self, E> {
        let key = std::fs::read(file).map(|bytes| xxh3_128_with_seed(&bytes, resolution as u64));
        let (cache, key) = (Cache::new(cache, CACHE_BYTES), key.ok());
        let words = key.and_then(|key| cache.read(key)).map(|bytes| bytemuck::pod_collect_to_vec(&bytes));
        if let Some([width, height, texels @ ..]) = words.as_deref() {
            let image =
                HdrImage { width: *width, height: *height, rgb: bytemuck::pod_collect_to_vec(texels) };
            return Ok(Self::from_image(&image, resolution));
        }
        let sky = Self::from_image(&decode(file)?, resolution);
        if let (Some(key), Some(image)) = (key, &sky.backdrop) {
            let size = [image.width, image.height];
            cache.write(key, &[bytemuck::bytes_of(&size), bytemuck::cast_slice(&image.rgb)].concat());
        }
        Ok(sky)
    }

    /// One nit all round.
    pub fn white() -> Self {
        let mut irradiance = [Vec3::ZERO; 9];
        irradiance[0] = Vec3::ONE;
        let light = HdrImage { width: 1, height: 1, rgb: vec![[1.0; 3]] };
        Self { light, backdrop: None, irradiance, sun: None }
    }

    fn of_light(light: HdrImage) -> Self {
        let irradiance =
            harmonics(equirect::texels(&light).map(|it| (it.direction, it.radiance * it.solid_angle)));
        Self { light, backdrop: None, irradiance, sun: None }
    }

    /// Lux in each channel on a surface that faces along `normal`, from the sky and its sun.
    pub fn illuminance(&self, normal: Vec3) -> Vec3 {
        let sun = self.sun.map_or(Vec3::ZERO, |sun| sun.lux * sun.direction.dot(normal).max(0.0));
        irradiance_toward(&self.irradiance, normal) * PI + sun
    }
}

/// The factors of [`Sky::irradiance`], from directions and the lux that comes from each.
pub(crate) fn harmonics(lights: impl Iterator<Item = (Vec3, Vec3)>) -> [Vec3; 9] {
    // Each basis function's squared norm, times the cosine lobe's response to its band, over π.
    const WEIGHTS: [f64; 9] = [0.25, 0.5, 0.5, 0.5, 0.9375, 0.9375, 0.078125, 0.9375, 0.234375];
    let mut sums = [glam::DVec3::ZERO; 9];
    for (direction, lux) in lights {
        for (sum, term) in sums.iter_mut().zip(basis(direction)) {
            *sum += lux.as_dvec3() * f64::from(term);
        }
    }
    std::array::from_fn(|i| (sums[i] * WEIGHTS[i]).as_vec3() / PI)
}

pub(crate) fn irradiance_toward(factors: &[Vec3; 9], normal: Vec3) -> Vec3 {
    factors.iter().zip(basis(normal)).map(|(factor, term)| factor * term).sum::<Vec3>().max(Vec3::ZERO)
}

fn basis(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near(found: Vec3, expected: f32, tolerance: f32) -> bool {
        (found / expected - 1.0).abs().max_element() < tolerance
    }

    #[test]
    fn the_centre_faces_x_and_three_quarters_across_faces_z() {
        assert!(direction_at(0.5, 0.5).distance(Vec3::X) < 1e-6);
        assert!(direction_at(0.75, 0.5).distance(Vec3::Z) < 1e-6);
        assert!(direction_at(0.2, 0.0).distance(Vec3::Y) < 1e-6);
    }

    #[test]
    fn a_bright_upper_half_lights_a_floor_fully_and_a_wall_by_half() {
        let image = equirect::paint(64, |direction| Vec3::splat(if direction.y > 0.0 { 2.0 } else { 0.0 }));
        let sky = Sky::from_image(&image, SkyResolution::Low);
        assert!(sky.sun.is_none());
        assert!(near(sky.illuminance(Vec3::Y), 2.0 * PI, 0.01));
        assert!(near(sky.illuminance(Vec3::X), PI, 0.01));
    }

    #[test]
    fn an_unclipped_sun_becomes_a_light_of_the_same_energy() {
        let toward = Vec3::new(1.0, 1.0, -0.5).normalize();
        let inside = |direction: Vec3| direction.angle_between(toward) < 0.02;
        let image = equirect::paint(512, |direction| Vec3::splat(if inside(direction) { 1e6 } else { 1.0 }));
        let disc: f32 = equirect::texels(&image).filter(|t| inside(t.direction)).map(|t| t.solid_angle).sum();
        let sky = Sky::from_image(&image, SkyResolution::Low);
        let sun = sky.sun.unwrap();
        assert!(sun.direction.angle_between(toward) < 0.005);
        assert!(near(sun.lux, 1e6 * disc, 0.01));
        assert!(sky.light.rgb.iter().all(|rgb| rgb[0] < 100.0));
    }

    #[test]
    fn a_file_is_decoded_once_for_each_content() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut decodes) = (folder.path().join("sky.hdr"), 0);
        for content in [1, 1, 2] {
            std::fs::write(&file, [content]).unwrap();
            let sky = Sky::from_file(&file, SkyResolution::Low, &folder.path().join("cache"), |_| {
                decodes += 1;
                Ok::<_, ()>(equirect::paint(8, |_| Vec3::splat(content.into())))
            });
            assert_eq!(sky.unwrap().light.rgb, [[f32::from(content); 3]; 32]);
        }
        assert_eq!(decodes, 2);
    }

    #[test]
    fn broken_values_and_empty_pictures_give_finite_light() {
        let broken = HdrImage { width: 2, height: 1, rgb: vec![[f32::NAN, f32::INFINITY, -1.0], [1.0; 3]] };
        for image in [broken, HdrImage::default()] {
            let sky = Sky::from_image(&image, SkyResolution::Low);
            assert!(sky.illuminance(Vec3::Y).is_finite());
        }
    }
}
