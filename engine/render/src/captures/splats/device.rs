//! Splats on the device: projected and sorted in compute, and blended from far to near as a triangle each.

use glam::DAffine3;
use longshot_captures::splats::{BLOCK, InView, MOST_SPLATS, SplatSet};
use longshot_gpu::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use longshot_gpu::{
    Attachment, Bind, Blend, Buffer, BufferSlice, Depth, Frame, Gpu, GraphicsDesc, Image, Pipeline, Result,
    Targets, Use,
};
use longshot_scene::asset::{Handle, HandleKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ELECTED;
use super::sort::Sorter;
use crate::captures::{crop_records, kernel};
use crate::shaders::{CAPTURES_BLEND, CAPTURES_ELECT, CAPTURES_PROJECT, CAPTURES_SPLAT};
use crate::{PlateCanvas, PlatePass};

/// A picture that does not wait uploads at most so many splats, which is 24 MiB.
const UPLOADED_AT_ONCE: usize = 1200 * BLOCK;
/// The bytes that `project.comp` writes for a splat.
const PROJECTED: u64 = 32;
/// As many blocks as fit the 128 MiB of a storage buffer that every device binds.
const BLOCKS_A_DISPATCH: usize = 1 << 14;
const STORAGE: Type = Type::STORAGE_BUFFER;
const TEXELS: Type = Type::UNIFORM_TEXEL_BUFFER;

#[derive(Default)]
pub(super) struct OnDevice {
    /// Instances of one capture share it.
    resident: FxHashMap<HandleKey, Resident>,
    /// Views are drawn one after another, so they share it.
    room: Option<Room>,
    pub uploaded_bytes: u64,
}

struct Resident {
    splats: Buffer,
    harmonics: Buffer,
    /// How many of the first have been uploaded.
    count: usize,
}

impl Resident {
    fn new(gpu: &Gpu, set: &SplatSet) -> Result<Self> {
        let buffer = |name, bytes: usize| gpu.buffer(name, bytes as u64, Usage::UNIFORM_TEXEL_BUFFER);
        Ok(Self {
            splats: buffer("Splats", size_of_val(set.splats()))?,
            harmonics: buffer("Splats' harmonics", size_of_val(set.harmonics()))?,
            count: 0,
        })
    }

    /// Sends the next `count`, and returns their bytes.
    fn upload(&mut self, frame: &mut Frame, set: &SplatSet, count: usize) -> Result<u64> {
        let (first, degree) = (self.count, usize::from(set.degree()));
        let (splats, harmonics) =
            (&set.splats()[first..][..count], &set.harmonics()[first * degree..][..count * degree]);
        frame.write_buffer(&self.splats, size_of_val(&set.splats()[..first]) as u64, splats)?;
        frame.write_buffer(
            &self.harmonics,
            size_of_val(&set.harmonics()[..first * degree]) as u64,
            harmonics,
        )?;
        self.count += count;
        Ok((size_of_val(splats) + size_of_val(harmonics)) as u64)
    }
}

/// For the splats of one picture.
struct Room {
    most: u32,
    projected: Buffer,
    keys: Buffer,
    sorter: Sorter,
}

impl Room {
    fn new(gpu: &Gpu, most: u32) -> Result<Self> {
        let usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        Ok(Self {
            most,
            projected: gpu.buffer("Projected splats", u64::from(most) * PROJECTED, usage)?,
            keys: gpu.buffer("Splats' keys", u64::from(most) * 4, Usage::STORAGE_BUFFER)?,
            sorter: Sorter::new(gpu, most)?,
        })
    }
}

impl OnDevice {
    /// Drops all but `sets`, and returns whether it has all of those now.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame,
        sets: &[&Handle<SplatSet>],
        waits: bool,
    ) -> Result<bool> {
        let keys: FxHashSet<_> = sets.iter().map(|set| set.key()).collect();
        self.resident.retain(|key, _| keys.contains(key));
        self.room.take_if(|_| keys.is_empty());
        let (mut left, mut has_all) = (if waits { usize::MAX } else { UPLOADED_AT_ONCE }, true);
        for set in sets {
            let mut resident =
                self.resident.remove(&set.key()).map_or_else(|| Resident::new(frame.gpu(), set), Ok)?;
            let count = (set.splats().len() - resident.count).min(left / BLOCK * BLOCK);
            self.uploaded_bytes += resident.upload(frame, set, count)?;
            left -= count;
            has_all &= resident.count == set.splats().len();
            self.resident.insert(set.key(), resident);
        }
        Ok(has_all)
    }

    /// `keys` are those of the sets. `None` if there is nothing to draw, or nothing to draw it with yet.
    pub(super) fn sorted(
        &mut self,
        pass: &mut PlatePass<'_>,
        keys: &[HandleKey],
        seen: Vec<InView<'_>>,
    ) -> Result<Option<Sorted>> {
        let (mut ready, mut ids) = (Vec::new(), Vec::new());
        for (key, mut own) in keys.iter().zip(seen) {
            let switches =
                [own.projector.degree, own.set.degree().into(), own.crops.0.len().min(1) as u32, 0, 0];
            let bindings = &[Type::UNIFORM_BUFFER, TEXELS, TEXELS, STORAGE, STORAGE, STORAGE, STORAGE];
            if let Some((pipeline, resident)) =
                kernel(pass, &CAPTURES_PROJECT, bindings, switches)?.zip(self.resident.get(key))
            {
                own.blocks.retain(|&block| block as usize * BLOCK < resident.count);
                ids.resize(ids.len() + own.blocks.len(), own.projector.id);
                ready.push((own, resident, pipeline));
            }
        }
        let count = (ids.len() * BLOCK) as u32;
        if count == 0 {
            return Ok(None);
        }
        let room = match self.room.take().filter(|room| room.most >= count) {
            Some(room) => room,
            None => Room::new(pass.frame.gpu(), (count + count / 4).min(MOST_SPLATS as u32))?,
        };
        let Room { projected, keys, sorter, .. } = self.room.insert(room);
        let mut projecting =
            pass.frame.compute_pass("Project splats", &[Use::Write(projected), Use::Write(keys)])?;
        let mut first = 0;
        for (own, resident, pipeline) in &ready {
            projecting.pipeline(pipeline);
            for blocks in own.blocks.chunks(BLOCKS_A_DISPATCH) {
                let end = first + (blocks.len() * BLOCK) as u64;
                let binds = [
                    Bind::Buffer(projecting.transient(&[own.projector])?),
                    Bind::Texels(&resident.splats),
                    Bind::Texels(&resident.harmonics),
                    Bind::Buffer(projecting.transient(blocks)?),
                    Bind::Buffer(projected.slice(first * PROJECTED..end * PROJECTED)),
                    Bind::Buffer(keys.slice(first * 4..end * 4)),
                    Bind::Buffer(projecting.transient(&crop_records(own.crops, DAffine3::IDENTITY))?),
                ];
                projecting.bind(0, &binds)?;
                projecting.dispatch([blocks.len() as u32, 1, 1]);
                first = end;
            }
        }
        drop(projecting);
        let (ids, projected) = (pass.frame.transient(&ids)?, projected.clone());
        Ok(sorter.sort(pass, keys, count)?.map(|order| Sorted { projected, order, ids, count }))
    }
}

