//! Reads the pictures that terrains name.

use glam::UVec2;
use longshot_ecs::Registry;
use longshot_scene::terrain::{Readers, TerrainError};

/// Makes scenes know terrain, with its heightmaps and textures.
pub fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    longshot_scene::terrain::register(registry, Some(READERS))
}

const READERS: Readers = Readers {
    heightmap: |path| match crate::load_heightmap(path) {
        Ok(map) => Ok((UVec2::new(map.width, map.height), map.samples)),
        Err(error) => Err(TerrainError(error.to_string())),
    },
    texture: |path| crate::load_image(path).map_err(|error| TerrainError(error.to_string())),
};

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use glam::{DVec2, DVec3};
    use longshot_scene::terrain::Terrain;
    use longshot_scene::{Ray, Scene};

    use super::*;
    use crate::{Heightmap, save_heightmap};

    fn scene_with(path: &Path) -> Scene {
        let mut terrain = Terrain { size: DVec2::new(200.0, 100.0), height: 500.0, ..Terrain::default() };
        terrain.heightmap = longshot_ecs::AssetRef::new(path);
        let mut registry = longshot_scene::components::registry();
        register(&mut registry).unwrap();
        let mut scene = Scene::with_registry(registry);
        scene.world_mut().edit().spawn("Ground", None, (terrain,)).unwrap();
        scene.update();
        scene
    }

    fn save_ramp(path: &Path, width: u32, height: u32) {
        let part = |at: u32, of: u32| at as f32 / (of - 1).max(1) as f32;
        let samples =
            (0..width * height).map(|i| part(i % width, width) * 0.75 + part(i / width, height) * 0.25);
        save_heightmap(path, &Heightmap { width, height, samples: samples.collect() }).unwrap();
    }

    #[test]
    fn a_ray_hits_a_sixteen_bit_or_exr_ramp_within_a_centimetre() {
        let folder = tempfile::tempdir().unwrap();
        for path in ["ramp.png", "ramp.exr"].map(|name| folder.path().join(name)) {
            save_ramp(&path, 100, 40);
            let scene = scene_with(&path);
            assert_eq!(scene.bounds().min, DVec3::new(-100.0, 0.0, -50.0));
            assert_eq!(scene.bounds().max, DVec3::new(100.0, 500.0, 50.0));
            for (x, z) in [(-100.0, -50.0), (100.0, 50.0), (100.0, -50.0), (0.0, 0.0), (33.3, -17.1)] {
                let hit =
                    scene.cast_ray(&Ray::new(DVec3::new(x, 1000.0, z), DVec3::NEG_Y), |_| true).unwrap();
                let expected = 500.0 * ((x / 200.0 + 0.5) * 0.75 + (z / 100.0 + 0.5) * 0.25);
                assert!((hit.position.y - expected).abs() < 0.01);
            }
        }
    }

    #[test]
    fn bad_heightmaps_leave_flat_ground_and_say_why() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        save_ramp(&path("wide.png"), 8194, 2);
        save_ramp(&path("thin.png"), 1, 5);
        fs::write(path("cut.png"), &fs::read(path("thin.png")).unwrap()[..20]).unwrap();
        for (name, cause) in
            [("wide.png", "8194 × 2"), ("thin.png", "1 × 5"), ("cut.png", ""), ("no.png", "")]
        {
            let scene = scene_with(&path(name));
            assert_eq!(scene.bounds().max.y, 0.0);
            let error = scene.problems().remove(0);
            assert!(error.contains(name) && error.contains(cause), "{error}");
        }
    }
}
