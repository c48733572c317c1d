//! A film's shots as one camera that cuts between them, since a viewer shows a file through its first camera.

use longshot_ecs::Entity;

use crate::Scene;
use crate::components::{Camera, Transform};
use crate::timeline::{Shots, Take, main_camera, main_film};

pub(super) struct Cutting {
    /// The first root of the scene.
    pub(super) camera: Entity,
    pub(super) shots: Shots,
}

impl Cutting {
    /// The main film's shots; without one, the main camera if that is not the first. `None` if the first camera will do.
    pub(super) fn wanted(scene: &Scene) -> Option<Shots> {
        let world = scene.world();
        main_film(world).and_then(|film| world.cloned(film)).or_else(|| {
            let main = main_camera(world)?;
            let first =
                world.iter().find(|&entity| world.has::<Camera>(entity) && !world.is_template(entity))?;
            let take = Take { camera: world.id(main).into(), duration: f64::MIN_POSITIVE, ..Take::default() };
            (main != first).then(|| Shots { shots: vec![take] })
        })
    }

    /// Adds the camera to `scene`. `None` if no shot has one.
    pub(super) fn new(scene: &mut Scene, shots: Shots) -> Option<Self> {
        let lens = *scene
            .world()
            .get::<Camera>(shots.shots.iter().find_map(|take| take.camera_in(scene.world()))?)?;
        let first = scene.world().roots().first().copied();
        let mut edit = scene.world_mut().load();
        let camera = edit.spawn("Film Camera", None, (Transform::IDENTITY, lens)).ok()?;
        edit.move_before(camera, None, first).ok()?;
        Some(Self { camera, shots })
    }

    /// The cameras that it stands in for, and all above them.
    pub(super) fn sources(&self, scene: &Scene) -> Vec<Entity> {
        let world = scene.world();
        let cameras = self.shots.shots.iter().filter_map(|take| take.camera_in(world));
        cameras.flat_map(|camera| world.ancestors(camera).chain([camera])).collect()
    }

    /// Makes it see what the film does, in a scene that is posed at `time`.
    pub(super) fn follow(&self, scene: &mut Scene, time: f64) -> Option<()> {
        // A cut is looked for far more finely than frames are sorted into shots.
        let begun = self
            .shots
            .shots
            .iter()
            .zip(self.shots.spans())
            .filter(|(take, span)| take.duration > 0.0 && span.start <= time);
        let seen = begun.last()?.0.camera_in(scene.world())?;
        let (view, lens) = (scene.view_of(seen)?, *scene.posed::<Camera>(seen)?);
        let own = scene.world().cloned::<Camera>(self.camera)?.orthographic_height;
        let orthographic_height = own.and(lens.orthographic_height.or(own));
        scene
            .pose_mut()
            .set(self.camera, Transform { rotation: view.rotation, ..Transform::at(view.position) });
        scene.pose_mut().set(self.camera, Camera { orthographic_height, ..lens });
        Some(())
    }

    /// What one camera cannot do.
    pub(super) fn warnings(&self, scene: &Scene) -> impl Iterator<Item = String> {
        let (world, takes) = (scene.world(), &self.shots.shots);
        let is_flat =
            |camera| world.get::<Camera>(camera).is_some_and(|lens| lens.orthographic_height.is_some());
        let mixes = takes
            .iter()
            .filter_map(|take| take.camera_in(world))
            .any(|camera| is_flat(camera) != is_flat(self.camera));
        let blends = takes.iter().any(|take| take.dissolve + take.fade_in + take.fade_out > 0.0);
        let lost = [
            blends.then_some("the film's dissolves and fades were exported as cuts"),
            mixes.then_some("all the film's shots were exported with the projection of its first"),
        ];
        lost.into_iter().flatten().map(String::from).chain(self.shots.problem(world))
    }
}