/// The splats of one picture, ready to be drawn.
pub(super) struct Sorted {
    projected: Buffer,
    order: Buffer,
    /// Of each block's entity.
    ids: BufferSlice<'static>,
    count: u32,
}

impl Sorted {
    /// `textures` are set 1, if the pipeline has one.
    fn draw(
        &self,
        pass: &mut PlatePass<'_>,
        (name, pipeline): (&'static str, &Pipeline),
        targets: &Targets<'_>,
        textures: &[&Image],
    ) -> Result<()> {
        let (mut uses, binds): (Vec<_>, Vec<_>) =
            textures.iter().map(|image| (Use::Sample(image), Bind::Texture(image, pass.nearest))).unzip();
        uses.extend([&self.projected, &self.order].map(Use::Read));
        let mut drawing = pass.frame.render_pass(name, targets, &uses)?;
        drawing.pipeline(pipeline);
        drawing.bind(
            0,
            &[Bind::Texels(&self.projected), Bind::Buffer(self.order.all()), Bind::Buffer(self.ids)],
        )?;
        if !binds.is_empty() {
            drawing.bind(1, &binds)?;
        }
        drawing.push(&pass.drawn.size.as_vec2());
        drawing.draw(0..self.count * 3, 0..1);
        *pass.draws += 1;
        Ok(())
    }

    pub(super) fn blend(&self, pass: &mut PlatePass<'_>, canvas: &PlateCanvas) -> Result<()> {
        let colors = [&canvas.colors, &canvas.depths].map(|image| (image.format(), Blend::Premultiplied));
        let build = move |gpu: &Gpu| {
            let desc = GraphicsDesc {
                sets: &[&gpu.set_layout("Splats", &[TEXELS, STORAGE, STORAGE])?],
                colors: &colors,
                depth: Some(Depth::TEST),
                ..GraphicsDesc::new(CAPTURES_SPLAT, Some(CAPTURES_BLEND))
            };
            gpu.graphics_pipeline("Splats", &desc)
        };
        let Some(pipeline) = pass.pipeline("Splats", [0; 5], build)? else { return Ok(()) };
        let colors = [&canvas.colors, &canvas.depths].map(Attachment::load);
        let targets = Targets { colors: &colors, depth: Some(Attachment::read_only(&canvas.surfaces)) };
        self.draw(pass, ("Splats", &pipeline), &targets, &[])
    }

    /// The id and the depth of the splat that stands for each pixel, in front of `depth`.
    pub(super) fn elect(&self, pass: &mut PlatePass<'_>, depth: &Image) -> Result<Option<Image>> {
        let pipeline = pass.pipeline("Elect splats", [0; 5], |gpu| {
            let depths = gpu.set_layout("Depths", &[Type::COMBINED_IMAGE_SAMPLER; 2])?;
            let desc = GraphicsDesc {
                sets: &[&gpu.set_layout("Splats", &[TEXELS, STORAGE, STORAGE])?, &depths],
                constants: &[1],
                colors: &[(ELECTED, Blend::Replace)],
                depth: Some(Depth { compare: vk::CompareOp::LESS_OR_EQUAL, ..Depth::WRITE }),
                ..GraphicsDesc::new(CAPTURES_SPLAT, Some(CAPTURES_ELECT))
            };
            gpu.graphics_pipeline("Elect splats", &desc)
        })?;
        let Some(pipeline) = pipeline else { return Ok(None) };
        let canvas = pass.canvas(depth)?;
        self.blend(pass, &canvas)?;
        let (elected, unlikeness) =
            (pass.image("Elected splats", ELECTED)?, pass.image("Splats' unlikeness", depth.format())?);
        let targets = Targets {
            colors: &[Attachment::clear(&elected, [0.0; 4])],
            depth: Some(Attachment::clear_depth(&unlikeness, 1.0)),
        };
        self.draw(pass, ("Elect splats", &pipeline), &targets, &[&canvas.depths, depth])?;
        Ok(Some(elected))
    }
}
