//! The sky's pictures on the GPU: the backdrop, and a cube blurred for each roughness. They are made again
//! only when the sky or its clouds change; rotation and brightness are applied as they are read.

use std::f32::consts::PI;

use bytemuck::cast_slice;
use glam::{Quat, Vec3};
use half::f16;
use half::slice::HalfFloatSliceExt;
use longshot_gpu::{Image, ImageDesc, ImageShape, Region, Result, ViewDesc, mip_count, vk};
use longshot_scene::asset::{HandleKey, HdrImage};
use longshot_scene::frame::Look;
use longshot_scene::sky::luminance;

use super::Context;
use super::air::{AirMaps, AirTables};
use super::context::Filter;
use crate::air_uniforms::AirUniforms;
use crate::shaders::{SKY_ALBEDO_TABLE, SKY_PREFILTER, SKY_TO_CUBE};
use crate::target::Images;
use crate::uniforms::Uniforms;

const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
/// The roughest level of the cube is this many texels a side.
const ROUGHEST_SIDE: u32 = 8;
/// Mirrors `SIZE` in `shaders/sky/albedo_table.frag`.
const ALBEDO_SIDE: u32 = 32;

/// A picture in half floats, scaled to suit their range.
#[derive(Clone)]
struct Picture {
    image: Image,
    /// The picture's own value for a stored 1.
    unit: f32,
}

/// The light in the clouds, in the sky's own units and axes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Clouds {
    cover: f32,
    toward_sun: Vec3,
    pub lit: Vec3,
    pub shaded: Vec3,
}

impl Clouds {
    pub(super) fn of(look: &Look) -> Self {
        if look.clouds <= 0.0 {
            return Self::default();
        }
        let sky = look.sky.illuminance(Vec3::Y) / PI;
        let (toward_sun, lux) = look.sun.map_or((Vec3::Y, Vec3::ZERO), |sun| (sun.direction, sun.lux));
        let sunlight =
            lux / look.sky_scale.max(Vec3::splat(1e-12)) * (toward_sun.y * 10.0 + 1.0).clamp(0.0, 1.0);
        let grey = sky.lerp(Vec3::splat(luminance(sky)), 0.6);
        Self {
            cover: look.clouds,
            toward_sun: Quat::from_rotation_y(-look.sky_rotation) * toward_sun,
            lit: sunlight * (0.7 / PI) + grey * 0.5,
            shaded: grey * 0.85,
        }
    }
}

/// The sun as it is seen.
pub(super) struct Disc {
    pub toward: Vec3,
    pub radius: f32,
    pub radiance: Vec3,
}

impl Disc {
    pub(super) fn of(look: &Look) -> Self {
        let (toward, radius) =
            look.sun.map_or((Vec3::Y, 0.0), |sun| (sun.direction, sun.angular_radius.max(1e-4)));
        let radiance =
            look.sun.filter(|sun| sun.disc).map_or(Vec3::ZERO, |sun| sun.lux / (PI * radius * radius));
        Self { toward, radius, radiance }
    }
}

/// What passes read of the sky.
pub(super) struct SkyImages {
    /// `None` for a sky of one colour. With air, its atlas.
    pub backdrop: Option<Image>,
    pub light: Image,
    /// With a level for each roughness.
    pub reflection: Image,
    pub albedo_table: Image,
    /// What a stored 1 stands for, in `light` and in `backdrop`.
    units: [Vec3; 2],
    air: Option<AirUniforms>,
}

impl SkyImages {
    pub(super) fn describe(&self, uniforms: &mut Uniforms) {
        uniforms.sky_scale *= self.units[0];
        uniforms.backdrop_scale *= self.units[1];
        uniforms.air = self.air.unwrap_or(uniforms.air);
        uniforms.sky_last_level = (self.reflection.mips() - 1) as f32;
    }
}

