//! Turns planets into bodies, reading each map once.

use std::path::Path;
use std::sync::{Arc, Weak};

use glam::{DVec2, UVec2};
use longshot_ecs::AssetRef;
use longshot_globe::HeightMap;
use rustc_hash::FxHashMap;

use super::{Body, Planet};
use crate::Extractor;
use crate::asset::{Handle, Image, WeakHandle};

/// The heights of sea and land where only a map of colours tells them apart, in parts of the relief.
const COAST_HEIGHTS: DVec2 = DVec2::new(-0.03, 0.03);

/// Columns and rows, and the heights row by row.
type Samples = (UVec2, Vec<f32>);

/// How to read a planet's maps. An error names the file and the cause.
#[derive(Clone, Copy, Debug)]
pub struct Readers {
    pub heights: fn(&Path) -> Result<Samples, String>,
    pub colors: fn(&Path) -> Result<Image, String>,
}

/// The maps behind a scene's planets.
#[derive(Clone, Default)]
pub struct PlanetStore {
    readers: Option<Readers>,
    colors: FxHashMap<AssetRef, WeakHandle<Image>>,
    /// By their file, and whether that is a map of colours.
    heights: FxHashMap<(AssetRef, bool), Weak<HeightMap>>,
    /// Not tried again until the file changes.
    unreadable: FxHashMap<AssetRef, String>,
}

impl Extractor for PlanetStore {
    type Component = Planet;
    type Output = Body;

    /// A map that cannot be read is left out, with a warning.
    fn extract(&mut self, planet: &Planet, _: Option<&Body>) -> Body {
        let colors = self.colors(&planet.color_map);
        let heights = self.heights((planet.height_map.clone(), false), |readers| {
            (readers.heights)(planet.height_map.path())
        });
        let heights = heights.map(|heights| (heights, planet.map_heights)).or_else(|| {
            let colors = colors.as_ref().filter(|_| planet.sea > 0.0)?;
            let coasts = self.heights((planet.color_map.clone(), true), |_| dry_in(colors))?;
            Some((coasts, COAST_HEIGHTS * planet.relief.max(100.0)))
        });
        Body::new(planet.clone(), colors, heights)
    }

    fn forget(&mut self, file: &AssetRef) {
        self.colors.remove(file);
        self.heights.retain(|(own, _), _| own != file);
        self.unreadable.remove(file);
    }

    fn problems(&self) -> Vec<String> {
        self.unreadable.values().cloned().collect()
    }
}

impl PlanetStore {
    pub(super) fn new(readers: Option<Readers>) -> Self {
        Self { readers, ..Self::default() }
    }

    fn colors(&mut self, file: &AssetRef) -> Option<Handle<Image>> {
        self.colors.get(file).and_then(WeakHandle::upgrade).or_else(|| {
            let image = Handle::new(self.read(file, |readers| (readers.colors)(file.path()))?);
            self.colors.insert(file.clone(), image.downgrade());
            Some(image)
        })
    }

    fn heights(
        &mut self,
        key: (AssetRef, bool),
        read: impl FnOnce(Readers) -> Result<Samples, String>,
    ) -> Option<Arc<HeightMap>> {
        self.heights.get(&key).and_then(Weak::upgrade).or_else(|| {
            let map = Arc::new(self.read(&key.0, |readers| {
                let (size, samples) = read(readers)?;
                HeightMap::new(size, samples).ok_or_else(|| format!("{}: it has no pixels", key.0))
            })?);
            self.heights.insert(key, Arc::downgrade(&map));
            Some(map)
        })
    }

    fn read<T>(&mut self, file: &AssetRef, read: impl FnOnce(Readers) -> Result<T, String>) -> Option<T> {
        let readers = self.readers.filter(|_| !file.is_empty() && !self.unreadable.contains_key(file))?;
        let note = |error: String| {
            tracing::warn!("{error}");
            self.unreadable.insert(file.clone(), error);
        };
        read(readers).map_err(note).ok()
    }
}

/// 0 where a map of colours is blue, and 1 elsewhere.
fn dry_in(colors: &Image) -> Result<Samples, String> {
    let is_land = |[red, green, blue, _]: [u8; 4]| {
        let [red, green, blue] = [red, green, blue].map(f32::from);
        f32::from(blue < 1.25 * red + 4.0 || blue < 0.9 * green)
    };
    Ok((colors.size().into(), colors.rgba()?.into_iter().map(is_land).collect()))
}
