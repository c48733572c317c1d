//! Titles and image overlays, as bitmaps at the picture's own size. Export, the player and the preview share them.

mod fonts;
mod image;
mod lettering;

use std::sync::Arc;
use std::time::SystemTime;

use anyhow::anyhow;
use glam::{IVec2, UVec2, Vec2};
use longshot_ecs::{AssetRef, Entity, World};
use longshot_scene::Scene;
use longshot_scene::timeline::{Cue, ImageOverlay, Title, is_in_film};

use self::fonts::Fonts;
use super::pixels::{premultiplied, straight};
use crate::graphics::Bitmap;

/// No side of a bitmap is longer than every device allows, nor of any use beyond the largest picture.
const LONGEST_SIDE: u32 = 16_384;
const MOST_PIXELS: u64 = 1 << 27;

/// A bitmap, and which of its pixels goes to the overlay's position. An error is for the user.
type Made = Result<(Arc<Bitmap>, IVec2), String>;

/// A bitmap where and as it is shown.
#[derive(Clone)]
pub(crate) struct Placed {
    pub(crate) bitmap: Arc<Bitmap>,
    /// Of its top left corner in the picture.
    pub(crate) origin: IVec2,
    pub(crate) opacity: f32,
}

/// Once each bitmap is made, laying out allocates nothing until one looks different or the world is edited.
#[derive(Default)]
pub(crate) struct Overlays {
    /// The world's revision and the film that `entries` are of.
    listed: Option<(u64, Option<Entity>)>,
    /// From the lowest to the topmost, as in the Outliner.
    entries: Vec<Entry>,
    placed: Vec<Placed>,
    fonts: Fonts,
}

struct Entry {
    entity: Entity,
    is_title: bool,
    /// The file that it read, and when that was last changed.
    read: Option<(AssetRef, Option<SystemTime>)>,
    decoded: Option<image::Decoded>,
    /// What it was made of, and for a picture of which size.
    made: Option<(Source, UVec2, Made)>,
}

enum Source {
    Title(Title),
    Image(AssetRef, f32),
}

/// `None` for a file that is not there.
pub(super) fn modified(file: &AssetRef) -> Option<SystemTime> {
    file.path().metadata().and_then(|about| about.modified()).ok()
}

impl Overlays {
    /// Works out what is [`placed`](Self::placed) over a picture of `size`, as the scene is posed. `level` says
    /// how much of an overlay shows. The error is of the first that cannot be drawn; the others are placed.
    pub(crate) fn lay_out(
        &mut self,
        scene: &Scene,
        film: Option<Entity>,
        size: UVec2,
        level: impl Fn(Entity, Cue) -> f32,
    ) -> anyhow::Result<()> {
        self.list(scene.world(), film);
        self.placed.clear();
        let mut result = Ok(());
        for entry in self.entries.iter_mut().filter(|entry| !scene.is_hidden(entry.entity)) {
            match entry.place(scene, size, &level, &mut self.fonts) {
                Ok(placed) => self.placed.extend(placed),
                Err(cause) => {
                    let kind = if entry.is_title { "Title" } else { "ImageOverlay" };
                    result = result
                        .and(Err(anyhow!("the {kind} of {}: {cause}", scene.world().path(entry.entity))));
                }
            }
        }
        result
    }

    pub(crate) fn placed(&self) -> &[Placed] {
        &self.placed
    }

    fn list(&mut self, world: &World, film: Option<Entity>) {
        let now = Some((world.revision(), film));
        if std::mem::replace(&mut self.listed, now) == now {
            return;
        }
        let mut found: Vec<_> =
            world.query::<(Entity, &ImageOverlay)>().iter().map(|own| (own.0, false)).collect();
        found.extend(world.query::<(Entity, &Title)>().iter().map(|own| (own.0, true)));
        found.retain(|own| is_in_film(world, own.0, film));
        found.sort_by_cached_key(|own| world.outline_place(own.0));
        let mut before = std::mem::take(&mut self.entries);
        before.retain(|entry| entry.read.as_ref().is_none_or(|(file, then)| modified(file) == *then));
        self.entries.extend(found.into_iter().map(|(entity, is_title)| {
            let known = before.iter().position(|entry| (entry.entity, entry.is_title) == (entity, is_title));
            known.map_or(Entry { entity, is_title, read: None, decoded: None, made: None }, |at| {
                before.swap_remove(at)
            })
        }));
    }
}

