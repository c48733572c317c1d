//! Terrain on the GPU: its heights and paint as images, drawn as instances of one square patch.
//!
//! The whole of each image stays resident, so flying uploads nothing, and an edit only the tiles it changed.

mod draw;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use bytemuck::Pod;
use longshot_gpu::{Buffer, Frame, Image, ImageDesc, Region, Result, Sampler, SamplerDesc, vk};
use longshot_scene::asset::{self, Handle};
use longshot_scene::frame::{InstanceId, LandInstance};
use longshot_scene::terrain::{Grid, Land, TILE};
use rustc_hash::FxHashMap;

use crate::resident::Textures;
use crate::visibility::PatchRecord;
pub(crate) use draw::{TerrainPipelines, record};

/// A land as it was last uploaded.
struct Uploaded {
    land: Handle<Land>,
    heights: Image,
    /// Made when something is first painted.
    paint: Option<Image>,
    textures: [Option<Image>; 4],
}

/// What every terrain is drawn with.
struct Shared {
    indices: Buffer,
    index_count: u32,
    clamped: Sampler,
    repeating: Sampler,
}

#[derive(Default)]
pub(crate) struct Terrains {
    /// The scene's terrains, if they changed since the last upload.
    waiting: Option<Vec<LandInstance>>,
    uploaded: FxHashMap<InstanceId, Uploaded>,
    shared: Option<Shared>,
}

impl Terrains {
    pub(crate) fn set(&mut self, lands: &[LandInstance]) {
        self.waiting = Some(lands.to_vec());
    }

    /// Adds the bytes uploaded to `sent`.
    pub(crate) fn upload(
        &mut self,
        frame: &mut Frame,
        textures: &mut Textures,
        sent: &mut u64,
    ) -> Result<()> {
        let Some(lands) = self.waiting.take() else { return Ok(()) };
        self.uploaded.retain(|id, _| lands.iter().any(|land| land.id == *id));
        for LandInstance { id, land, .. } in lands {
            if self.shared.is_none() {
                self.shared = Some(Shared::new(frame, textures)?);
            }
            let before =
                self.uploaded.remove(&id).filter(|old| old.land.heights().size() == land.heights().size());
            let old_heights = before.as_ref().map(|old| (&old.heights, old.land.heights()));
            let heights = follow(
                frame,
                ("Terrain heights", vk::Format::R32_SFLOAT),
                land.heights(),
                old_heights,
                sent,
            )?;
            let old_paint = before.as_ref().and_then(|old| Some((old.paint.as_ref()?, old.land.paint())));
            let paint = (!land.paint().is_blank())
                .then(|| {
                    follow(
                        frame,
                        ("Terrain paint", vk::Format::R8G8B8A8_UNORM),
                        land.paint(),
                        old_paint,
                        sent,
                    )
                })
                .transpose()?;
            let mut pictures: [Option<Image>; 4] = Default::default();
            for (slot, picture) in pictures.iter_mut().zip(land.textures()) {
                *slot =
                    picture.as_ref().map(|picture| textures.image(frame, picture, true, sent)).transpose()?;
            }
            self.uploaded.insert(id, Uploaded { land, heights, paint, textures: pictures });
        }
        Ok(())
    }
}

impl Shared {
    fn new(frame: &mut Frame, textures: &mut Textures) -> Result<Self> {
        let (gpu, list) = (frame.gpu().clone(), PatchRecord::indices());
        let indices =
            gpu.buffer("Terrain patch", size_of_val(&list[..]) as u64, vk::BufferUsageFlags::INDEX_BUFFER)?;
        frame.write_buffer(&indices, 0, &list)?;
        Ok(Self {
            indices,
            index_count: list.len() as u32,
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
