//! Runs the path tracer of `shaders/trace` over some texels, for a picture or for probes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec3};
use longshot_gpu::vk::{self, DescriptorType as Type};
use longshot_gpu::{Bind, ComputeDesc, Gpu, Image, Pipeline, Result, Tier, Use};
use longshot_scene::frame::DistantLight;
use longshot_scene::sky::luminance;
use smallvec::SmallVec;

use super::Context;
use super::sky::{Clouds, Disc, SkyImages};
use crate::camera::Camera;
use crate::cell;
use crate::custom::FIRST_OUTSIDE;
use crate::features::{Lighting, Surface};
use crate::lights::{self, LightRecord};
use crate::pipelines::{Key, Layouts};
use crate::rays::{self, Contents, PROBED_SIDE};
use crate::resident::{Resident, SLOT_COUNT};
use crate::shaders::{TRACE_PATHS, TRACE_PATHS_SHARED, TRACE_PROBES, TRACE_PROBES_SHARED};
use crate::target::Images;
use crate::uniforms::Uniforms;

const NONE: u32 = u32::MAX;
/// Texels are numbered in blocks of this many a side.
const BLOCK: u32 = 8;
/// The standard deviation of the pixel filter, in pixels.
const FILTER_WIDTH: f32 = 0.42;

/// Mirrors `Trace` in `shaders/trace/scene.glsl`, which explains each field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Constants {
    eye_cell: [u32; 4],
    eye_offset: Vec3,
    root: u32,
    lamps_origin: Vec3,
    lamps: u32,
    lens_right: Vec3,
    sky: u32,
    lens_up: Vec3,
    focus_distance: f32,
    size: UVec2,
    stride: u32,
    filter_width: f32,
    items: [u32; 2],
    items_per_group: u32,
    stamp: f32,
    sample_index: u32,
    sample_bits: u32,
    seed: u32,
    longest_side: f32,
    to_disc: Vec3,
    disc_radius: f32,
    disc_radiance: Vec3,
    brightest_path: f32,
    cloud_lit: Vec3,
    least_roughness: f32,
    cloud_shaded: Vec3,
    weight: f32,
    fog_color: Vec3,
    fog_sun_scattering: f32,
    has_ground: u32,
    sun_count: u32,
    is_transparent: u32,
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Distant {
    toward: Vec3,
    radius: f32,
    illuminance: Vec3,
    casts_shadows: u32,
    chances: [f32; 2],
    is_outside_air: u32,
    padding: u32,
}

/// The means of the samples so far, in nits. `texels.glsl` says what each channel holds.
pub(super) struct Means {
    pub stamped: Image,
    pub guide: Image,
    pub diffuse: Image,
    pub other: Image,
    pub diffuse_factor: Image,
    pub other_factor: Image,
}

impl Means {
    pub(super) fn get(gpu: &Gpu, images: &mut Images, names: [&'static str; 6], size: UVec2) -> Result<Self> {
        let [stamped, guide, diffuse, other, diffuse_factor, other_factor] =
            names.map(|name| images.get(gpu, name, &super::context::storage(size)));
        Ok(Self {
            stamped: stamped?,
            guide: guide?,
            diffuse: diffuse?,
            other: other?,
            diffuse_factor: diffuse_factor?,
            other_factor: other_factor?,
        })
    }

    pub(super) fn all(&self) -> [&Image; 6] {
        [&self.stamped, &self.guide, &self.diffuse, &self.other, &self.diffuse_factor, &self.other_factor]
    }
}

/// How many texels of an image of `size` there are to number, with those that fill its blocks.
pub(crate) fn items_in(size: UVec2) -> u32 {
    size.map(|side| side.next_multiple_of(BLOCK)).element_product()
}

/// One sample of some texels.
pub(super) struct Job<'a> {
    pub camera: &'a Camera,
    pub means: &'a Means,
    pub items: Range<u32>,
    /// For probes, the pixels from one to the next.
    pub stride: Option<u32>,
    /// Which this is, from 0, of how many that are spread evenly; and what tells that set from others.
    pub sample: u32,
    pub samples: u32,
    pub seed: u32,
    /// Gives up a little truth for much less noise.
    pub least_roughness: f32,
}

