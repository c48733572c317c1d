//! The procedural pictures, by name and as images.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;
use longshot_ecs::Reflect;
use longshot_patterns::{Map, Maps, REVISION, Recipe, cloth, ground, masonry, metal, stone, wall, wood};

use crate::asset::{Handle, Image, Shuffle, TexelKind, Texels, TextureSlot, WeakHandle};

/// Procedural pictures of colour, relief and gloss. A white one takes its colour from the material.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pattern {
    #[default]
    None,
    /// Oiled boards, 14 cm wide.
    OakFloor,
    /// Boards glued edge to edge, for furniture.
    Walnut,
    /// Knotty boards.
    Pine,
    /// Grey planks with gaps and nails.
    WeatheredWood,
    /// Trowelled smooth; white.
    Plaster,
    /// Rough render; white.
    Stucco,
    Concrete,
    Asphalt,
    Brick,
    /// White.
    PaintedBrick,
    /// Glazed, 15 cm a side; white.
    SquareTiles,
    /// Glazed, 15 by 7.5 cm; white.
    MetroTiles,
    /// The same with a rippled green glaze.
    GreenTiles,
    Terracotta,
    /// Polished slabs, 60 cm a side.
    Marble,
    Granite,
    StoneWall,
    Cobbles,
    /// White.
    BrushedMetal,
    /// Smeared and scratched by use; white.
    PolishedMetal,
    /// White.
    HammeredMetal,
    RustyIron,
    /// White.
    Linen,
    /// White.
    Carpet,
    /// White.
    Leather,
    Grass,
    Earth,
    Gravel,
    Rock,
    Sand,
    Snow,
}

/// How finely patterns are painted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Full,
    /// In a sixteenth of the time, for small previews.
    Sketch,
}

type Shared = [WeakHandle<Image>; 3];

/// The images that are in use, so that all who show a pattern share them.
static IMAGES: Mutex<BTreeMap<(Pattern, Detail), Shared>> = Mutex::new(BTreeMap::new());

impl Pattern {
    /// The slots that its images fill.
    pub(crate) const SLOTS: [TextureSlot; 3] =
        [TextureSlot::BaseColor, TextureSlot::Normal, TextureSlot::MetallicRoughness];

    fn recipe(self) -> Option<Recipe> {
        Some(match self {
            Self::None => return None,
            Self::OakFloor => wood::OAK_FLOOR,
            Self::Walnut => wood::WALNUT,
            Self::Pine => wood::PINE,
            Self::WeatheredWood => wood::WEATHERED,
            Self::Plaster => wall::PLASTER,
            Self::Stucco => wall::STUCCO,
            Self::Concrete => wall::CONCRETE,
            Self::Asphalt => wall::ASPHALT,
            Self::Brick => masonry::BRICK,
            Self::PaintedBrick => masonry::PAINTED_BRICK,
            Self::SquareTiles => masonry::SQUARE_TILES,
            Self::MetroTiles => masonry::METRO_TILES,
            Self::GreenTiles => masonry::GREEN_TILES,
            Self::Terracotta => masonry::TERRACOTTA,
            Self::Marble => stone::MARBLE,
            Self::Granite => stone::GRANITE,
            Self::StoneWall => stone::WALL,
            Self::Cobbles => stone::COBBLES,
            Self::BrushedMetal => metal::BRUSHED,
            Self::PolishedMetal => metal::POLISHED,
            Self::HammeredMetal => metal::HAMMERED,
            Self::RustyIron => metal::RUSTY,
            Self::Linen => cloth::LINEN,
            Self::Carpet => cloth::CARPET,
            Self::Leather => cloth::LEATHER,
            Self::Grass => ground::GRASS,
            Self::Earth => ground::EARTH,
            Self::Gravel => ground::GRAVEL,
            Self::Rock => ground::ROCK,
            Self::Sand => ground::SAND,
            Self::Snow => ground::SNOW,
        })
    }

    /// The metres that one repeat covers at its true size.
    pub fn side(self) -> Option<f32> {
        Some(self.recipe()?.side)
    }

    /// Its colour from afar.
    pub(crate) fn mean_color(self) -> Vec3 {
        self.recipe().map_or(Vec3::ONE, |recipe| recipe.mean.into())
    }

    pub(crate) fn shuffle(self) -> Option<Shuffle> {
        self.recipe().map(|Recipe { layout, variation, .. }| Shuffle { layout, variation })
    }

    /// One for each of [`SLOTS`](Self::SLOTS). Nothing is painted until one of them is decoded.
    pub(crate) fn images(self, detail: Detail) -> Option<[Handle<Image>; 3]> {
        let mut recipe = self.recipe()?;
        if detail == Detail::Sketch {
            recipe.size = recipe.size.map(|side| side / 4);
        }
        let mut all = IMAGES.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all.get(&(self, detail)).map(|images| images.each_ref().map(WeakHandle::upgrade));
        let (known, painted) = (known.unwrap_or_default(), Arc::new(Mutex::new(Maps::default())));
        let images = [Map::Color, Map::Normal, Map::Gloss].map(|map| {
            known[map as usize]
                .clone()
                .unwrap_or_else(|| Handle::new(self.image(recipe, map, painted.clone())))
        });
        all.insert((self, detail), images.each_ref().map(Handle::downgrade));
        Some(images)
    }

    /// The one whose colour this is.
    pub(crate) fn shown_by(image: &Handle<Image>) -> Self {
        let all = IMAGES.lock().unwrap_or_else(PoisonError::into_inner);
        let found = all.iter().find(|(_, [color, ..])| color.upgrade().as_ref() == Some(image));
        found.map_or(Self::None, |((pattern, _), _)| *pattern)
    }

    /// The maps are painted together, and each waits in `painted` until its image takes it.
    fn image(self, recipe: Recipe, map: Map, painted: Arc<Mutex<Maps>>) -> Image {
        let name = format!("{self:?} {map:?}");
        Image::deferred(name.clone(), recipe.size_of(map), TexelKind::Bytes, (name, REVISION), move || {
            let mut painted = painted.lock().unwrap_or_else(PoisonError::into_inner);
            if painted[map as usize].is_empty() {
                let _span = tracing::info_span!("Paint pattern").entered();
                *painted = recipe.paint();
            }
            Ok(Texels::Bytes(std::mem::take(&mut painted[map as usize])))
        })
    }
}
