//! The air's maps for one view, each painted again only when what it shows has changed.
//!
//! Surfaces march the haze before them for themselves, which takes a step or two nearby. What is dearer is kept in
//! an atlas, laid out as in `shaders/air/atlas.glsl`: the sky's glow, and the clouds as the view sees them. A
//! panorama of both lights the scene and is seen in reflections.

use bytemuck::cast_slice;
use glam::{DVec3, UVec2};
use longshot_gpu::vk::{self, DescriptorType as Type};
use longshot_gpu::{Bind, ComputeDesc, Gpu, Image, ImageDesc, Region, Result, Shader, Use};
use longshot_scene::air::{Air, Tables};
use longshot_scene::asset::{Handle, HandleKey};

use super::Context;
use super::context::storage;
use crate::air_uniforms::AirUniforms;
use crate::camera::Camera;
use crate::features::Lighting;
use crate::pipelines::{Key, Layouts};
use crate::shaders::{AIR_CLOUDS, AIR_COPY, AIR_NOISE, AIR_PANORAMA, AIR_SKY_MAP};
use crate::target::Images;
use crate::uniforms::Uniforms;

const TABLE_CORNERS: [[u32; 2]; 3] = [[0, 0], [0, 48], [40, 48]];
const SKY_MAP: UVec2 = UVec2::new(192, 128);
const NOISE: UVec2 = UVec2::splat(520);
/// The part of the atlas above the clouds, without the noise and with it.
const HEAD: [UVec2; 2] = [UVec2::new(320, 128), UVec2::new(520, 648)];

/// What all views share: the tables, and the noise once there have been clouds.
#[derive(Default)]
pub(super) struct AirTables {
    image: Option<Image>,
    tables: Option<HandleKey>,
    has_noise: bool,
}

/// What a view's maps were last painted with.
#[derive(Default)]
pub(crate) struct AirMaps {
    images: Images,
    head: Option<(HandleKey, ImageDesc)>,
    sky: Option<AirUniforms>,
    clouds: Option<(AirUniforms, u32)>,
    panorama: Option<(AirUniforms, u32)>,
}

pub(super) struct AirImages {
    pub atlas: Image,
    pub panorama: Image,
    /// Whether the panorama has just been painted.
    pub is_new: bool,
    pub uniforms: AirUniforms,
}

/// What a view's shaders must draw of the air.
pub(super) fn lighting(cx: &Context<'_>) -> Lighting {
    let Some(air) = &cx.tools.scene.look.air else { return Lighting::empty() };
    let mut lighting = Lighting::AIR;
    lighting.set(Lighting::MOON, air.lights_round(&air.place(cx.plan.camera.view.position)).count() > 1);
    lighting.set(Lighting::CLOUD_LAYER, air.clouds.is_some());
    lighting
}

impl AirTables {
    fn prepare(&mut self, cx: &mut Context<'_>, air: &Air, uniforms: &Uniforms) -> Result<Image> {
        let image = match &self.image {
            Some(image) => image.clone(),
            None => {
                let image = cx.gpu.image("Air tables", &storage(HEAD[1]))?;
                cx.frame.clear_image(&image, [0.0; 4]);
                self.image.insert(image).clone()
            }
        };
        if self.tables != Some(air.tables.key()) {
            upload(cx, &air.tables, &image)?;
            self.tables = Some(air.tables.key());
        }
        if air.clouds.is_some() && !self.has_noise {
            let painter = Painter { uniforms, source: &cx.tools.scene.assets.textures.white, steps: 0 };
            self.has_noise = painter.paint(cx, "Cloud noise", &AIR_NOISE, &image, NOISE)?;
        }
        Ok(image)
    }
}

fn upload(cx: &mut Context<'_>, tables: &Handle<Tables>, image: &Image) -> Result<()> {
    for (table, offset) in
        [&tables.transmittance, &tables.scattered, &tables.skylight].iter().zip(TABLE_CORNERS)
    {
        let region = Region { offset, size: Some(table.size), ..Region::default() };
        cx.frame.write_image(image, region, cast_slice(&table.texels))?;
    }
    Ok(())
}