#[derive(Default)]
pub(crate) struct SkyMaps {
    /// What lights, and what is seen.
    pictures: Option<(HandleKey, [Picture; 2])>,
    cubes: Option<((HandleKey, Clouds), [Image; 2])>,
    albedo_table: Option<Image>,
    air: AirTables,
}

/// The sky of one view, which an atmosphere makes depend on where that is.
#[derive(Default)]
pub(crate) struct ViewSky {
    air: AirMaps,
    cubes: Images,
    are_cubes_drawn: bool,
}

impl ViewSky {
    pub(crate) fn images(&self) -> [&Images; 2] {
        [self.air.images(), &self.cubes]
    }
}

impl SkyMaps {
    pub(super) fn prepare(&mut self, cx: &mut Context<'_>, own: &mut ViewSky) -> Result<SkyImages> {
        let Some(air) = &cx.tools.scene.look.air else {
            (*own, self.air) = Default::default();
            return self.prepare_pictures(cx);
        };
        let maps = own.air.prepare(cx, air, &mut self.air)?;
        let light = Picture { image: maps.panorama, unit: maps.uniforms.panorama_unit };
        let [radiance, reflection] =
            cube_descs(light.image.size()[0] / 4).map(|(name, desc)| own.cubes.get(cx.gpu, name, &desc));
        let cubes = [radiance?, reflection?];
        if maps.is_new || !own.are_cubes_drawn {
            draw_cubes(cx, &light, &Clouds::default(), &cubes)?;
            own.are_cubes_drawn = !cx.holds();
        }
        let ([_, reflection], albedo_table) = (cubes, self.albedo_table(cx)?);
        let (units, air) = ([Vec3::splat(light.unit); 2], Some(maps.uniforms));
        Ok(SkyImages { backdrop: Some(maps.atlas), light: light.image, reflection, albedo_table, units, air })
    }

    fn albedo_table(&mut self, cx: &mut Context<'_>) -> Result<Image> {
        if let Some(table) = &self.albedo_table {
            return Ok(table.clone());
        }
        let table = cx.gpu.image("Albedo table", &ImageDesc::target(FORMAT, [ALBEDO_SIDE; 2]))?;
        cx.filter(&Filter::new("Albedo table", &SKY_ALBEDO_TABLE, &[]), &table, &())?;
        self.albedo_table = (!cx.holds()).then(|| table.clone());
        Ok(table)
    }

    fn prepare_pictures(&mut self, cx: &mut Context<'_>) -> Result<SkyImages> {
        let look = &cx.tools.scene.look;
        let (sky, clouds) = (&look.sky, Clouds::of(look));
        let [light, seen] = match &self.pictures {
            Some((key, pictures)) if *key == sky.key() => pictures.clone(),
            _ => {
                let light = upload(cx, "Sky light", &sky.light)?;
                let seen =
                    sky.backdrop.as_ref().map_or(Ok(light.clone()), |image| upload(cx, "Backdrop", image))?;
                self.pictures.insert((sky.key(), [light, seen])).1.clone()
            }
        };
        let [_, reflection] = match &self.cubes {
            Some((key, cubes)) if *key == (sky.key(), clouds) => cubes.clone(),
            _ => {
                let side = match light.image.size()[0] / 4 {
                    _ if clouds.cover > 0.0 => 128,
                    0 => ROUGHEST_SIDE,
                    detail => detail.next_power_of_two().clamp(64, 256),
                };
                let [radiance, reflection] = cube_descs(side).map(|(name, desc)| cx.gpu.image(name, &desc));
                let cubes = [radiance?, reflection?];
                draw_cubes(cx, &light, &clouds, &cubes)?;
                self.cubes = (!cx.holds()).then(|| ((sky.key(), clouds), cubes.clone()));
                cubes
            }
        };
        let albedo_table = self.albedo_table(cx)?;

        let plain = match sky.backdrop.as_ref().unwrap_or(&sky.light).rgb[..] {
            [color] => Some(Vec3::from(color)),
            _ => None,
        };
        let units = [Vec3::splat(light.unit), plain.unwrap_or(Vec3::splat(seen.unit))];
        let backdrop = plain.is_none().then_some(seen.image);
        Ok(SkyImages { backdrop, light: light.image, reflection, albedo_table, units, air: None })
    }

