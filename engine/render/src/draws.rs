//! From what a view can see to draw commands: one instanced indirect draw for each mesh and material.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::Affine3A;
use longshot_gpu::vk::{CullModeFlags as Cull, FrontFace};
use longshot_gpu::{Bind, BufferSlice, DrawIndexed, RenderPass, Result};
use longshot_scene::asset::Geometry;
use longshot_scene::frame::{Deformation, InstanceId};

use crate::Stats;
use crate::camera::Camera;
use crate::drawable::Chosen;
use crate::features::Surface;
use crate::pipelines::{Output, Pipelines, SurfaceKey};
use crate::resident::{Part, Resident};
use crate::visibility::{CullView, Visible};

/// Points are this part of the picture's height across.
const POINT_SIZE: f32 = 1.0 / 400.0;

/// Surfaces that are drawn at the same stage of a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layer {
    Opaque,
    /// Refracts the opaque picture.
    Transmissive,
    /// From far to near, an instance at a time.
    Blended,
}

impl Layer {
    pub(crate) const ALL: [Self; 3] = [Self::Opaque, Self::Transmissive, Self::Blended];
}

#[derive(Clone)]
struct Draw {
    part: Arc<Part>,
    features: Surface,
    mirrored: bool,
    command: DrawIndexed,
    first_morph: u32,
    first_joint: u32,
    /// Sorts blended draws by distance. The primitives of one instance keep their order, which authors rely on.
    order: (Reverse<u64>, usize),
}

/// The draws of one view. Keep it: its memory serves frame after frame.
#[derive(Default)]
pub(crate) struct DrawList {
    pub visible: Visible,
    /// For each drawable.
    chosen: Vec<Chosen>,
    /// By [`Layer`].
    layers: [Vec<Draw>; 3],
    commands: Vec<DrawIndexed>,
    /// As `shaders/surface/deform.glsl` reads them.
    pub poses: Vec<[u32; 4]>,
    refracts: bool,
}

impl DrawList {
    /// Lists what `view` draws of the scene, or of those of its slots that `only` accepts.
    pub(crate) fn fill(
        &mut self,
        scene: &Resident,
        camera: &Camera,
        view: &CullView,
        only: Option<&dyn Fn(InstanceId) -> bool>,
    ) {
        match only {
            Some(only) => scene.visibility.cull_only(view, only, &mut self.visible),
            None => scene.visibility.cull(view, &mut self.visible),
        }
        self.chosen.resize_with(scene.drawables.len(), Default::default);
        for (drawable, chosen) in scene.drawables.iter().zip(&mut self.chosen) {
            if let Some(seen) = drawable.cull(view, only.unwrap_or(&|_| true), chosen) {
                self.visible.include(seen);
            }
        }
        self.list_meshes(scene, camera);
    }

    fn list_meshes(&mut self, scene: &Resident, camera: &Camera) {
        self.layers.iter_mut().for_each(Vec::clear);
        self.poses.clear();
        self.refracts = false;
        let ids = self.visible.instances();
        for batch in self.visible.batches() {
            let first = InstanceId(ids[batch.instances.start as usize]);
            let deformation = scene.visibility.deformation(first).filter(|_| batch.deformed);
            for (part, primitive) in scene.assets.parts(&batch.mesh).iter().zip(&batch.mesh.primitives) {
                let indices = &part.geometry.levels[batch.level(&primitive.geometry)];
                if indices.is_empty() {
                    continue;
                }
                let mut draw = Draw {
                    part: part.clone(),
                    features: part.features - Surface::SKINNED,
                    mirrored: batch.mirrored,
                    command: DrawIndexed {
                        index_count: indices.len() as u32,
                        instance_count: batch.instances.len() as u32,
                        first_index: indices.start,
                        vertex_offset: 0,
                        first_instance: batch.instances.start,
                    },
                    first_morph: 0,
                    first_joint: 0,
                    order: Default::default(),
                };
                if let Some(deformation) = deformation.filter(|_| part.geometry.morphs.is_some()) {
                    draw.deform(deformation, &primitive.geometry, &mut self.poses);
                }
                let refracts = draw.features.contains(Surface::TRANSMISSION);
                self.refracts |= refracts;
                if !draw.features.contains(Surface::BLENDED) {
                    self.layers[if refracts { Layer::Transmissive } else { Layer::Opaque } as usize]
                        .push(draw);
                    continue;
                }
                for first_instance in batch.instances.clone() {
                    let bounds = scene.visibility.bounds_of(InstanceId(ids[first_instance as usize]));
                    let distance = bounds.map_or(0.0, |b| b.centre().distance_squared(camera.view.position));
                    let command = DrawIndexed { first_instance, instance_count: 1, ..draw.command };
                    let blended = &mut self.layers[Layer::Blended as usize];
                    let order = (Reverse(distance.to_bits()), blended.len());
                    blended.push(Draw { command, order, ..draw.clone() });
                }
            }
        }
        self.layers[Layer::Blended as usize].sort_unstable_by_key(|draw| draw.order);
        self.commands.clear();
        self.commands.extend(self.layers.iter().flatten().map(|draw| draw.command));
    }