/// Returns whether it ran; if not, its pipeline or the rays' scene is on its way.
pub(super) fn trace(cx: &mut Context<'_>, sky: &SkyImages, job: &Job<'_>) -> Result<bool> {
    let scene = cx.tools.scene;
    let Some(contents) = scene.rays.as_ref().and_then(|rays| rays.contents()) else { return Ok(false) };
    // A tile's rays are the whole picture's to the last bit, since paths that differ at all soon part.
    let mut uniforms = Uniforms::new(&job.camera.uncropped(), &scene.look, 0);
    (uniforms.tile_origin, uniforms.time) = (job.camera.origin.as_vec2(), scene.time as f32);
    sky.describe(&mut uniforms);
    let (eye, exposure) = (job.camera.view.position, uniforms.exposure);
    let suns = suns(scene, eye, exposure);
    let Some(pipeline) = pipeline(cx, &contents, job.stride.is_some())? else {
        return Ok(false);
    };
    if job.sample == 0 && job.items.start == 0 {
        job.means.all().into_iter().for_each(|image| cx.frame.clear_image(image, [0.0; 4]));
    }

    let (constants, fixtures, white) =
        (constants(cx, &contents, job, exposure), cx.fixtures, &scene.assets.textures.white);
    let lamps = scene.lights.values().filter(|light| rays::is_lamp(light));
    let records = lamps.clone().map(|light| LightRecord::new(light, eye, exposure, &scene.profiles));
    let mut binds: SmallVec<[_; 16]> = smallvec::smallvec![
        Bind::Buffer(cx.frame.transient(&[uniforms])?),
        Bind::Texture(sky.backdrop.as_ref().unwrap_or(white), &fixtures.panorama),
        Bind::Texture(&sky.light, &fixtures.panorama),
        Bind::Buffer(cx.frame.transient_from(lamps.count(), records)?),
        Bind::Unused,
        scene.profiles.bind(),
        Bind::Texture(&sky.albedo_table, &fixtures.linear),
        Bind::Texture(&sky.reflection, &fixtures.linear),
        Bind::Texels(contents.table),
        Bind::Texels(contents.copies.unwrap_or(contents.table)),
    ];
    binds.extend(job.means.all().map(Bind::Image));
    let written = job.means.all().map(Use::WriteImage);
    let read = [&sky.albedo_table, &sky.reflection, &sky.light, sky.backdrop.as_ref().unwrap_or(white)]
        .map(Use::Sample)
        .into_iter()
        .chain(contents.copies.map(Use::Read));

    let (lanes, tier) = (lanes(cx.gpu.tier()), cx.gpu.tier());
    let mut pass = cx.frame.compute_pass(
        if job.stride.is_some() { "Trace probes" } else { "Trace paths" },
        &read.collect::<SmallVec<[_; 5]>>(),
    )?;
    pass.pipeline(&pipeline);
    pass.bind_set(1, scene.assets.texture_sets.shared().unwrap_or_else(|| scene.assets.texture_set(None)));
    pass.bind(2, &scene.tables())?;
    // The second dispatch of the software tier is for what its driver cut short; see `texels.glsl`.
    let shares: &[u32] = if tier == Tier::Software { &[8 * lanes, lanes] } else { &[2 * lanes] };
    for &items_per_group in shares {
        let constants = Constants { items_per_group, sun_count: suns.len() as u32, ..constants };
        let mut words = SmallVec::<[u32; 128]>::from_slice(bytemuck::cast_slice(&[constants]));
        words.extend_from_slice(bytemuck::cast_slice(&suns));
        binds[4] = Bind::Buffer(pass.transient(&words)?);
        pass.then(&written);
        pass.bind(0, &binds)?;
        let groups = (job.items.len() as u32).div_ceil(items_per_group);
        pass.dispatch([groups.min(1 << 12), groups.div_ceil(1 << 12), 1]);
    }
    Ok(true)
}

