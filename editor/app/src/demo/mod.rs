//! The built-in scenes: a house on a lake with one shot from a coin to the planet, and small examples.

mod dining;
mod examples;
mod house;
mod kit;
mod lounge;
mod shot;
mod sky;
mod valley;

use longshot_ecs::{Edit, Result};
use longshot_formats::NamedScene;
use longshot_scene::components::Environment;

use crate::App;

pub(crate) fn plugin(app: &mut App) {
    let (eye, target) = shot::ACROSS_THE_ROOM;
    app.add_scene(NamedScene::new("demo", "Demo", build).seen_from(eye, target));
    examples::add_to(app);
}

/// It has the same UUIDs every time.
fn build(edit: &mut Edit) -> Result<()> {
    let environment = sky::build(edit, sky::AFTERNOON)?;
    // For the editor's views of the room, with the lake in the window. The shot's keys have exposures of their own.
    edit.update::<Environment>(environment, |own| own.exposure.compensation = 0.6)?;
    house::build(edit)?;
    valley::build(edit)?;
    shot::build(edit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use longshot_scene::Ray;
    use longshot_scene::timeline::{Animator, CameraTrack, main_camera};

    #[test]
    fn the_shot_goes_from_the_coin_to_orbit_without_passing_through_anything() {
        let mut scene = App::new().engine().unwrap().open("demo".as_ref(), &<_>::default()).unwrap().scene;
        let camera = main_camera(scene.world()).unwrap();
        let frames = (scene.world().get::<CameraTrack>(camera).unwrap().duration() * 10.0) as u32;
        let mut animator = Animator::new();
        let mut place_at = |frame: u32| {
            animator.pose(&mut scene, f64::from(frame) / 10.0);
            scene.world_transform(camera).translation
        };
        let places: Vec<_> = (0..=frames).map(&mut place_at).collect();
        for step in places.windows(2) {
            let hit = scene.cast_ray(&Ray::new(step[0], step[1] - step[0]), |_| true);
            assert!(hit.is_none_or(|hit| hit.distance > step[0].distance(step[1])), "{hit:?}");
        }
        let coin = scene.bounds_of(scene.world().find("House/Dining/Coin").unwrap()).centre();
        assert!(coin.distance(places[0]) < 0.2 && coin.distance(places[frames as usize]) > 1e7);
    }

    #[test]
    fn every_built_in_scene_opens_with_a_camera_and_no_warning() {
        let engine = App::new().engine().unwrap();
        assert!(engine.formats().scenes().len() > 1);
        for scene in engine.formats().scenes() {
            let opened = engine.open(scene.name.as_ref(), &<_>::default()).unwrap();
            assert!(opened.warnings.is_empty(), "{:?}", opened.warnings);
            assert!(main_camera(opened.scene.world()).is_some(), "{}", scene.name);
        }
    }
}
