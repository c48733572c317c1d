//! Turns each [`Surface`] into what a renderer draws.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use longshot_ecs::AssetRef;

use super::images::{Channel, Images, Reading};
use super::{Edges, ImageReader, Mapping, NormalConvention, Surface};
use crate::Extractor;
use crate::asset::{Handle, Image, Material, Painter, Shuffle, TexelKind, TextureSlot};
use crate::library::{Detail, Pattern};

/// What a [`Surface`] is drawn with.
pub struct Finish {
    pub in_metres: Handle<Material>,
    pub by_coordinates: Handle<Material>,
    pub mapping: Mapping,
    /// Keeps its files from being read again.
    readings: Vec<Handle<Reading>>,
}

impl Finish {
    /// The same with another surface shader, unless it has that one.
    pub(crate) fn repainted(&self, painter: Option<&Painter>) -> Option<Self> {
        let repainted = |old: &Material| Handle::new(Material { painter: painter.cloned(), ..old.clone() });
        (self.in_metres.painter.as_ref() != painter).then(|| Self {
            in_metres: repainted(&self.in_metres),
            by_coordinates: repainted(&self.by_coordinates),
            mapping: self.mapping,
            readings: self.readings.clone(),
        })
    }
}

/// The extractor of [`Surface`]s.
#[derive(Clone, Default)]
pub struct Surfaces {
    images: Images,
    /// Of the patterns of the materials that it extracts from now on.
    pub detail: Detail,
}

impl Extractor for Surfaces {
    type Component = Surface;
    type Output = Finish;

    fn extract(&mut self, surface: &Surface, _: Option<&Finish>) -> Finish {
        let mut readings = Vec::new();
        let images = self.images(surface, &mut readings);
        let shuffle = match surface.edges {
            // A file need not have the pattern's joints.
            Edges::Repeat | Edges::Shuffle if Self::files(surface).iter().all(AssetRef::is_empty) => {
                surface.pattern.shuffle()
            }
            Edges::Shuffle => Some(Shuffle::IRREGULAR),
            _ => None,
        };
        // A tile has the shape of the first picture, and that of a pattern is square.
        let first = readings.iter().find_map(|reading| reading.as_ref().ok());
        let shape = first.map_or(1.0, |image| image.width as f32 / image.height as f32);
        let [in_metres, by_coordinates] = [true, false].map(|in_metres| {
            let textures = images
                .iter()
                .map(|(&slot, image)| (slot, surface.laid(slot, image.clone(), in_metres.then_some(shape))));
            Handle::new(Material { in_metres, shuffle, textures: textures.collect(), ..surface.factors() })
        });
        Finish { in_metres, by_coordinates, mapping: surface.mapping, readings }
    }

    fn forget(&mut self, file: &AssetRef) {
        self.images.forget(file);
    }

    fn problems(&self) -> Vec<String> {
        self.missing().into_values().collect()
    }
}

impl Surfaces {
    pub(crate) fn set_reader(&mut self, reader: Option<ImageReader>) {
        self.images.reader = reader;
    }

    /// The pictures that materials name and that cannot be read, each with the cause.
    pub fn missing(&self) -> BTreeMap<AssetRef, String> {
        self.images.failures().map(|(file, cause)| (file.clone(), cause)).collect()
    }

    /// The picture of each slot. A colour that cannot be read is a chequer, and any other picture is left out.
    fn images(
        &mut self,
        surface: &Surface,
        readings: &mut Vec<Handle<Reading>>,
    ) -> BTreeMap<TextureSlot, Handle<Image>> {
        use Channel::{Inverted, Of, White};
        static CHEQUER: LazyLock<Handle<Image>> = LazyLock::new(|| Handle::new(Image::missing()));

        let mut images: BTreeMap<_, _> = Pattern::SLOTS
            .into_iter()
            .zip(surface.pattern.images(self.detail).into_iter().flatten())
            .collect();
        let mut read = |store: &mut Images, file: &AssetRef, is_color| {
            let reading = store.read(file, is_color)?;
            readings.push(reading.clone());
            Some((*reading).clone().ok())
        };
        let (store, mut files) = (&mut self.images, surface.clone());
        for slot in TextureSlot::ALL {
            let Some(image) = read(store, files.file_of(slot), slot.is_srgb()) else { continue };
            let is_normal = matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal);
            let image = match slot {
                TextureSlot::BaseColor => image.or_else(|| Some(CHEQUER.clone())),
                TextureSlot::Specular | TextureSlot::SheenRoughness => {
                    store.pack([image], [White, White, White, Of(0, 0)])
                }
                _ if is_normal && surface.normal_convention == NormalConvention::DirectX => {
                    store.pack([image], [Of(0, 0), Inverted(0, 1), Of(0, 2), White])
                }
                // Floats would take eight times the room, and could not be compressed.
                _ if image.as_ref().is_some_and(|image| image.kind() == TexelKind::Data) => {
                    store.pack([image], [Of(0, 0), Of(0, 1), Of(0, 2), White])
                }
                _ => image,
            };
            images.extend(image.map(|image| (slot, image)));
        }

        let [roughness, metallic, opacity] =
            [&surface.roughness_texture, &surface.metallic_texture, &surface.opacity_texture]
                .map(|file| read(store, file, false).flatten());
        if roughness.is_some() || metallic.is_some() {
            let green = if roughness.is_some() { Of(0, 0) } else { Of(2, 1) };
            let blue = if metallic.is_some() { Of(1, 0) } else { Of(2, 2) };
            let sources = [roughness, metallic, images.remove(&TextureSlot::MetallicRoughness)];
            let both = store.pack(sources, [White, green, blue, White]);
            images.extend(both.map(|image| (TextureSlot::MetallicRoughness, image)));
        }
        if opacity.is_some() {
            let sources = [images.remove(&TextureSlot::BaseColor), opacity];
            let both = store.pack(sources, [Of(0, 0), Of(0, 1), Of(0, 2), Of(1, 0)]);
            images.extend(both.map(|image| (TextureSlot::BaseColor, image)));
        }
        images
    }
}
