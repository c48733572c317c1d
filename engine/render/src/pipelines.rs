//! Pipelines, built the first time that their combination of features is drawn.

use std::sync::Arc;

use longshot_gpu::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};
use longshot_gpu::{
    Blend, Depth, Gpu, GraphicsDesc, Pipeline, Result, SetLayout, Shader, Tier, VertexBuffer,
};

use crate::DebugView;
use crate::batch::Entry as DrawEntry;
use crate::custom::SurfaceShaders;
use crate::features::{Lighting, Surface};
use crate::pipeline_store::Store;
use crate::resident::SLOT_COUNT;
use crate::shaders::*;

pub(crate) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
pub(crate) const ID_FORMAT: vk::Format = vk::Format::R32_UINT;
pub(crate) const MOTION_FORMAT: vk::Format = vk::Format::R16G16_SFLOAT;
const SHARED_TEXTURES: u32 = 8192;

const UNIFORM: Type = Type::UNIFORM_BUFFER;
const STORAGE: Type = Type::STORAGE_BUFFER;
const TEXTURE: Type = Type::COMBINED_IMAGE_SAMPLER;

/// What pipelines are built from: the layouts of descriptor sets, and the shaders of plugins.
pub(crate) struct Layouts {
    /// Set 0 of passes that shade: the frame, lights and every map of light.
    pub lit: SetLayout,
    /// Set 0 of passes that only place surfaces: one uniform buffer.
    pub placed: SetLayout,
    /// Sets 1 to 3 of a mesh: its textures, the resident scene, and the depths that a layer lies between.
    pub material: SetLayout,
    /// In place of `material`, where materials share one array of textures.
    pub shared_textures: Option<SetLayout>,
    pub tables: SetLayout,
    layer: SetLayout,
    pub surface_shaders: SurfaceShaders,
}

/// How a view is shaded, and into what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shading {
    pub lighting: Lighting,
    pub suns: u32,
    pub debug: u32,
    pub format: vk::Format,
    pub samples: u32,
}

impl Shading {
    /// In place of a count of suns, has the shaders read it from the frame; mirrors `features.glsl`.
    const ANY_SUNS: u32 = 255;

    /// A GPU pays next to nothing for lights and fog that are not there, so its pipelines always have them, and
    /// adding the first builds none. A software driver pays dearly.
    pub(crate) fn for_tier(self, tier: Tier) -> Self {
        let mut always = Lighting::LOCAL_LIGHTS | Lighting::SHAPES | Lighting::FOG;
        always.set(Lighting::SUN_SHADOWS | Lighting::LOCAL_SHADOWS, !self.lighting.contains(Lighting::CHEAP));
        match tier {
            Tier::Hardware => Self { lighting: self.lighting | always, suns: Self::ANY_SUNS, ..self },
            Tier::Software => self,
        }
    }

    fn lights_vertices(&self, surface: Surface) -> bool {
        let plain = self.lighting.contains(Lighting::CHEAP) && self.debug == DebugView::None as u32;
        plain && !surface.intersects(Surface::UNLIT) && !self.lighting.contains(Lighting::AIR)
    }

    pub(crate) fn constants(&self, surface: Surface, textures: u32) -> [u32; 4] {
        [surface.bits(), textures, self.lighting.bits() | self.debug << 24, self.suns]
    }
}

/// What drawing a surface writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    Depth {
        samples: u32,
    },
    /// The depth of one layer of what is seen through.
    Peel {
        samples: u32,
    },
    /// Pixels from where a surface is to where it was.
    Motion,
    /// Depth with a bias; an orthographic map also keeps what is before its near plane.
    Shadow {
        orthographic: bool,
    },
    Id,
    Color(Shading),
}

/// One specialisation of the surface shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SurfaceKey {
    output: Output,
    surface: Surface,
    textures: u32,
    /// Of the plugins' surface shaders, if it has them.
    revision: u32,
    is_cut: bool,
}

