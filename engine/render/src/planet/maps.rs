//! A planet's maps as images.

use std::sync::Arc;

use longshot_globe::HeightMap;
use longshot_gpu::{Frame, Image, ImageDesc, Region, Result, vk};
use longshot_scene::asset::{self, Handle, Wrap};
use longshot_scene::planet::Body;

use crate::resident::{Role, Streamed, Textures};

/// Each with what it was made from.
#[derive(Default)]
pub(super) struct Maps {
    colors: Option<(Handle<asset::Image>, Streamed)>,
    heights: Option<(Arc<HeightMap>, Image)>,
}

impl Maps {
    pub(super) fn sampler() -> asset::Sampler {
        asset::Sampler { wrap: [Wrap::Repeat, Wrap::Clamp], ..Default::default() }
    }

    /// Of colours, and of heights.
    pub(super) fn images(&self) -> [Option<Image>; 2] {
        [self.colors.as_ref().map(|(_, own)| own.image()), self.heights.as_ref().map(|(_, own)| own.clone())]
    }

    pub(super) fn follow(
        &mut self,
        frame: &mut Frame,
        textures: &mut Textures,
        body: &Body,
        sent: &mut u64,
    ) -> Result<()> {
        if self.colors.as_ref().map(|(map, _)| map) != body.color_map.as_ref() {
            let pin = |map: &Handle<asset::Image>| {
                textures.pin(frame, map, Role::Color).map(|own| (map.clone(), own))
            };
            self.colors = body.color_map.as_ref().map(pin).transpose()?;
        }
        let wanted = body.globe.shape.map();
        if self.heights.as_ref().map(|(map, _)| Arc::as_ptr(map)) != wanted.map(Arc::as_ptr) {
            self.heights =
                wanted.map(|map| upload(frame, map, sent).map(|own| (map.clone(), own))).transpose()?;
        }
        Ok(())
    }
}

fn upload(frame: &mut Frame, map: &HeightMap, sent: &mut u64) -> Result<Image> {
    let (levels, format) = (map.levels(), vk::Format::R32_SFLOAT);
    let desc = ImageDesc { mips: levels.len() as u32, ..ImageDesc::texture(format, levels[0].0.into()) };
    let image = frame.gpu().image("Planet heights", &desc)?;
    for (mip, (_, samples)) in (0..).zip(levels) {
        frame.write_image(&image, Region::level(mip, 0), bytemuck::cast_slice(samples))?;
        *sent += size_of_val(&samples[..]) as u64;
    }
    Ok(image)
}
