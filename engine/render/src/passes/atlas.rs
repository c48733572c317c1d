//! A grid of shadow maps in one image. A map is drawn again only if its view or something in it has changed.

use glam::{DMat4, DVec3, UVec2, Vec2};
use longshot_gpu::{Attachment, Image, ImageDesc, Result, Targets};
use longshot_scene::{Bounds, Projection, View};

use super::Context;
use crate::Culling;
use crate::batch::Layer;
use crate::camera::Camera;
use crate::draws::{DrawList, Drawing, Purpose, Sight};
use crate::pipelines::{DEPTH_FORMAT, Output};
use crate::target::Images;
use crate::uniforms::ShadowMap;
use crate::visibility::CullView;

/// One map that is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Map {
    pub view: View,
    /// Holds everything that can cast into it; `None` for anything at all.
    pub casters: Option<Bounds>,
}

#[derive(Clone, Copy, Default)]
struct Tile {
    /// What it holds, and with which stages of culling.
    content: Option<(Map, Culling)>,
    /// The scene's revision when it was last known to be right; `None` while it waits to be drawn.
    valid_at: Option<u64>,
    /// The last round in which it was wanted.
    wanted: u64,
}

#[derive(Default)]
pub(crate) struct Atlas {
    pub(crate) images: Images,
    /// Texels a side of each tile.
    side: u32,
    grid: UVec2,
    tiles: Vec<Tile>,
    /// Set these before drawing.
    pub(super) maps: Vec<Map>,
    /// The tile of each of `maps`.
    places: Vec<Option<usize>>,
    round: u64,
    /// The drawables' detail when it was last drawn.
    detail: u64,
}

impl Atlas {
    /// Makes room for at least `count` tiles of `side` texels. It never shrinks while the side is the same.
    pub(super) fn reserve(&mut self, side: u32, count: usize) {
        if side != self.side || count > self.tiles.len() {
            let columns = (count as f32).sqrt().ceil() as u32;
            (self.side, self.grid) = (side, UVec2::new(columns, (count as u32).div_ceil(columns)));
            self.tiles.clear();
            self.tiles.resize(self.grid.element_product() as usize, Tile::default());
        }
    }

    /// The next maps are laid out as in a new atlas. Where a map lies changes how its look-ups are rounded.
    pub(crate) fn forget(&mut self) {
        self.side = 0;
    }

    /// Brings each of `maps` up to date.
    pub(super) fn draw(
        &mut self,
        cx: &mut Context<'_>,
        name: &'static str,
        stages: Culling,
        draws: &mut DrawList,
    ) -> Result<Image> {
        let scene = cx.tools.scene;
        let before = self.images.existing(name).cloned();
        let image = self.images.get(
            cx.gpu,
            name,
            &ImageDesc::target(DEPTH_FORMAT, (self.grid * self.side).into()),
        )?;
        if before.as_ref() != Some(&image) {
            self.tiles.fill(Tile::default());
        }
        self.place(stages);
        let detail = scene.drawables.iter().fold(0, |sum, drawable| drawable.detail() ^ sum);
        if std::mem::replace(&mut self.detail, detail) != detail {
            let is_suns = |tile: &&mut Tile| {
                tile.content
                    .is_some_and(|(map, _)| matches!(map.view.projection, Projection::Orthographic { .. }))
            };
            self.tiles.iter_mut().filter(is_suns).for_each(|tile| tile.valid_at = None);
        }
        for tile in self.tiles.iter_mut().filter(|tile| tile.wanted == self.round) {
            let casters = tile.content.as_ref().and_then(|(map, _)| map.casters.as_ref());
            tile.valid_at =
                tile.valid_at.filter(|&then| !scene.changes.since(then, casters)).map(|_| scene.revision);
        }
        for (map, &place) in self.maps.iter().zip(self.places.iter().flatten()) {
            if self.tiles[place].valid_at.is_some() {
                continue;
            }
            let size = [self.side; 2];
            let orthographic = matches!(map.view.projection, Projection::Orthographic { .. });
            let view = CullView { depth_clamp: orthographic, stages, ..CullView::new(map.view, size) };
            let camera = Camera::new(map.view, size.into());
            let purpose = Purpose::Shadow { orthographic, casters: map.casters };
            draws.fill(cx.frame, &mut cx.tools, &Sight { camera: &camera, cull: view, purpose })?;
            let mut pass = cx.frame.render_pass(name, &Targets::depth(Attachment::load(&image)), &[])?;
            let corner = (self.cell(place) * self.side).into();
            pass.viewport(corner, size);
            pass.clear_depth(corner, size, 0.0);
            draws.record(
                &mut pass,
                &mut cx.tools,
                &Drawing::new(&camera, Output::Shadow { orthographic }, &Layer::ALL),
            )?;
            self.tiles[place].valid_at = Some(scene.revision);
            cx.tools.stats.shadow_maps += 1;
        }
        Ok(image)
    }

    /// Gives each map the tile that already holds it, or else the one that has gone unwanted longest.
    fn place(&mut self, stages: Culling) {
        self.round += 1;
        self.places.clear();
        for map in &self.maps {
            let place = self.tiles.iter().position(|tile| tile.content == Some((*map, stages)));
            place.inspect(|&place| self.tiles[place].wanted = self.round);
            self.places.push(place);
        }
        for (map, place) in self.maps.iter().zip(&mut self.places).filter(|(_, place)| place.is_none()) {
            let oldest = (0..self.tiles.len()).min_by_key(|&place| self.tiles[place].wanted).unwrap_or(0);
            self.tiles[oldest] = Tile { content: Some((*map, stages)), valid_at: None, wanted: self.round };
            *place = Some(oldest);
        }
    }

    fn cell(&self, place: usize) -> UVec2 {
        UVec2::new(place as u32 % self.grid.x, place as u32 / self.grid.x)
    }

    /// The corner and the width of a map's tile, as parts of the image's size.
    pub(super) fn tile(&self, map: usize) -> (Vec2, f32) {
        let place = self.places[map].unwrap_or(0);
        (self.cell(place).as_vec2() / self.grid.as_vec2(), (self.grid.x as f32).recip())
    }

    /// From positions relative to `origin`, to a map's own 0..1 square and its depth.
    fn projection(&self, map: usize, origin: DVec3) -> DMat4 {
        let view = &self.maps[map].view;
        let tile_from_clip =
            DMat4::from_translation(DVec3::new(0.5, 0.5, 0.0)) * DMat4::from_scale(DVec3::new(0.5, 0.5, 1.0));
        tile_from_clip * view.clip_from_relative(1.0) * DMat4::from_translation(origin - view.position)
    }

    /// The width of a map's texel in metres, one metre from its eye.
    pub(super) fn texel(&self, map: usize) -> f32 {
        (self.maps[map].view.half_height_at(1.0) * 2.0 / f64::from(self.side)) as f32
    }

    /// An orthographic map, as the shaders of `camera` read it.
    pub(super) fn describe(&self, map: usize, camera: &Camera) -> ShadowMap {
        let projection = self.projection(map, camera.view.position).as_mat4();
        let (corner, side) = self.tile(map);
        ShadowMap {
            rows: [0, 1, 2].map(|row| projection.row(row).into()),
            corner,
            side,
            texel: self.texel(map),
        }
    }
}
