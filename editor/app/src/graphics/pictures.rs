//! What panels ask to have drawn. They get a texture's id at once, and the picture is behind it by the time
//! the panels are drawn.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use glam::DVec2;
use imgui::TextureId;
use longshot_render::Histogram;
use longshot_scene::components::Quality;
use longshot_scene::frame::Delta;
use longshot_scene::timeline::Shot;
use longshot_scene::{Scene, View};
use longshot_session::{Job, Purpose, Session, State, ViewportId};

use super::{Bitmap, FrameImages};

const BITMAPS: std::ops::Range<usize> = 1 << 14..1 << 15;
const FIRST_EXTRA_VIEW: usize = 1 << 16;
const FIRST_THUMBNAIL: usize = 1 << 17;
const THUMBNAIL_FOV: f64 = 30.0;

/// The picture of a viewport.
pub(crate) fn viewport_texture(id: ViewportId) -> TextureId {
    TextureId::new(1 + id.0 as usize)
}

/// The picture of the shot that a preview dissolves from.
pub(crate) const OUTGOING_TEXTURE: TextureId = TextureId::new(FIRST_EXTRA_VIEW - 2);

pub(super) fn is_thumbnail(texture: TextureId) -> bool {
    texture.id() >= FIRST_THUMBNAIL
}

/// A view of the scene besides the viewports'.
pub(super) struct ExtraView {
    pub(super) name: &'static str,
    pub(super) texture: TextureId,
    /// The view and its size in logical pixels, if a panel has asked for it in this frame.
    pub(super) wanted: Option<(Shot, DVec2)>,
}

/// A model, ready for a renderer.
pub(super) struct ThumbnailScene {
    pub(super) texture: TextureId,
    pub(super) delta: Delta,
    pub(super) view: View,
}

/// What drawing tells of a view's latest picture.
pub(crate) struct Reading {
    /// At ultra: those that it has, and those that it will have.
    pub(crate) samples: Option<(u32, u32)>,
    /// If its exposure is automatic.
    pub(crate) ev100: Option<f32>,
    pub(crate) histogram: Option<Histogram>,
    pub(crate) quality: Quality,
}

#[derive(Default)]
pub(crate) struct Pictures {
    pub(crate) frame: FrameImages,
    pub(super) readings: Vec<(TextureId, Reading)>,
    pub(super) extra: Vec<ExtraView>,
    /// Each model that was asked for, its texture, and whether that has been drawn.
    thumbnails: Vec<(Weak<dyn Any + Send + Sync>, TextureId, bool)>,
    thumbnails_made: usize,
    ready: VecDeque<ThumbnailScene>,
    /// Those that panels show in this frame, and showed in the last.
    pub(super) bitmaps: Vec<(Arc<Bitmap>, TextureId)>,
    last_bitmaps: Vec<(Arc<Bitmap>, TextureId)>,
    bitmaps_shown: usize,
}

impl Pictures {
    pub(crate) fn reading(&self, id: ViewportId) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.0 == viewport_texture(id)).map(|reading| &reading.1)
    }

    /// Draws the scene as `shot` sees it in this frame, `size` logical pixels large and without overlays.
    pub(crate) fn show(&mut self, name: &'static str, shot: Shot, size: DVec2) -> TextureId {
        let index = self.extra.iter().position(|extra| extra.name == name).unwrap_or_else(|| {
            self.extra.push(ExtraView {
                name,
                texture: TextureId::new(FIRST_EXTRA_VIEW + self.extra.len()),
                wanted: None,
            });
            self.extra.len() - 1
        });
        self.extra[index].wanted = Some((shot, size));
        self.extra[index].texture
    }

    /// Shows `bitmap` in this frame. Another one gets another id, by which the window knows to present again.
    pub(crate) fn bitmap(&mut self, bitmap: &Arc<Bitmap>) -> TextureId {
        let known = self.last_bitmaps.iter().find(|known| Arc::ptr_eq(&known.0, bitmap));
        let texture = known.map(|known| known.1).unwrap_or_else(|| {
            self.bitmaps_shown += 1;
            TextureId::new(BITMAPS.start + self.bitmaps_shown % BITMAPS.len())
        });
        self.bitmaps.push((bitmap.clone(), texture));
        texture
    }

    /// A small square picture of the scene that `stage` makes of `model` on another thread, once it is drawn.
    pub(crate) fn thumbnail<T: Any + Send + Sync>(
        state: State<Self>,
        session: &mut Session,
        model: &Arc<T>,
        stage: impl FnOnce(Arc<T>) -> Option<Scene> + Send + 'static,
    ) -> Option<TextureId> {
        Self::thumbnail_from(state, session, model, move |model| {
            let mut scene = stage(model)?;
            scene.update();
            let view = View::framing(&scene.subject_bounds(), THUMBNAIL_FOV, 1.0);
            Some((scene, view))
        })
    }

    /// As [`thumbnail`](Self::thumbnail), from a view that `stage` chooses.
    pub(crate) fn thumbnail_from<T: Any + Send + Sync>(
        state: State<Self>,
        session: &mut Session,
        model: &Arc<T>,
        stage: impl FnOnce(Arc<T>) -> Option<(Scene, View)> + Send + 'static,
    ) -> Option<TextureId> {
        let Self { thumbnails, thumbnails_made, .. } = &mut session[state];
        if let Some(&(_, texture, drawn)) =
            thumbnails.iter().find(|known| std::ptr::addr_eq(known.0.as_ptr(), Arc::as_ptr(model)))
        {
            return drawn.then_some(texture);
        }
        let (texture, model) = (TextureId::new(FIRST_THUMBNAIL + *thumbnails_made), model.clone());
        *thumbnails_made += 1;
        thumbnails.push((Arc::<T>::downgrade(&model), texture, false));
        session.start_job(
            Job::new("A thumbnail", Purpose::Display).unlisted(),
            move |_| {
                let (mut scene, view) = stage(model)?;
                Some(ThumbnailScene { texture, delta: scene.full_delta(), view })
            },
            move |session, scene| {
                session[state].ready.extend(scene);
                Ok(())
            },
        );
        None
    }

    pub(crate) fn begin_frame(&mut self) {
        self.frame.is_open = false;
        self.last_bitmaps = std::mem::take(&mut self.bitmaps);
        self.extra.iter_mut().for_each(|extra| extra.wanted = None);
    }

    /// For a new device, on which none has been drawn.
    pub(crate) fn forget_thumbnails(&mut self) {
        self.thumbnails.clear();
    }

    pub(super) fn next_thumbnail(&mut self) -> Option<ThumbnailScene> {
        self.ready.pop_front()
    }

    pub(super) fn mark_drawn(&mut self, texture: TextureId) {
        self.thumbnails.retain(|known| known.0.strong_count() > 0);
        self.thumbnails.iter_mut().filter(|known| known.1 == texture).for_each(|known| known.2 = true);
    }

    pub(super) fn has_thumbnail(&self, texture: TextureId) -> bool {
        self.thumbnails.iter().any(|known| known.1 == texture)
    }
}