    /// Whether any surface needs the opaque picture.
    pub(crate) fn refracts(&self) -> bool {
        self.refracts
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.visible.depth_range().is_none()
    }

    /// Records the draws of `layers`. A pass that shades gives its set 0 as `lit`.
    pub(crate) fn record(
        &self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        camera: &Camera,
        output: Output,
        layers: &[Layer],
        lit: Option<&[Bind<'_>]>,
    ) -> Result<()> {
        // Drawables are opaque and mostly lie behind the meshes, but blended surfaces must come later.
        let (opaque, rest) = layers.split_at(usize::from(layers.first() == Some(&Layer::Opaque)));
        if !opaque.is_empty() {
            self.record_meshes(pass, tools, camera, output, opaque, lit)?;
            for (drawable, chosen) in tools.scene.drawables.iter().zip(&self.chosen) {
                drawable.record(pass, tools, chosen, camera, output, lit)?;
            }
        }
        self.record_meshes(pass, tools, camera, output, rest, lit)
    }

    fn record_meshes(
        &self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        camera: &Camera,
        output: Output,
        layers: &[Layer],
        lit: Option<&[Bind<'_>]>,
    ) -> Result<()> {
        if layers.iter().all(|&layer| self.layers[layer as usize].is_empty()) {
            return Ok(());
        }
        let ids = pass.transient(self.visible.instances())?;
        let commands = pass.transient(&self.commands)?;
        pass.vertex_buffer(0, ids);
        let mut eye = camera.eye();
        eye.point_size =
            (camera.whole.y as f32 * POINT_SIZE).round().clamp(2.0, 16.0).min(tools.largest_point);

        let mut bound: Option<(SurfaceKey, &Draw)> = None;
        for (index, draw) in layers.iter().flat_map(|&layer| self.numbered(layer)) {
            let Part { geometry, material, .. } = &*draw.part;
            if matches!(output, Output::Shadow { .. }) && !draw.casts_shadow() {
                continue;
            }
            let key = SurfaceKey::new(output, draw.features, material.textures);
            let new_pipeline = bound.is_none_or(|(last, _)| last != key);
            if new_pipeline {
                let Some(pipeline) = tools.pipelines.surface(key)? else { continue };
                pass.pipeline(pipeline);
            }
            if bound.is_none() {
                match lit {
                    Some(binds) => pass.bind(0, binds)?,
                    None => {
                        let (nothing, poses) = (pass.transient::<u32>(&[])?, pass.transient(&self.poses)?);
                        pass.bind(
                            0,
                            &[
                                Bind::Buffer(nothing),
                                Bind::Texels(&tools.scene.instances.buffer),
                                Bind::Buffer(poses),
                            ],
                        )?;
                    }
                }
            }
            let reads_material =
                matches!(output, Output::Color(_) | Output::Id) || key.surface.intersects(Surface::HOLES);
            if reads_material
                && (new_pipeline
                    || bound.is_some_and(|(_, last)| !Arc::ptr_eq(&last.part.material, material)))
            {
                pass.bind_set(1, &material.set());
            }
            let other_streams = |last: &Part| {
                !Arc::ptr_eq(&last.geometry, geometry) || last.material.uv_sets != material.uv_sets
            };
            if new_pipeline || bound.is_some_and(|(_, last)| other_streams(&last.part)) {
                geometry.bind(pass, key.surface, material.uv_sets);
            }
            let morphs = geometry.morphs.as_ref().filter(|_| draw.features.contains(Surface::DEFORMED));
            if let Some(morphs) = morphs {
                pass.bind_set(2, morphs);
                (eye.first_morph, eye.first_joint) = (draw.first_morph, draw.first_joint);
            }
            if bound.is_none() || morphs.is_some() {
                pass.push(&eye);
            }
            let size = size_of::<DrawIndexed>() as u64;
            draw.record(pass, output, commands.slice(index * size..(index + 1) * size), tools.stats);
            bound = Some((key, draw));
        }
        Ok(())
    }

    /// The draws of `layer`, each with its place in `commands`.
    fn numbered(&self, layer: Layer) -> impl Iterator<Item = (u64, &Draw)> {
        let first: usize = self.layers[..layer as usize].iter().map(Vec::len).sum();
        (first as u64..).zip(&self.layers[layer as usize])
    }
}

/// What recording needs besides the pass.
pub(crate) struct Tools<'a> {
    pub scene: &'a Resident,
    pub pipelines: &'a mut Pipelines,
    pub stats: &'a mut Stats,
    /// The widest point that the device draws, in pixels.
    pub largest_point: f32,
}

impl Draw {
    fn deform(&mut self, deformation: &Deformation, geometry: &Geometry, poses: &mut Vec<[u32; 4]>) {
        const FLOATS_A_VERTEX: usize = 9;
        self.features |= Surface::DEFORMED;
        self.first_morph = poses.len() as u32;
        let targets = deformation.morph_weights.iter().take(geometry.morph_targets.len()).enumerate();
        poses.extend(targets.filter(|(_, weight)| **weight != 0.0).map(|(target, weight)| {
            [(target * geometry.positions.len() * FLOATS_A_VERTEX) as u32, weight.to_bits(), 0, 0]
        }));
        poses.push([0; 4]);
        self.first_joint = poses.len() as u32;
        if self.part.features.contains(Surface::SKINNED) && !deformation.joints.is_empty() {
            self.features |= Surface::SKINNED;
            poses.push([deformation.joints.len() as u32, 0, 0, 0]);
            let rows = deformation.joints.iter().chain([&Affine3A::IDENTITY]).flat_map(|joint| {
                let columns = joint.to_cols_array_2d();
                [0, 1, 2].map(|row| columns.map(|column| column[row].to_bits()))
            });
            poses.extend(rows);
        }
    }

    /// Glass lets light through, and points and lines have no area to stop it with.
    fn casts_shadow(&self) -> bool {
        !self.features.intersects(Surface::TRANSMISSION | Surface::POINTS | Surface::LINES)
    }

    fn record(&self, pass: &mut RenderPass<'_>, output: Output, command: BufferSlice<'_>, stats: &mut Stats) {
        let double_sided = self.features.contains(Surface::DOUBLE_SIDED);
        let faces: &[Cull] = match output {
            // The far side of a see-through shape lies under its near side.
            Output::Color(_) if double_sided && self.features.contains(Surface::BLENDED) => {
                &[Cull::FRONT, Cull::BACK]
            }
            Output::Shadow { .. } => &[Cull::NONE],
            _ if double_sided => &[Cull::NONE],
            _ => &[Cull::BACK],
        };
        let flat = self.features.intersects(Surface::POINTS | Surface::LINES);
        for &cull in if flat { &[Cull::NONE] } else { faces } {
            pass.cull(cull, if self.mirrored { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE });
            pass.draw_indexed_indirect(command);
            stats.draws += 1;
        }
        if !flat {
            stats.triangles +=
                u64::from(self.command.index_count / 3) * u64::from(self.command.instance_count);
        }
    }
}