impl SurfaceKey {
    /// Drops the features that `output` does not need, so that more surfaces share a pipeline.
    pub(crate) fn new(output: Output, surface: Surface, textures: u32) -> Self {
        const BASE_COLOR: u32 = 1;
        let (needed, textures) = match output {
            Output::Color(shading) if shading.lights_vertices(surface) => (Surface::all(), textures),
            Output::Color(_) => (!Surface::MATTE, textures),
            // Only the selection's outline draws the depth of blended surfaces, and it wants all of them.
            Output::Depth { .. } if surface.contains(Surface::BLENDED) => (Surface::SHAPE, 0),
            // It is tested against the prepass's depth, which has the holes.
            Output::Motion => (Surface::SHAPE, 0),
            _ if surface.intersects(Surface::HOLES) => {
                (Surface::SHAPE | Surface::HOLES | Surface::ALPHA, textures & BASE_COLOR)
            }
            _ => (Surface::SHAPE, 0),
        };
        Self { output, surface: surface & needed, textures, revision: 0, is_cut: false }
    }

    /// For a view with a section. Only those pay for clipping each triangle against it.
    pub(crate) fn cut(self, is_cut: bool) -> Self {
        Self { is_cut, ..self }
    }

    pub(crate) fn shares_textures(&self) -> bool {
        self.surface.contains(Surface::SHARES_TEXTURES)
    }

    pub(crate) fn reads_textures(&self) -> bool {
        self.textures != 0
    }
}

/// A pipeline that runs one fragment shader over a whole picture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ScreenKey {
    file: &'static str,
    is_lit: bool,
    constants: [u32; 4],
    color: Option<(vk::Format, Blend)>,
    samples: u32,
}

/// What set 0 of a screen pipeline holds.
#[derive(Clone, Copy)]
pub(crate) enum Inputs {
    Lit,
    /// The frame's uniforms if `true`, then this many textures.
    Textures(bool, usize),
}

/// Describes a pipeline that covers the picture.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub vertex: &'static Shader<'static>,
    pub shader: &'static Shader<'static>,
    pub inputs: Inputs,
    pub constants: [u32; 4],
    pub color: Option<(vk::Format, Blend)>,
    pub depth: Option<Depth>,
    pub samples: u32,
}

impl Screen {
    /// Part of a pass that shades surfaces.
    pub(crate) fn shaded(shader: &'static Shader<'static>, shading: &Shading, depth: Depth) -> Self {
        Self {
            vertex: &FULLSCREEN,
            shader,
            inputs: Inputs::Lit,
            constants: shading.constants(Surface::empty(), 0),
            color: Some((shading.format, Blend::Replace)),
            depth: Some(depth),
            samples: shading.samples,
        }
    }
}

