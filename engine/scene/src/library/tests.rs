//! The library's materials, without painting them.

use longshot_ecs::AssetRef;

use super::*;
use crate::Extractor;
use crate::asset::{Handle, Material, Shuffle, TextureSlot};
use crate::materials::{Edges, Surfaces};

fn drawn(surface: &Surface) -> Handle<Material> {
    Surfaces::default().extract(surface, None).in_metres
}

#[test]
fn each_is_a_valid_material_whose_pattern_is_shuffled_at_its_true_size() {
    let mut scene = crate::Scene::new();
    for (name, surface) in all() {
        let material = drawn(&surface);
        if let Some(side) = surface.pattern.side() {
            let scales = Pattern::SLOTS.map(|slot| material.textures[&slot].transform.scale.x);
            assert!(scales == [1.0 / side; 3] && material.shuffle.is_some(), "{name}");
        }
        scene.world_mut().edit().spawn(name, None, (surface,)).unwrap();
    }
}

#[test]
fn variants_share_their_pictures() {
    let (brick, color) = (Pattern::Brick.surface(), TextureSlot::BaseColor);
    let [plain, dark] =
        [1.0, 0.4].map(|tone| drawn(&Surface { base_color: Vec3::splat(tone), ..brick.clone() }));
    assert_eq!(plain.textures[&color].image, dark.textures[&color].image);
    assert_ne!(
        plain.textures[&color].image.digest(),
        drawn(&Pattern::Pine.surface()).textures[&color].image.digest()
    );
}

#[test]
fn a_picture_of_the_users_is_shuffled_only_on_request() {
    let own = Surface { base_color_texture: AssetRef::new("poster.png"), ..Pattern::Brick.surface() };
    assert_eq!(drawn(&own).shuffle, None);
    assert_eq!(drawn(&Surface { edges: Edges::Shuffle, ..own }).shuffle, Some(Shuffle::IRREGULAR));
}