impl AirMaps {
    pub(super) fn prepare(
        &mut self,
        cx: &mut Context<'_>,
        air: &Air,
        shared: &mut AirTables,
    ) -> Result<AirImages> {
        let (scene, preset, camera) =
            (cx.tools.scene, cx.plan.preset.air, cx.plan.central_camera.uncropped());
        let own = AirUniforms::new(air, &air.place(camera.view.position), scene.time);
        let clouds_size = cloud_picture(&camera, preset.cloud_rows);
        let mut uniforms = Uniforms::of_camera(&camera);
        uniforms.air = own.looking(&camera, clouds_size);
        let tables = shared.prepare(cx, air, &uniforms)?;

        let head = HEAD[usize::from(air.clouds.is_some())];
        let size = UVec2::new(head.x.max(2 * clouds_size.x), head.y + clouds_size.y);
        let desc = storage(if air.clouds.is_some() { size } else { head });
        let atlas = self.images.get(cx.gpu, "Air", &desc)?;
        let painter = Painter { uniforms: &uniforms, source: &tables, steps: 0 };
        if self.head != Some((air.tables.key(), desc)) {
            cx.frame.clear_image(&atlas, [0.0; 4]);
            let is_copied = painter.paint(cx, "Air tables", &AIR_COPY, &atlas, head)?;
            let is_whole = is_copied && (air.clouds.is_none() || shared.has_noise);
            self.head = is_whole.then_some((air.tables.key(), desc));
            (self.sky, self.clouds, self.panorama) = (None, None, None);
        }

        // What surrounds the eye changes slowly, so it is painted from the nearest point of a lattice.
        let eye = snapped(air, camera.view.position);
        let mut near = AirUniforms::new(air, &air.place(eye), scene.time);
        near.panorama_unit = air.usual_nits(&air.place(eye));
        let around = Painter { uniforms: &Uniforms::round_eye(near), ..painter };
        if self.sky != Some(near) {
            self.sky = around.paint(cx, "Sky", &AIR_SKY_MAP, &atlas, SKY_MAP)?.then_some(near);
        }
        let seen = (uniforms.air, preset.cloud_steps);
        if air.clouds.is_some() && self.clouds != Some(seen) {
            let painter = Painter { steps: preset.cloud_steps, ..painter };
            self.clouds = painter.paint(cx, "Clouds", &AIR_CLOUDS, &atlas, clouds_size)?.then_some(seen);
        }
        let size = UVec2::new(2, 1) * preset.panorama_rows;
        let desc = ImageDesc { format: vk::Format::R16G16B16A16_SFLOAT, ..storage(size) };
        let panorama = self.images.get(cx.gpu, "Sky light", &desc)?;
        let is_new = self.panorama != Some((near, size.y));
        if is_new {
            let painter = Painter { steps: 40, ..around };
            self.panorama =
                painter.paint(cx, "Sky light", &AIR_PANORAMA, &panorama, size)?.then_some((near, size.y));
        }
        let mut uniforms = uniforms.air;
        uniforms.panorama_unit = near.panorama_unit;
        Ok(AirImages { atlas, panorama, is_new, uniforms })
    }

    pub(crate) fn images(&self) -> &Images {
        &self.images
    }
}

/// The size of the picture of the clouds: the whole picture's shape, with about as many texels as `rows` of 16:9 have.
fn cloud_picture(camera: &Camera, rows: u32) -> UVec2 {
    let whole = camera.whole.as_dvec2();
    let scale = (f64::from(rows) * (16.0 / 9.0 / whole.element_product()).sqrt()).min(1.0);
    (whole * scale).round().as_uvec2().clamp(UVec2::ONE, UVec2::new(2048, 3072))
}

/// Cells are a 256th of a scale height, or of the height above the planet if that is more.
fn snapped(air: &Air, position: DVec3) -> DVec3 {
    let from_top = position - air.centre - DVec3::Y * air.radius;
    let height = (position.distance(air.centre) - air.radius).max(air.scale_height);
    let cell = (height / 256.0).log2().floor().exp2();
    position + ((from_top / cell).round() * cell - from_top)
}

/// Runs the kernels of `shaders/air`.
#[derive(Clone, Copy)]
struct Painter<'a> {
    uniforms: &'a Uniforms,
    source: &'a Image,
    /// Through clouds.
    steps: u32,
}

impl Painter<'_> {
    /// Returns whether it ran; if not, a pipeline is on its way.
    fn paint(
        &self,
        cx: &mut Context<'_>,
        name: &'static str,
        shader: &'static Shader<'static>,
        output: &Image,
        size: UVec2,
    ) -> Result<bool> {
        // The moon's part is nothing beside the sun's by day, and these kernels are dear to build.
        let (lighting, steps) = ((lighting(cx) | Lighting::MOON).bits(), self.steps);
        let build = move |gpu: &Gpu, _: &Layouts| {
            let bindings = [Type::UNIFORM_BUFFER, Type::COMBINED_IMAGE_SAMPLER, Type::STORAGE_IMAGE];
            let (sets, constants) = (&[&gpu.set_layout("Air", &bindings)?], &[0, 0, lighting, 0, steps]);
            gpu.compute_pipeline(shader.file, &ComputeDesc { shader: *shader, sets, constants })
        };
        let pipeline =
            cx.tools.pipelines.get(Key::Switched(shader.file, [lighting, steps, 0, 0, 0]), build)?.cloned();
        let Some(pipeline) = pipeline.filter(|_| !cx.holds()) else { return Ok(false) };
        let binds = [
            Bind::Buffer(cx.frame.transient(std::slice::from_ref(self.uniforms))?),
            Bind::Texture(self.source, &cx.fixtures.linear),
            Bind::Image(output),
        ];
        let mut pass = cx.frame.compute_pass(name, &[Use::Sample(self.source), Use::WriteImage(output)])?;
        pass.pipeline(&pipeline);
        pass.bind(0, &binds)?;
        pass.push(&size);
        pass.dispatch([size.x.div_ceil(8), size.y.div_ceil(8), 1]);
        Ok(true)
    }
}