/// Names a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Surface(SurfaceKey),
    Screen(ScreenKey),
    /// A compute shader over an image.
    Kernel(&'static str),
    /// A compute shader, by its switches.
    Switched(&'static str, [u32; 5]),
    /// A drawable's name, and switches of its own.
    Drawable(Output, &'static str, u32),
}

impl Key {
    /// The same for pipelines that can stand in for each other.
    pub(crate) fn family(mut self) -> Self {
        match &mut self {
            Self::Surface(SurfaceKey { output: Output::Color(shading), .. })
            | Self::Drawable(Output::Color(shading), ..) => {
                (shading.lighting, shading.suns) = (shading.lighting - Lighting::OPTIONAL, 0);
            }
            Self::Screen(ScreenKey { is_lit: true, constants: [.., lighting, suns], .. }) => {
                (*lighting, *suns) = (*lighting & !Lighting::OPTIONAL.bits(), 0);
            }
            _ => {}
        }
        self
    }

    /// The same for pipelines that give the same thing its colour, at any quality.
    pub(crate) fn subject(self) -> Option<Self> {
        match self {
            Self::Surface(key @ SurfaceKey { output: Output::Color(_), surface, .. }) => {
                Some(Self::Surface(SurfaceKey {
                    output: Output::Id,
                    surface: surface - Surface::MATTE - Surface::GATHERED,
                    is_cut: false,
                    ..key
                }))
            }
            Self::Drawable(Output::Color(_), name, _) => Some(Self::Drawable(Output::Id, name, 0)),
            _ => None,
        }
    }
}

/// Each method gives `None` while a pipeline is being built and has no stand-in.
pub(crate) struct Pipelines {
    pub gpu: Gpu,
    pub layouts: Arc<Layouts>,
    pub store: Store,
    /// Whether this picture has needed the surface shaders of plugins.
    pub uses_surface_shaders: bool,
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu, surface_shaders: SurfaceShaders) -> Result<Self> {
        // Lavapipe 22 crashes when it resolves samples with over 32 images and texel buffers bound for fragments.
        let (fragment, before) = (Stages::FRAGMENT, Stages::VERTEX | Stages::COMPUTE);
        let lit = [
            &[TEXTURE; 2][..],
            &[STORAGE; 3],
            &[TEXTURE; 2],
            &[Type::SAMPLED_IMAGE; 2],
            &[TEXTURE; 5],
            &[STORAGE, TEXTURE, Type::SAMPLER],
        ]
        .concat()
        .into_iter()
        .map(|kind| (kind, fragment));
        let lit: Vec<_> = [(UNIFORM, before | fragment)].into_iter().chain(lit).collect();
        let tables = [before, before, before, before, before | fragment, before, before];
        let layouts = Layouts {
            lit: gpu.set_layout_by_stage("Lit view", &lit)?,
            placed: gpu.set_layout("Unlit view", &[UNIFORM])?,
            material: gpu.texture_array_layout("Material", SLOT_COUNT as u32)?,
            shared_textures: (gpu.tier() == Tier::Hardware
                && gpu.features().indexed_textures >= SHARED_TEXTURES)
                .then(|| gpu.texture_array_layout("Shared textures", SHARED_TEXTURES))
                .transpose()?,
            tables: gpu
                .set_layout_by_stage("Tables", &tables.map(|stages| (Type::UNIFORM_TEXEL_BUFFER, stages)))?,
            layer: gpu.set_layout_by_stage("Layer", &[(Type::SAMPLED_IMAGE, fragment); 2])?,
            surface_shaders,
        };
        Ok(Self {
            gpu: gpu.clone(),
            layouts: layouts.into(),
            store: Store::default(),
            uses_surface_shaders: false,
        })
    }

    /// What tells a pipeline that `has_them` from those built before their last reload; otherwise 0.
    pub(crate) fn use_surface_shaders(&mut self, has_them: bool) -> u32 {
        self.uses_surface_shaders |= has_them;
        if has_them { self.layouts.surface_shaders.revision() } else { 0 }
    }

    pub(crate) fn surface(&mut self, key: SurfaceKey) -> Result<Option<&Pipeline>> {
        let revision = self.use_surface_shaders(key.surface.contains(Surface::PAINTED));
        let key = SurfaceKey { revision, ..key };
        self.get(Key::Surface(key), move |gpu, layouts| build_surface(gpu, layouts, key))
    }

    pub(crate) fn screen(&mut self, &screen: &Screen) -> Result<Option<&Pipeline>> {
        let Screen { shader, inputs, constants, color, samples, .. } = screen;
        let key =
            ScreenKey { file: shader.file, is_lit: matches!(inputs, Inputs::Lit), constants, color, samples };
        self.get(Key::Screen(key), move |gpu, layouts| build_screen(gpu, layouts, screen))
    }

    pub(crate) fn get(
        &mut self,
        key: Key,
        build: impl FnOnce(&Gpu, &Layouts) -> Result<Pipeline> + Send + 'static,
    ) -> Result<Option<&Pipeline>> {
        self.store.get(key, || {
            let (gpu, layouts) = (self.gpu.clone(), self.layouts.clone());
            move || build(&gpu, &layouts)
        })
    }
}

fn build_screen(gpu: &Gpu, layouts: &Layouts, screen: Screen) -> Result<Pipeline> {
    let Screen { vertex, shader, inputs, constants, color, depth, samples } = screen;
    let layout = match inputs {
        Inputs::Lit => layouts.lit.clone(),
        Inputs::Textures(uniforms, textures) => {
            let bindings = [vec![UNIFORM; uniforms.into()], vec![TEXTURE; textures]].concat();
            gpu.set_layout(shader.file, &bindings)?
        }
    };
    let desc = GraphicsDesc {
        sets: &[&layout],
        constants: &constants,
        colors: color.as_slice(),
        depth,
        samples,
        ..GraphicsDesc::new(*vertex, Some(*shader))
    };
    gpu.graphics_pipeline(shader.file, &desc)
}

pub(crate) fn shadow_depth(orthographic: bool) -> Depth {
    Depth { bias: Some([-2.0, -0.75]), clamp: orthographic, ..Depth::WRITE }
}

fn build_surface(gpu: &Gpu, layouts: &Layouts, key: SurfaceKey) -> Result<Pipeline> {
    let SurfaceKey { output, surface, textures, is_cut, .. } = key;
    let [place, motion, lit] = match is_cut {
        true => [SURFACE_CUT_PLACE, SURFACE_CUT_MOTION_VERTICES, SURFACE_CUT_MATTE_VERTICES],
        false => [SURFACE_PLACE, SURFACE_MOTION_VERTICES, SURFACE_MATTE_VERTICES],
    };
    let entries = VertexBuffer {
        stride: size_of::<DrawEntry>() as u32,
        per_instance: !surface.contains(Surface::GATHERED),
        attributes: &[(0, vk::Format::R32G32B32A32_UINT, 0)],
    };
    let view = if matches!(output, Output::Color(_)) { &layouts.lit } else { &layouts.placed };
    let material =
        layouts.shared_textures.as_ref().filter(|_| key.shares_textures()).unwrap_or(&layouts.material);
    let constants = |[_, _, lighting, suns]: [u32; 4]| {
        [surface.bits(), textures, lighting, suns, material.array_length()]
    };
    let cutout = surface.intersects(Surface::HOLES).then_some(SURFACE_CUTOUT);
    let plain = GraphicsDesc {
        sets: &[view, material, &layouts.tables, &layouts.layer],
        constants: &constants([0; 4]),
        vertex_buffers: &[entries],
        topology: match surface {
            _ if surface.contains(Surface::POINTS) => vk::PrimitiveTopology::POINT_LIST,
            _ if surface.contains(Surface::LINES) => vk::PrimitiveTopology::LINE_LIST,
            _ => vk::PrimitiveTopology::TRIANGLE_LIST,
        },
        depth: Some(Depth::WRITE),
        ..GraphicsDesc::new(place, cutout)
    };
    let build = |name: &str, desc: &GraphicsDesc<'_>| {
        let features: Vec<_> = surface.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        gpu.graphics_pipeline(&format!("{name} [{}]", features.join(" ")), desc)
    };
    match output {
        Output::Depth { samples } | Output::Peel { samples } => {
            let depth = GraphicsDesc { samples, ..plain };
            if matches!(output, Output::Depth { .. }) {
                return build("Surface depth", &depth);
            }
            let fragment = Some(if samples > 1 { SURFACE_PEEL_SAMPLES } else { SURFACE_PEEL });
            build("Surface layer", &GraphicsDesc { fragment, ..depth })
        }
        Output::Motion => {
            let desc = GraphicsDesc {
                vertex: motion,
                fragment: Some(SURFACE_MOTION),
                colors: &[(MOTION_FORMAT, Blend::Replace)],
                depth: Some(Depth { compare: vk::CompareOp::EQUAL, ..Depth::TEST }),
                ..plain
            };
            build("Surface motion", &desc)
        }
        Output::Shadow { orthographic } => {
            build("Surface shadow", &GraphicsDesc { depth: Some(shadow_depth(orthographic)), ..plain })
        }
        Output::Id => {
            let colors = &[(ID_FORMAT, Blend::Replace)];
            build("Surface id", &GraphicsDesc { fragment: Some(SURFACE_ID), colors, ..plain })
        }
        Output::Color(shading) => {
            let matte = surface.contains(Surface::MATTE);
            let blended = surface.contains(Surface::BLENDED);
            let is_layered = surface.intersects(Surface::BLENDED | Surface::TRANSMISSION)
                && shading.debug == DebugView::None as u32;
            let (fragment, depth) = match is_layered {
                true => (
                    if shading.samples > 1 { SURFACE_LAYER_SAMPLES } else { SURFACE_LAYER },
                    Depth { compare: vk::CompareOp::LESS_OR_EQUAL, ..Depth::TEST },
                ),
                false => (
                    if matte { SURFACE_MATTE } else { SURFACE_COLOR },
                    Depth { write: !blended, ..Depth::WRITE },
                ),
            };
            let fragment = layouts.surface_shaders.variant(fragment, surface.contains(Surface::PAINTED));
            let blend = match blended {
                _ if shading.debug == DebugView::Overdraw as u32 => Blend::Add,
                // The meter leaves out what has no alpha.
                true if surface.contains(Surface::UNLIT) => Blend::Covering,
                true => Blend::Premultiplied,
                false => Blend::Replace,
            };
            let desc = GraphicsDesc {
                vertex: if matte { lit } else { plain.vertex },
                fragment: Some(fragment.shader()),
                constants: &constants(shading.constants(surface, textures)),
                colors: &[(shading.format, blend)],
                depth: Some(depth),
                samples: shading.samples,
                wireframe: shading.debug == DebugView::Wireframe as u32,
                ..plain
            };
            build("Surface colour", &desc)
        }
    }
}
