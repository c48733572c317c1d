//! A terrain's heights and paint as images.
//!
//! The whole of each image stays resident, so flying uploads nothing, and an edit only the tiles it changed.

use std::borrow::Cow;

use bytemuck::Pod;
use longshot_gpu::{Buffer, Frame, Image, ImageDesc, Region, Result, Sampler, SamplerDesc, vk};
use longshot_scene::asset::{self, Handle};
use longshot_scene::terrain::{Grid, Heightfield, TILE};

use super::layers::switches;
use super::patches::PatchRecord;
use crate::resident::{Role, Streamed, Textures, slant};

/// A heightfield as it was last uploaded.
pub(super) struct Uploaded {
    pub field: Handle<Heightfield>,
    pub heights: Image,
    /// Made when something is first painted.
    pub paint: Option<Image>,
    /// The layers' colours, then their normals, then their gloss.
    pub textures: [Option<Streamed>; 12],
    pub switches: u32,
}

/// What every terrain is drawn with.
pub(super) struct Shared {
    pub indices: Buffer,
    pub index_count: u32,
    pub clamped: Sampler,
    pub repeating: Sampler,
    pub slant: f32,
}

impl Uploaded {
    /// Sends what differs from `before`, and adds its bytes to `sent`.
    pub(super) fn new(
        frame: &mut Frame,
        field: Handle<Heightfield>,
        before: Option<Self>,
        textures: &mut Textures,
        sent: &mut u64,
    ) -> Result<Self> {
        const HEIGHTS: (&str, vk::Format) = ("Terrain heights", vk::Format::R32_SFLOAT);
        const PAINT: (&str, vk::Format) = ("Terrain paint", vk::Format::R8G8B8A8_UNORM);
        const ROLES: [Role; 3] = [Role::Color, Role::Normal, Role::Pair];
        let before = before.filter(|old| old.field.heights().size() == field.heights().size());
        let old_heights = before.as_ref().map(|old| (&old.heights, old.field.heights()));
        let heights = follow(frame, HEIGHTS, field.heights(), old_heights, sent)?;
        let old_paint = before.as_ref().and_then(|old| Some((old.paint.as_ref()?, old.field.paint())));
        let is_painted = !field.paint().is_blank();
        let paint = is_painted.then(|| follow(frame, PAINT, field.paint(), old_paint, sent)).transpose()?;
        let mut pictures: [Option<Streamed>; 12] = Default::default();
        for (nth, slot) in pictures.iter_mut().enumerate() {
            let (picture, role) = (&field.layer_covers()[nth % 4].pictures[nth / 4], ROLES[nth / 4]);
            *slot = picture.as_ref().map(|picture| textures.pin(frame, picture, role)).transpose()?;
        }
        Ok(Self { switches: switches(&field), field, heights, paint, textures: pictures })
    }
}

impl Shared {
    pub(super) fn new(frame: &mut Frame, textures: &mut Textures) -> Result<Self> {
        let (gpu, list) = (frame.gpu().clone(), PatchRecord::indices());
        let indices =
            gpu.buffer("Terrain patch", size_of_val(&list[..]) as u64, vk::BufferUsageFlags::INDEX_BUFFER)?;
        frame.write_buffer(&indices, 0, &list)?;
        Ok(Self {
            indices,
            index_count: list.len() as u32,
            slant: slant(&gpu),
            clamped: gpu.sampler("Terrain samples", &SamplerDesc { mip: None, ..SamplerDesc::LINEAR })?,
            repeating: textures.sampler(&gpu, asset::Sampler::default())?,
        })
    }
}

/// An image of `grid`: the one that held an earlier grid with the differing tiles rewritten, or a new one.
fn follow<T: Pod + Default + Send + Sync>(
    frame: &mut Frame,
    (name, format): (&str, vk::Format),
    grid: &Grid<T>,
    before: Option<(&Image, &Grid<T>)>,
    sent: &mut u64,
) -> Result<Image> {
    let image = match before {
        Some((image, _)) => image.clone(),
        None => {
            let image = frame.gpu().image(name, &ImageDesc::texture(format, grid.size().into()))?;
            frame.clear_image(&image, [0.0; 4]);
            image
        }
    };
    let changed: Vec<usize> = grid.changed_tiles(before.map(|(_, grid)| grid)).collect();
    let (side, mut strip) = (TILE as usize, Vec::<T>::new());
    // Tiles side by side go in one copy.
    for run in changed.chunk_by(|&a, &b| a + 1 == b && grid.origin(b).x > 0) {
        let first = grid.origin(run[0]);
        let size = (grid.origin(run[run.len() - 1]) + TILE).min(grid.size()) - first;
        let blank = || Cow::Owned(vec![T::default(); side * side]);
        let tiles: Vec<Cow<'_, [T]>> =
            run.iter().map(|&tile| grid.tile(tile).map_or_else(blank, Cow::Borrowed)).collect();
        strip.clear();
        for row in 0..size.y as usize {
            tiles.iter().for_each(|tile| strip.extend_from_slice(&tile[row * side..][..side]));
            strip.truncate((row + 1) * size.x as usize);
        }
        let region = Region { offset: first.into(), size: Some(size.into()), ..Region::default() };
        frame.write_image(&image, region, bytemuck::cast_slice(&strip))?;
        *sent += size_of_val(&strip[..]) as u64;
    }
    Ok(image)
}
