//! Pipelines, built the first time that their combination of features is drawn.

use std::collections::hash_map::Entry;

use longshot_gpu::vk::{self, DescriptorType as Type};
use longshot_gpu::{Blend, Depth, Gpu, GraphicsDesc, Pipeline, Result, SetLayout, Shader, VertexBuffer};
use rustc_hash::FxHashMap;

use crate::DebugView;
use crate::features::{Lighting, Surface};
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
struct ScreenKey {
    file: &'static str,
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

pub(crate) struct Pipelines {
    pub gpu: Gpu,
    pub layouts: Layouts,
    surfaces: FxHashMap<SurfaceKey, Pipeline>,
    screens: FxHashMap<ScreenKey, Pipeline>,
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let lit = [&[UNIFORM, Type::UNIFORM_TEXEL_BUFFER][..], &[STORAGE; 4], &[TEXTURE; 10]].concat();
        let layouts = Layouts {
            lit: gpu.set_layout("Lit view", &lit)?,
            placed: gpu.set_layout("Unlit view", &lit[..3])?,
            material: gpu.set_layout("Material", &[&[UNIFORM][..], &[TEXTURE; SLOT_COUNT]].concat())?,
            morphs: gpu.set_layout("Morph targets", &[STORAGE])?,
        };
        Ok(Self { gpu: gpu.clone(), layouts, surfaces: FxHashMap::default(), screens: FxHashMap::default() })
    }

    pub(crate) fn surface(&mut self, key: SurfaceKey) -> Result<&Pipeline> {
        Ok(match self.surfaces.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(build_surface(&self.gpu, &self.layouts, key)?),
        })
    }

    pub(crate) fn screen(&mut self, screen: &Screen) -> Result<&Pipeline> {
        let Screen { vertex, shader, inputs, constants, color, depth, samples } = *screen;
        let entry = match self.screens.entry(ScreenKey { file: shader.file, constants, color, samples }) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let layout = match inputs {
            Inputs::Lit => self.layouts.lit.clone(),
            Inputs::Textures(uniforms, textures) => {
                let bindings = [vec![UNIFORM; uniforms.into()], vec![TEXTURE; textures]].concat();
                self.gpu.set_layout(shader.file, &bindings)?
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
        Ok(entry.insert(self.gpu.graphics_pipeline(shader.file, &desc)?))
    }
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