/// A software driver runs a group's vectors one after another, so there a group is one vector.
fn lanes(tier: Tier) -> u32 {
    if tier == Tier::Software { 8 } else { 32 }
}

fn constants(cx: &Context<'_>, contents: &Contents<'_>, job: &Job<'_>, exposure: f32) -> Constants {
    let (look, view, is_probing) = (&cx.tools.scene.look, &job.camera.view, job.stride.is_some());
    let ((eye_cell, eye_offset), lens) =
        (cell::split(view.position), job.camera.lens_radius(look).unwrap_or(0.0));
    let (clouds, disc, cloud_scale) = (Clouds::of(look), Disc::of(look), look.backdrop_scale * exposure);
    Constants {
        eye_cell,
        eye_offset,
        root: contents.root.unwrap_or(NONE),
        lamps_origin: contents.lamps.map_or(Vec3::ZERO, |(_, origin)| job.camera.relative(origin)),
        lamps: contents.lamps.map_or(NONE, |(address, _)| address),
        lens_right: (view.right() * lens).as_vec3(),
        sky: contents.sky.filter(|_| look.sky_scale.max_element() > 0.0).unwrap_or(NONE),
        lens_up: (view.up() * lens).as_vec3(),
        focus_distance: look.rendering.focus_distance.max(1e-9),
        size: job.means.guide.size().into(),
        stride: job.stride.unwrap_or(1),
        filter_width: if look.rendering.anti_aliasing { FILTER_WIDTH } else { 0.0 },
        items: [job.items.start, job.items.end],
        stamp: (job.sample + 1) as f32,
        sample_index: job.sample,
        sample_bits: job.samples.next_power_of_two().ilog2(),
        seed: job.seed,
        longest_side: if is_probing { PROBED_SIDE as f32 } else { 1e9 },
        to_disc: disc.toward,
        disc_radius: disc.radius,
        disc_radiance: disc.radiance * exposure,
        brightest_path: Some(look.rendering.clamp).filter(|&most| most > 0.0).unwrap_or(f32::MAX),
        cloud_lit: clouds.lit * cloud_scale,
        least_roughness: job.least_roughness,
        cloud_shaded: clouds.shaded * cloud_scale,
        weight: ((job.sample + 1) as f32).recip(),
        fog_color: look.fog.color,
        fog_sun_scattering: look.fog.sun_scattering,
        has_ground: look.ground.is_some().into(),
        is_transparent: cx.plan.options.transparent.into(),
        ..Constants::zeroed()
    }
}

/// Brightest first, each as likely as it is bright.
fn suns(scene: &Resident, eye: DVec3, exposure: f32) -> SmallVec<[Distant; 4]> {
    let air = scene.look.air.as_ref().map(|air| (air, air.place(eye)));
    let heavenly = lights::heavenly(scene, eye).map(|sun| match &air {
        // One that has just set for the eye may still light a peak.
        Some((air, place)) => (sun, luminance(sun.lux) * f32::from(air.is_up(place, &sun)), true),
        None => (sun, luminance(sun.lux), false),
    });
    let lamps = lights::directional(scene).map(|sun| (sun, luminance(sun.lux), false));
    let mut suns: SmallVec<[_; 4]> = heavenly.chain(lamps).filter(|(_, weight, _)| *weight > 0.0).collect();
    suns.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (total, mut so_far) = (suns.iter().map(|(_, weight, _)| weight).sum::<f32>(), 0.0);
    let record = |(sun, weight, is_outside_air): (DistantLight, f32, bool)| {
        let chance = weight / total;
        so_far += chance;
        Distant {
            toward: sun.direction,
            radius: 2.0 * (0.5 * sun.angular_radius.clamp(1e-4, 1.5)).sin(),
            illuminance: sun.lux * exposure,
            casts_shadows: sun.shadows.into(),
            chances: [chance, so_far],
            is_outside_air: is_outside_air.into(),
            padding: 0,
        }
    };
    suns.into_iter().map(record).collect()
}

