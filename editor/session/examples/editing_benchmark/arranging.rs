//! Each action of the Arrange menu, on 10,000 selected Blocks.

use glam::{DVec2, DVec3};
use longshot_ecs::Entity;
use longshot_scene::Scene;
use longshot_scene::components::{Array, Block, Shape, Transform};
use longshot_scene::materials::{MADE_OF, Surface};
use longshot_session::Session;
use longshot_session::arranging::{Resize, register_components};
use longshot_session::document::Document;
use longshot_session::input::{Button, Event};
use longshot_session::{Presence, Rect};

use crate::table::median;
use crate::{Bench, Outcome, edit, scenes};

const SELECTED: usize = 10_000;
const LIMIT: f64 = 100.0;

fn run(session: &mut Session, command: &str) -> Outcome {
    session.run(command).map_err(|error| error.to_string().into())
}

impl Bench<'_> {
    /// The median of five times, each from the same scene and selection.
    fn time_action(
        &mut self,
        name: &'static str,
        limit: f64,
        work: impl Fn(&mut Session) -> Outcome,
    ) -> Outcome {
        let (step, selection) = (self.session.document.steps_done(), self.session.selection.clone());
        let mut times = Vec::new();
        for _ in 0..5 {
            times.push(self.frame(&work)?);
            self.frame(|session| Ok(session.document.go_to_step(step)?))?;
            self.session.selection.set(selection.ids());
            self.settle()?;
        }
        self.table.add(name, limit, median(times));
        Ok(())
    }

    /// Lets the journal and the sorting by place catch up, as they do between a user's actions.
    fn settle(&mut self) -> Outcome {
        self.frame(|_| Ok(()))?;
        self.session.pick(Default::default(), DVec2::ZERO);
        Ok(())
    }

    pub(crate) fn arrange(&mut self, size: usize) -> Outcome {
        let mut registry = longshot_scene::components::registry();
        register_components(&mut registry)?;
        let mut scene = Scene::with_registry(registry);
        let mut world = scene.world_mut().edit();
        let mut blocks = world.spawn_batch(None, scenes::blocks(size))?;
        blocks.retain(|&entity| world.has::<Block>(entity));
        blocks.truncate(SELECTED);
        let floor = Block::new(Shape::Box, DVec3::new(1e4, 1.0, 1e4));
        world.spawn("Floor", None, (Transform::at(DVec3::NEG_Y * 3.0), floor))?;
        let post =
            world.spawn("Post", None, (Transform::IDENTITY, Block::new(Shape::Cylinder, DVec3::ONE)))?;
        let (oak, mut random) =
            (world.spawn("Oak", None, (Surface::default(),))?, fastrand::Rng::with_seed(1));
        for &block in &blocks {
            world.update(block, |place: &mut Transform| place.translation += random.f64())?;
            world.update(block, |block: &mut Block| block.size.y = 1.5)?;
            world.relate(block, MADE_OF, oak)?;
        }
        let (ids, post) = (Vec::from_iter(blocks.iter().map(|&block| world.id(block))), world.id(post));
        self.session.replace_document(Document::new(scene));
        self.session.selection.set(ids.clone());
        self.settle()?;

        for (name, command) in [
            ("Align 10,000", "align_min_y"),
            ("Distribute 10,000", "distribute_x"),
            ("Mirror 10,000", "mirror_x"),
            ("Drop 10,000 to the ground", "drop_to_ground"),
            ("Drop 10,000 to rest", "drop_to_rest"),
            ("Set 10,000 pivots", "pivot_to_base"),
            ("Select the same model as 10,000", "select_same_model"),
            ("Select the same material as 10,000", "select_same_material"),
        ] {
            self.time_action(name, LIMIT, |session| run(session, command))?;
        }
        self.time_action("Resize 10,000", LIMIT, |session| {
            let resize = Resize::to(session, DVec3::splat(900.0)).map_err(|error| error.to_string())?;
            edit(session, |edit| resize.apply(edit))
        })?;
        self.time_action("Replace 10,000", LIMIT, |session| {
            let with = session.document.world().require(post)?;
            session.replace_selection(with).map_err(|error| error.to_string().into())
        })?;
        self.drag_to_geometry(ids[0], ids[5])?;
        // These two cost what is hidden, and not what is selected.
        let limit = if size > SELECTED { f64::INFINITY } else { LIMIT };
        self.time("Isolate 10,000", limit, 1, |session, _| run(session, "isolate"))?;
        self.time("Show the rest again", limit, 1, |session, _| run(session, "isolate"))?;

        self.session.selection.set([post]);
        self.run("array_grid")?;
        self.settle()?;
        let array =
            self.session.document.world().query::<(Entity, &Array)>().iter().map(|(array, _)| array).next();
        let array = array.ok_or("no array was made")?;
        let grow = |session: &mut Session| {
            edit(session, |edit| {
                edit.update(array, |array: &mut Array| (array.columns, array.rows) = (100, 100))
            })
        };
        self.time_action("Fill an array of 10,000", LIMIT, grow)?;
        self.frame(grow)?;
        self.time_action("Vary an array of 10,000", LIMIT, |session| {
            edit(session, |edit| edit.update(array, |array: &mut Array| array.variation.turn = 90.0))
        })
    }

    /// Drags the selection by one of it, over the place of another.
    fn drag_to_geometry(&mut self, held: longshot_ecs::Uuid, other: longshot_ecs::Uuid) -> Outcome {
        let scene = self.session.document.scene();
        let place = |id| scene.world().require(id).map(|entity| scene.world_transform(entity).translation);
        let (from, to) = (place(held)?, place(other)?);
        self.session.viewports.main_mut().camera.look_at(from + DVec3::new(0.0, 30.0, -20.0), from);
        let (rect, view): (Rect, _) =
            (self.session.viewports.main().rect, self.session.viewports.main().view());
        let [from, to] = [from, to].map(|point| view.project(point, rect.size).unwrap_or_default());
        ["tool_move", "toggle_geometry_snap"].into_iter().try_for_each(|command| self.run(command))?;
        let send = move |session: &mut Session, event| {
            session.viewports.main_mut().lay_out(rect, Presence { hovered: true, focused: true });
            session.input.push(event);
            Ok(())
        };
        self.frame(|session| {
            send(session, Event::ButtonDown { button: Button::Left, position: from, clicks: 1 })
        })?;
        self.time("A frame of dragging 10,000, snapped to geometry", LIMIT, 21, |session, run| {
            send(
                session,
                Event::Moved { position: from.lerp(to, 0.2 + run as f64 / 25.0), delta: DVec2::ZERO },
            )
        })?;
        if !self.session.document.has_open_step() {
            return Err("the drag missed".into());
        }
        self.session.release_mouse();
        self.settle()
    }
}
