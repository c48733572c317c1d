//! Gaussian splats and point clouds. Each is a [`Plate`](crate::Plate), as a crate of one's own could make.

mod points;
mod splats;
mod streaming;

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DMat4, DVec3, Vec4};
use longshot_captures::{Crop, Crops, Extent, Sight};
use longshot_gpu::vk::DescriptorType;
use longshot_gpu::{
    Attachment, Bind, Blend, ComputeDesc, Depth, GraphicsDesc, Image, Pipeline, Result, Shader, Targets, Use,
};
use longshot_scene::frame::{Delta, Extracted, InstanceId};
use longshot_scene::{Projection, View};

use crate::shaders::FULLSCREEN;
use crate::{Extensions, PlatePass};

/// Makes renderers draw captures.
pub fn register(extensions: &mut Extensions) {
    // Points are opaque, so they go first.
    extensions.add_plate(points::Clouds::default);
    extensions.add_plate(splats::Captures::default);
}

/// The entities that have a `T`, each with its id in the id pass.
struct Placed<T>(BTreeMap<InstanceId, (u32, Extracted<T>)>);

impl<T> Default for Placed<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: 'static> Placed<T> {
    /// Returns whether anything changed.
    fn apply(&mut self, delta: &Delta, id_of: &mut dyn FnMut(InstanceId) -> u32) -> bool {
        if delta.reset {
            self.0.clear();
        }
        for (id, own) in delta.extracts.of::<T>() {
            self.0.remove(id);
            // One that is scaled flat has no frame of its own.
            let own = own.clone().filter(|own| own.transform.inverse().is_finite());
            self.0.extend(own.map(|own| (*id, (id_of(*id), own))));
        }
        delta.reset || delta.extracts.of::<T>().next().is_some()
    }

    fn data(&self) -> impl Iterator<Item = &T> {
        self.0.values().map(|(_, own)| &*own.data)
    }

    /// In an order that survives saving, since it settles ties of depth.
    fn in_order(&self) -> Vec<(u32, &Extracted<T>)> {
        let mut all: Vec<_> = self.0.values().map(|(id, own)| (*id, own)).collect();
        all.sort_by_key(|(_, own)| own.uuid);
        all
    }
}

fn is_perspective(view: &View) -> bool {
    matches!(view.projection, Projection::Perspective { .. })
}

/// `transform` with the eye taken off, which is what makes binary32 enough.
fn from_eye(view: &View, transform: &DAffine3) -> DAffine3 {
    DAffine3::from_mat3_translation(transform.matrix3, transform.translation - view.position)
}

fn sight(pass: &PlatePass<'_>, transform: &DAffine3, crops: &Crops) -> Sight {
    let turn =
        DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)) * DMat3::from_quat(pass.view.rotation.inverse());
    Sight {
        from_capture: DAffine3::from_mat3(turn) * from_eye(&pass.view, transform),
        focal: pass.whole.focal,
        principal: pass.whole.principal,
        size: pass.whole.size,
        near: pass.view.near(),
        is_perspective: is_perspective(&pass.view),
        within: crops.clip(Extent::ALL),
    }
}

/// The view's section, for places that `to_eye` makes relative to the eye.
fn kept_side(view: &View, to_eye: DAffine3) -> Vec4 {
    (DMat4::from(to_eye).transpose() * view.kept_side()).as_vec4()
}

/// As `shaders/captures/crops.glsl` has them, for places that `to_capture` takes to the capture's frame.
fn crop_records(crops: &Crops, to_capture: DAffine3) -> Vec<[Vec4; 4]> {
    let record = |crop: &Crop| {
        let rows = DMat4::from(crop.from_capture * to_capture).as_mat4().transpose();
        [rows.x_axis, rows.y_axis, rows.z_axis, Vec4::splat(crop.keeps.into())]
    };
    // A binding holds at least one, even if the shader reads none.
    if crops.0.is_empty() { vec![[Vec4::ZERO; 4]] } else { crops.0.iter().map(record).collect() }
}

fn kernel(
    pass: &mut PlatePass<'_>,
    shader: &'static Shader<'static>,
    bindings: &'static [DescriptorType],
    constants: [u32; 5],
) -> Result<Option<Pipeline>> {
    pass.pipeline(shader.file, constants, move |gpu| {
        let sets = [&gpu.set_layout(shader.file, bindings)?];
        gpu.compute_pipeline(
            shader.file,
            &ComputeDesc { shader: *shader, sets: &sets, constants: &constants },
        )
    })
}

/// A fragment shader over the whole picture. It always has the same formats.
struct Cover<'a> {
    name: &'static str,
    shader: &'static Shader<'static>,
    inputs: &'a [&'a Image],
    outputs: &'a [&'a Image],
    blend: Blend,
    /// It is tested and written.
    depth: Option<&'a Image>,
    constants: [u32; 4],
}

impl Cover<'_> {
    fn draw(&self, pass: &mut PlatePass<'_>) -> Result<()> {
        let &Self { name, shader, inputs, outputs, blend, depth, constants } = self;
        let colors: Vec<_> = outputs.iter().map(|image| (image.format(), blend)).collect();
        let (bindings, test) =
            (vec![DescriptorType::COMBINED_IMAGE_SAMPLER; inputs.len()], depth.map(|_| Depth::WRITE));
        let pipeline = pass.pipeline(name, [0; 5], move |gpu| {
            let (sets, plain) =
                ([&gpu.set_layout(name, &bindings)?], GraphicsDesc::new(FULLSCREEN, Some(*shader)));
            gpu.graphics_pipeline(name, &GraphicsDesc { sets: &sets, colors: &colors, depth: test, ..plain })
        })?;
        let Some(pipeline) = pipeline else { return Ok(()) };
        let colors: Vec<_> = outputs.iter().map(|image| Attachment::load(image)).collect();
        let (uses, binds): (Vec<_>, Vec<_>) =
            inputs.iter().map(|image| (Use::Sample(image), Bind::Texture(image, pass.nearest))).unzip();
        let mut drawing = pass.frame.render_pass(
            name,
            &Targets { colors: &colors, depth: depth.map(Attachment::load) },
            &uses,
        )?;
        drawing.pipeline(&pipeline);
        drawing.bind(0, &binds)?;
        drawing.push(&constants);
        drawing.draw(0..3, 0..1);
        Ok(())
    }
}