/// A GPU skips what no ray meets, so it has one pipeline for everything. A software driver takes seconds to build
/// one and pays for all that is in it, so there the features come in a few steps.
fn pipeline(cx: &mut Context<'_>, contents: &Contents<'_>, is_probing: bool) -> Result<Option<Pipeline>> {
    const CORE_SLOTS: u32 = 0b11111;
    let (scene, is_general) = (cx.tools.scene, cx.gpu.tier() == Tier::Hardware);
    let is_shared = scene.assets.texture_sets.shared().is_some();
    let steps = match is_probing {
        true => [CORE_SLOTS, 0, 0],
        false => [1, CORE_SLOTS & !1, ((1 << SLOT_COUNT) - 1) & !CORE_SLOTS],
    };
    let slots = steps.into_iter().filter(|own| is_shared || contents.texture_slots & own != 0).sum();
    let rare = [
        Surface::MASKED | Surface::BLENDED | Surface::TRANSMISSION,
        Surface::VOLUME | Surface::DISPERSION,
        Surface::CLEARCOAT | Surface::SHEEN | Surface::ANISOTROPY | Surface::IRIDESCENCE,
        Surface::DEFORMED | Surface::SKINNED,
    ];
    // Probes draw none but the first.
    let optional = rare.into_iter().take(if is_probing { 1 } else { usize::MAX });
    let features =
        Surface::all() - optional.filter(|&own| !is_general && !contents.features.intersects(own)).collect();
    let has_lamps = contents.lamps.is_some();
    let switches = [
        (Lighting::FOG, scene.look.fog.enabled),
        (Lighting::CLOUDS, scene.look.clouds > 0.0),
        (Lighting::STARS, scene.look.stars > 0.0),
    ];
    let mut lighting: Lighting = switches
        .into_iter()
        .filter_map(|(switch, on)| (!is_probing && (on || is_general)).then_some(switch))
        .collect();
    lighting.insert(Lighting::SKY_PICTURE | super::air::lighting(cx));
    lighting.set(Lighting::LOCAL_LIGHTS, is_general || has_lamps);
    let tracing = u32::from(is_general || contents.has_emitters)
        | u32::from(is_general || contents.kinds != 0) << 1
        | contents.kinds << 8;

    let shader = [[TRACE_PATHS, TRACE_PATHS_SHARED], [TRACE_PROBES, TRACE_PROBES_SHARED]]
        [usize::from(is_probing)][usize::from(is_shared)];
    let has_outside = contents.kinds >> FIRST_OUTSIDE != 0;
    let revision = cx.tools.pipelines.use_surface_shaders(has_outside);
    let build = move |gpu: &Gpu, layouts: &Layouts| {
        let variant = layouts.surface_shaders.variant(shader, has_outside);
        let shader = variant.shader();
        let textures = layouts.shared_textures.as_ref().filter(|_| is_shared).unwrap_or(&layouts.material);
        let constants =
            [features.bits(), slots, lighting.bits(), 0, textures.array_length(), tracing, lanes(gpu.tier())];
        let sets = [&gpu.set_layout("Tracer", &layout())?, textures, &layouts.tables];
        gpu.compute_pipeline(shader.file, &ComputeDesc { shader, sets: &sets, constants: &constants })
    };
    Ok(cx
        .tools
        .pipelines
        .get(Key::Switched(shader.file, [features.bits(), slots, lighting.bits(), tracing, revision]), build)?
        .cloned())
}

fn layout() -> Vec<vk::DescriptorType> {
    const TEXTURE: Type = Type::COMBINED_IMAGE_SAMPLER;
    let read =
        [&[Type::UNIFORM_BUFFER][..], &[TEXTURE; 2], &[Type::STORAGE_BUFFER; 3], &[TEXTURE; 2]].concat();
    [&read[..], &[Type::UNIFORM_TEXEL_BUFFER; 2], &[Type::STORAGE_IMAGE; 6]].concat()
}
