//! Small pictures of models, one a frame, from a renderer of their own.

use glam::UVec2;
use longshot_gpu::{Frame, UiRenderer};
use longshot_render::{RenderOptions, Renderer, Target};
use longshot_scene::components::Quality;
use longshot_scene::frame::Delta;
use longshot_session::{Session, State};

use super::pictures::{Pictures, ThumbnailScene, is_thumbnail};

const SIDE: u32 = 192;

pub(super) struct Thumbnails {
    renderer: Renderer,
}

impl Thumbnails {
    pub(super) fn new(renderer: Renderer) -> Self {
        Self { renderer }
    }

    pub(super) fn draw(
        &mut self,
        frame: &mut Frame,
        ui: &mut UiRenderer,
        session: &mut Session,
        pictures: State<Pictures>,
        ThumbnailScene { texture, delta, view }: ThumbnailScene,
    ) -> anyhow::Result<()> {
        let _span = tracing::info_span!("Thumbnail").entered();
        let renderer = &mut self.renderer;
        renderer.apply(&delta);
        let (mut target, options) = (Target::new(), RenderOptions::new(UVec2::splat(SIDE), Quality::Low));
        frame.label("Thumbnail", |frame| renderer.render(frame, &mut target, &view, &options))?;
        // Its pipelines are worth keeping, and the model's meshes are not.
        renderer.apply(&Delta { reset: true, ..Delta::default() });
        if let Some(image) = target.image() {
            ui.set_texture(texture, image)?;
        }
        let pictures = &mut session[pictures];
        pictures.mark_drawn(texture);
        ui.retain_textures(|other| !is_thumbnail(other) || pictures.has_thumbnail(other));
        session.request_frame();
        Ok(())
    }
}