    pub(crate) fn named_images(&self) -> impl Iterator<Item = (String, &Image)> {
        let pictures = self.pictures.iter().flat_map(|(_, both)| both.iter().map(|picture| &picture.image));
        let cubes = self.cubes.iter().flat_map(|(_, both)| both);
        let named = ["Sky light", "Sky backdrop"].into_iter().zip(pictures);
        let named = named.chain(["Sky radiance", "Sky reflection"].into_iter().zip(cubes));
        named
            .chain(self.albedo_table.iter().map(|table| ("Albedo table", table)))
            .map(|(name, image)| (name.into(), image))
    }
}

fn upload(cx: &mut Context<'_>, name: &str, picture: &HdrImage) -> Result<Picture> {
    /// Leaves room above for sunlit clouds, and thirty stops below.
    const BRIGHTEST: f32 = 256.0;
    let unit = picture.rgb.as_flattened().iter().fold(1e-30_f32, |most, &value| most.max(value)) / BRIGHTEST;
    let mut texels = vec![f16::ZERO; picture.rgb.len() * 4];
    let mut row = Vec::new();
    for (source, stored) in picture.rgb.chunks(1024).zip(texels.chunks_mut(4096)) {
        row.clear();
        row.extend(source.iter().map(|[r, g, b]| [r / unit, g / unit, b / unit, 1.0]));
        stored.convert_from_f32_slice(row.as_flattened());
    }
    let image = cx.gpu.image(name, &ImageDesc::texture(FORMAT, [picture.width, picture.height]))?;
    cx.frame.write_image(&image, Region::default(), cast_slice(&texels))?;
    Ok(Picture { image, unit })
}

/// The sky itself, and with a level for each roughness.
fn cube_descs(side: u32) -> [(&'static str, ImageDesc); 2] {
    let cube = |mips| ImageDesc { shape: ImageShape::Cube, mips, ..ImageDesc::target(FORMAT, [side; 2]) };
    [
        ("Sky radiance", cube(mip_count([side; 2]))),
        ("Sky reflection", cube((side / ROUGHEST_SIDE).ilog2() + 1)),
    ]
}

fn draw_cubes(cx: &mut Context<'_>, light: &Picture, clouds: &Clouds, cubes: &[Image; 2]) -> Result<()> {
    let [radiance, reflection] = cubes;
    let inputs = [&light.image];
    let to_cube = Filter {
        constants: [u32::from(clouds.cover > 0.0), 0, 0, 0],
        sampler: Some(&cx.fixtures.panorama),
        ..Filter::new("Sky to cube", &SKY_TO_CUBE, &inputs)
    };
    for face in 0..6 {
        let constants = [
            (clouds.lit / light.unit).extend(clouds.cover),
            (clouds.shaded / light.unit).extend(f32::from_bits(face)),
            clouds.toward_sun.extend(0.0),
        ];
        cx.filter(&to_cube, &radiance.view(&ViewDesc::single(0, face))?, &constants)?;
    }
    cx.frame.generate_mips(radiance)?;

    let (side, levels, inputs) = (reflection.size()[0], reflection.mips(), [radiance]);
    let prefilter = Filter::new("Prefilter sky", &SKY_PREFILTER, &inputs);
    for (level, face) in (0..levels).flat_map(|level| (0..6).map(move |face| (level, face))) {
        let roughness = level as f32 / (levels - 1) as f32;
        // Smaller levels have wider lobes, and can afford more samples.
        let samples: u32 = if level == 0 { 1 } else { (2048 / (side >> level)).min(128) };
        cx.filter(
            &Filter { constants: [samples, 0, 0, 0], ..prefilter },
            &reflection.view(&ViewDesc::single(level, face))?,
            &[face, roughness.to_bits()],
        )?;
    }
    Ok(())
}
