//! A drawable's pipeline for each output.

use longshot_gpu::{Blend, Error, Gpu, GraphicsDesc, Pipeline, Result, SetLayout, Shader};

use crate::DebugView;
use crate::features::Surface;
use crate::pipelines::{ID_FORMAT, Layouts, Output, shadow_depth};

pub(crate) struct Recipe<'a> {
    pub name: &'a str,
    /// Its vertices and depth test, without a fragment shader.
    pub plain: GraphicsDesc<'a>,
    /// Set 1.
    pub own: &'a SetLayout,
    pub id: Shader<'a>,
    pub color: Shader<'a>,
    /// In place of a material's bits for its textures.
    pub switches: u32,
    /// Specialisation constants after the four that all surfaces have.
    pub more_constants: &'a [u32],
}

impl Recipe<'_> {
    pub(crate) fn build(self, gpu: &Gpu, layouts: &Layouts, output: Output) -> Result<Pipeline> {
        let constants = |first: [u32; 4]| [&first[..], self.more_constants].concat();
        let plain =
            GraphicsDesc { sets: &[&layouts.placed, self.own], constants: &constants([0; 4]), ..self.plain };
        let build = |what: &str, desc: &GraphicsDesc<'_>| {
            gpu.graphics_pipeline(&format!("{} {what}", self.name), desc)
        };
        match output {
            Output::Depth { samples } => build("depth", &GraphicsDesc { samples, ..plain }),
            Output::Shadow { orthographic } => {
                build("shadow", &GraphicsDesc { depth: Some(shadow_depth(orthographic)), ..plain })
            }
            Output::Id => {
                let colors = &[(ID_FORMAT, Blend::Replace)];
                build("id", &GraphicsDesc { fragment: Some(self.id), colors, ..plain })
            }
            Output::Color(shading) => {
                let blend =
                    if shading.debug == DebugView::Overdraw as u32 { Blend::Add } else { Blend::Replace };
                let desc = GraphicsDesc {
                    fragment: Some(self.color),
                    sets: &[&layouts.lit, self.own],
                    constants: &constants(shading.constants(Surface::NORMALS, self.switches)),
                    colors: &[(shading.format, blend)],
                    samples: shading.samples,
                    wireframe: shading.debug == DebugView::Wireframe as u32,
                    ..plain
                };
                build("colour", &desc)
            }
            Output::Peel { .. } | Output::Motion => {
                Err(Error::Invalid(format!("only meshes are drawn for {output:?}")))
            }
        }
    }
}