impl Entry {
    fn place(
        &mut self,
        scene: &Scene,
        size: UVec2,
        level: impl Fn(Entity, Cue) -> f32,
        fonts: &mut Fonts,
    ) -> Result<Option<Placed>, String> {
        let made = self.made.as_ref().filter(|made| made.1 == size).map(|made| &made.0);
        let (position, opacity, new) = if self.is_title {
            let Some(title) = scene.posed::<Title>(self.entity) else { return Ok(None) };
            let is_made = matches!(made, Some(Source::Title(made)) if lettering::look_alike(made, &title));
            let opacity = level(self.entity, title.cue());
            (title.position, opacity, (!is_made && opacity > 0.0).then(|| Source::Title(title.clone())))
        } else {
            let Some(overlay) = scene.posed::<ImageOverlay>(self.entity) else { return Ok(None) };
            let Some(file) = overlay.image.as_ref().filter(|file| !file.is_empty()) else { return Ok(None) };
            let is_made =
                matches!(made, Some(Source::Image(made, scale)) if (made, *scale) == (file, overlay.size));
            let opacity = level(self.entity, overlay.cue()) * overlay.opacity;
            (
                overlay.position,
                opacity,
                (!is_made && opacity > 0.0).then(|| Source::Image(file.clone(), overlay.size)),
            )
        };
        if let Some(source) = new {
            let made = self.make(&source, size, fonts);
            self.made = Some((source, size, made));
        }
        let Some((.., made)) = self.made.as_ref().filter(|_| opacity > 0.0) else { return Ok(None) };
        let (bitmap, anchor) = made.clone()?;
        let far = Vec2::splat(1e6);
        let origin = (position * size.as_vec2()).clamp(-far, far).round().as_ivec2() - anchor;
        Ok(Some(Placed { bitmap, origin, opacity: opacity.min(1.0) }))
    }

    fn make(&mut self, source: &Source, size: UVec2, fonts: &mut Fonts) -> Made {
        let file = match source {
            Source::Title(title) => title.font.as_ref().filter(|file| !file.is_empty()),
            Source::Image(file, _) => Some(file),
        };
        if self.read.as_ref().map(|read| &read.0) != file {
            (self.read, self.decoded) = (file.map(|file| (file.clone(), modified(file))), None);
        }
        match source {
            Source::Title(title) => lettering::draw(title, size, fonts),
            Source::Image(file, scale) => {
                let decoded = self.decoded.take().map_or_else(|| image::Decoded::read(file.path()), Ok)?;
                self.decoded.insert(decoded).fitted(size.as_vec2() * *scale)
            }
        }
    }
}

/// Refuses a bitmap that is too large to make.
fn checked_size(size: Vec2) -> Result<UVec2, String> {
    let size = size.round().as_uvec2().max(UVec2::ONE);
    let fits = size.max_element() <= LONGEST_SIDE && size.as_u64vec2().element_product() <= MOST_PIXELS;
    if fits { Ok(size) } else { Err(format!("it would be {}x{} pixels; make it smaller", size.x, size.y)) }
}

impl Placed {
    /// Lays it over rows that are `width` wide, in which the picture's top left corner is at `corner`.
    pub(super) fn lay_over(&self, rows: &mut [[u8; 4]], width: u32, corner: IVec2) {
        let (origin, own) = (self.origin + corner, self.bitmap.size.as_ivec2());
        let room = IVec2::new(width as i32, (rows.len() / width as usize) as i32);
        let (first, end) = (origin.max(IVec2::ZERO), (origin + own).min(room));
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let over = self.bitmap.pixels[((y - origin.y) * own.x + x - origin.x) as usize];
            if over[3] > 0 {
                let (over, under) =
                    (premultiplied(over) * self.opacity, &mut rows[y as usize * width as usize + x as usize]);
                *under = straight(over + premultiplied(*under) * (1.0 - over.w));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlay_is_cropped_to_the_rows_and_blended_by_its_alpha() {
        let bitmap = Bitmap { size: UVec2::splat(2), pixels: vec![[9; 4], [9; 4], [200, 0, 0, 255], [9; 4]] };
        let placed = Placed { bitmap: bitmap.into(), origin: IVec2::new(1, 4), opacity: 0.5 };
        let mut rows = [[0, 0, 100, 255]; 4];
        placed.lay_over(&mut rows, 2, IVec2::new(0, -5));
        assert_eq!(rows, [[0, 0, 100, 255], [100, 0, 50, 255], [0, 0, 100, 255], [0, 0, 100, 255]]);
    }
}
