//! Finished pictures laid over one another, as a player needs for dissolves and titles.

use glam::{IVec2, UVec2, Vec2, Vec4};
use longshot_gpu::{Attachment, Bind, Blend, Frame, Image, Result, Targets, Use};

use crate::Renderer;
use crate::pipelines::{Inputs, Screen};
use crate::shaders::{POST_PASTE, POST_PASTE_CORNERS};

/// A picture with straight alpha, and how it is laid over another.
#[derive(Clone, Copy)]
pub struct Pasted<'a> {
    pub image: &'a Image,
    /// Where its top left corner goes, in pixels from the window's. It keeps its size.
    pub origin: IVec2,
    /// Multiplies its colours as they are displayed.
    pub brightness: f32,
    pub opacity: f32,
}

impl Renderer {
    /// Records the laying of a picture over a window of `canvas`, which is given by its corner and size.
    pub fn paste(
        &mut self,
        frame: &mut Frame,
        canvas: &Image,
        window: (UVec2, UVec2),
        pasted: Pasted<'_>,
    ) -> Result<()> {
        self.pipelines.store.begin(true);
        let screen = Screen {
            vertex: &POST_PASTE_CORNERS,
            shader: &POST_PASTE,
            inputs: Inputs::Textures(false, 1),
            constants: [0; 4],
            color: Some((canvas.format(), Blend::Alpha)),
            depth: None,
            samples: 1,
        };
        let Some(pipeline) = self.pipelines.screen(&screen)? else { return Ok(()) };
        let Pasted { image, origin, brightness, opacity } = pasted;
        let [whole, size] = [canvas, image].map(|image| Vec2::from(image.size().map(|side| side as f32)));
        let (corner, origin) = (window.0.as_vec2(), window.0.as_vec2() + origin.as_vec2());
        let [first, end] =
            [origin, origin + size].map(|point| point.clamp(corner, corner + window.1.as_vec2()));
        let mut pass = frame.render_pass(
            "Paste",
            &Targets::color(&[Attachment::load(canvas)]),
            &[Use::Sample(image)],
        )?;
        pass.pipeline(pipeline);
        pass.bind(0, &[Bind::Texture(image, &self.fixtures.nearest)])?;
        pass.push(&[
            Vec4::from((first / whole, end / whole)),
            Vec4::from(((first - origin) / size, (end - origin) / size)),
            Vec4::new(brightness, brightness, brightness, opacity),
        ]);
        pass.draw(0..6, 0..1);
        Ok(())
    }
}
