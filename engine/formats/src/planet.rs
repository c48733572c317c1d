//! Reads the maps that planets name.

use glam::UVec2;
use longshot_ecs::Registry;
use longshot_scene::planet::Readers;

/// Makes scenes know planets, with their maps.
pub fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    longshot_scene::planet::register(registry, Some(READERS))
}

const READERS: Readers = Readers {
    heights: |path| match crate::load_heightmap(path) {
        Ok(map) => Ok((UVec2::new(map.width, map.height), map.samples)),
        Err(error) => Err(error.to_string()),
    },
    colors: |path| crate::load_image(path).map_err(|error| error.to_string()),
};
