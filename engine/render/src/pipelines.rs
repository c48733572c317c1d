//! Pipelines, built the first time that their combination of features is drawn.

use std::sync::Arc;

use longshot_gpu::vk::{self, DescriptorType as Type};
use longshot_gpu::{
    Blend, Depth, Gpu, GraphicsDesc, Pipeline, Result, SetLayout, Shader, Tier, VertexBuffer,
};

use crate::DebugView;
use crate::features::{Lighting, Surface};
use crate::pipeline_store::Store;
use crate::resident::{SLOT_COUNT, STREAMS};
use crate::shaders::*;

pub(crate) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
pub(crate) const ID_FORMAT: vk::Format = vk::Format::R32_UINT;

const UNIFORM: Type = Type::UNIFORM_BUFFER;
const STORAGE: Type = Type::STORAGE_BUFFER;
const TEXTURE: Type = Type::COMBINED_IMAGE_SAMPLER;

/// The layouts of descriptor sets.
pub(crate) struct Layouts {
    /// Set 0 of passes that shade: the frame, instances, poses, lights and every map of light.
    pub lit: SetLayout,
    /// Set 0 of passes that only place surfaces: the first three bindings of `lit`.
    pub placed: SetLayout,
    pub material: SetLayout,
    pub morphs: SetLayout,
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
        let mut always = Lighting::LOCAL_LIGHTS | Lighting::FOG;
        always.set(Lighting::SUN_SHADOWS | Lighting::LOCAL_SHADOWS, !self.lighting.contains(Lighting::CHEAP));
        match tier {
            Tier::Hardware => Self { lighting: self.lighting | always, suns: Self::ANY_SUNS, ..self },
            Tier::Software => self,
        }
    }

    fn lights_vertices(&self, surface: Surface) -> bool {
        let plain = self.lighting.contains(Lighting::CHEAP) && self.debug == DebugView::None as u32;
        plain && !surface.intersects(Surface::DEFORMED | Surface::UNLIT)
    }

    pub(crate) fn constants(&self, surface: Surface, textures: u32) -> [u32; 4] {
        [surface.bits(), textures, self.lighting.bits() | self.debug << 16, self.suns]
    }
}

/// What drawing a surface writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    /// An accumulated picture reads sharper levels of a mask, and its depth must too.
    Depth {
        accumulated: bool,
    },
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
    pub surface: Surface,
    textures: u32,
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
            _ if surface.intersects(Surface::HOLES) => {
                (Surface::SHAPE | Surface::HOLES | Surface::ALPHA, textures & BASE_COLOR)
            }
            _ => (Surface::SHAPE, 0),
        };
        Self { output, surface: surface & needed, textures }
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
                    surface: surface - Surface::MATTE,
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
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let lit = [&[UNIFORM, Type::UNIFORM_TEXEL_BUFFER][..], &[STORAGE; 4], &[TEXTURE; 11]].concat();
        let layouts = Layouts {
            lit: gpu.set_layout("Lit view", &lit)?,
            placed: gpu.set_layout("Unlit view", &lit[..3])?,
            material: gpu.set_layout("Material", &[&[UNIFORM][..], &[TEXTURE; SLOT_COUNT]].concat())?,
            morphs: gpu.set_layout("Morph targets", &[STORAGE])?,
        };
        Ok(Self { gpu: gpu.clone(), layouts: layouts.into(), store: Store::default() })
    }

    pub(crate) fn surface(&mut self, key: SurfaceKey) -> Result<Option<&Pipeline>> {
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
    let SurfaceKey { output, surface, textures } = key;
    let deformed = surface.contains(Surface::DEFORMED);

    // Buffer 0 lists the instances; 1 is zeroes, for the attributes that are left out; then come the streams.
    let streams = STREAMS.iter().filter(|stream| deformed || !stream.feature.contains(Surface::SKINNED));
    let (present, absent): (Vec<_>, Vec<_>) = streams.partition(|stream| surface.contains(stream.feature));
    let zeroed: Vec<_> = absent.iter().map(|stream| stream.attribute[0]).collect();
    let per_vertex = |stride, attributes| VertexBuffer { stride, per_instance: false, attributes };
    let mut vertex_buffers = vec![
        VertexBuffer { stride: 4, per_instance: true, attributes: &[(0, vk::Format::R32_UINT, 0)] },
        per_vertex(0, &zeroed),
    ];
    vertex_buffers.extend(present.iter().map(|stream| per_vertex(stream.stride, &stream.attribute)));

    let view = if matches!(output, Output::Color(_)) { &layouts.lit } else { &layouts.placed };
    let cutout = surface.intersects(Surface::HOLES).then_some(SURFACE_CUTOUT);
    let plain = GraphicsDesc {
        sets: &[view, &layouts.material, &layouts.morphs],
        constants: &[surface.bits(), textures],
        vertex_buffers: &vertex_buffers,
        topology: match surface {
            _ if surface.contains(Surface::POINTS) => vk::PrimitiveTopology::POINT_LIST,
            _ if surface.contains(Surface::LINES) => vk::PrimitiveTopology::LINE_LIST,
            _ => vk::PrimitiveTopology::TRIANGLE_LIST,
        },
        depth: Some(Depth::WRITE),
        ..GraphicsDesc::new(if deformed { SURFACE_DEFORMED } else { SURFACE_RIGID }, cutout)
    };
    let build = |name: &str, desc: &GraphicsDesc<'_>| {
        let features: Vec<_> = surface.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        gpu.graphics_pipeline(&format!("{name} [{}]", features.join(" ")), desc)
    };
    match output {
        Output::Depth { accumulated } => {
            let lighting = if accumulated { Lighting::ACCUMULATED } else { Lighting::empty() };
            build(
                "Surface depth",
                &GraphicsDesc { constants: &[surface.bits(), textures, lighting.bits()], ..plain },
            )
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
            let blend = match blended {
                _ if shading.debug == DebugView::Overdraw as u32 => Blend::Add,
                true => Blend::Premultiplied,
                false => Blend::Replace,
            };
            let desc = GraphicsDesc {
                vertex: if matte { SURFACE_MATTE_VERTICES } else { plain.vertex },
                fragment: Some(if matte { SURFACE_MATTE } else { SURFACE_COLOR }),
                constants: &shading.constants(surface, textures),
                colors: &[(shading.format, blend)],
                depth: Some(Depth { write: !blended, ..Depth::WRITE }),
                samples: shading.samples,
                wireframe: shading.debug == DebugView::Wireframe as u32,
                ..plain
            };
            build("Surface colour", &desc)
        }
    }
}
