//! The scene's look on the GPU, as `shaders/post/look.glsl` reads it.

use glam::{Vec3, Vec4};
use longshot_gpu::{Frame, Image, ImageDesc, Region, Result, vk};
use longshot_scene::asset::{ColorTable, Handle, HandleKey};

const ROW: usize = 4096;

#[derive(Default)]
pub(crate) struct ColorTableImage(Option<(HandleKey, Image)>);

impl ColorTableImage {
    pub(crate) fn image(&self) -> Option<&Image> {
        self.0.as_ref().map(|(_, image)| image)
    }

    pub(super) fn follow(&mut self, frame: &mut Frame, table: Option<&Handle<ColorTable>>) -> Result<()> {
        self.0.take_if(|(key, _)| table.is_none_or(|table| table.key() != *key));
        let Some(table) = table.filter(|_| self.0.is_none()) else { return Ok(()) };
        let lattices = [&table.curves, &table.cube];
        // For each: its least input with its side, and the inverse of its domain's width.
        let headers = lattices.into_iter().flat_map(|lattice| {
            let (side, [least, most]) =
                lattice.as_ref().map_or((0, [Vec3::ZERO, Vec3::ONE]), |it| (it.side, it.domain));
            [least.extend(side as f32), (most - least).recip().extend(0.0)]
        });
        let colors = lattices.into_iter().flatten().flat_map(|lattice| &lattice.colors);
        let mut texels: Vec<Vec4> = headers.chain(colors.map(|color| color.extend(0.0))).collect();
        let size = [texels.len().min(ROW), texels.len().div_ceil(ROW)];
        texels.resize(size[0] * size[1], Vec4::ZERO);
        let desc = ImageDesc::texture(vk::Format::R32G32B32A32_SFLOAT, size.map(|side| side as u32));
        let image = frame.gpu().image("Look", &desc)?;
        frame.write_image(&image, Region::default(), bytemuck::cast_slice(&texels))?;
        self.0 = Some((table.key(), image));
        Ok(())
    }
}
