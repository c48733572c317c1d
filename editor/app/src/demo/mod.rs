//! The built-in scene: a house in a valley at sunset, a station 400 km overhead, and one shot that joins them.

mod house;
mod kit;
mod planet;
mod shot;
mod station;
mod valley;

use glam::DVec3;
use longshot_ecs::{Edit, Entity, Result};
use longshot_formats::NamedScene;
use longshot_scene::components::{Environment, Fog, Rendering};
use longshot_scene::presets::{FogPreset, LightingPreset};

use crate::App;

pub(crate) fn plugin(app: &mut App) {
    let (eye, target) = (DVec3::new(-11.0, 2.6, 17.0), DVec3::new(0.5, 2.6, 0.0));
    app.add_scene(NamedScene::new("demo", "Demo", build).seen_from(eye, target));
}

/// It has the same UUIDs every time.
fn build(edit: &mut Edit) -> Result<()> {
    let environment = environment(edit)?;
    house::build(edit)?;
    valley::build(edit)?;
    station::build(edit)?;
    planet::build(edit)?;
    shot::build(edit, environment)
}

fn environment(edit: &mut Edit) -> Result<Entity> {
    let (mut environment, mut fog) = (Environment::default(), Fog::default());
    LightingPreset::SUNSET.apply(&mut environment);
    (environment.sun.azimuth, environment.sun.elevation) = (128.0, 19.0);
    (environment.sun.lux, environment.brightness) = (400.0, 22.0);
    environment.exposure.ev100 = 6.0;
    FogPreset::ALL[0].apply(&mut fog);
    kit::spawn(edit, None, "Environment", (environment, fog, Rendering::default()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use longshot_scene::Ray;
    use longshot_scene::timeline::{Animator, CameraTrack, main_camera};

    #[test]
    fn the_shot_goes_from_the_coin_to_the_cabin_without_passing_through_anything() {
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
        let near =
            |path, place: DVec3| scene.bounds_of(scene.world().find(path).unwrap()).centre().distance(place);
        assert!(near("House/Dining/Coin", places[0]) < 0.1);
        assert!(near("Station/Cabin", places[frames as usize]) < 2.0);
    }
}
