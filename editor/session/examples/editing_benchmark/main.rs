//! Times editing in a scene of a million entities, and in one of ten thousand, with drawing left out.
//!
//! `cargo run --release -p longshot-session --example editing_benchmark` prints a Markdown table, and fails if a time is over its
//! limit. Each time but the tick's includes the session's step and the delta for the renderer.
//! With the argument `arrange`, it times the Arrange menu instead.

mod arranging;
#[path = "../shared/character.rs"]
mod character;
mod scenes;
mod table;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};
use longshot_ecs::{Edit, Entity};
use longshot_scene::components::Transform;
use longshot_scene::frame::Delta;
use longshot_scene::play::Spin;
use longshot_session::document::Document;
use longshot_session::{Folders, Session, ViewportId, actions, import, play, timeline};

use crate::table::{Table, median};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZES: [usize; 2] = [10_000, 1_000_000];
const TICK: f64 = 1.0 / 60.0;
/// The milliseconds between the editor's steps while it has nothing new to show.
const UNPRESENTED_STEP: f64 = 8.0;

struct Bench<'t> {
    session: Session,
    delta: Delta,
    table: &'t mut Table,
}

impl Bench<'_> {
    /// Milliseconds for `work` and the frame after it.
    fn frame(&mut self, work: impl FnOnce(&mut Session) -> Outcome) -> Outcome<f64> {
        let start = Instant::now();
        work(&mut self.session)?;
        self.session.step(TICK);
        self.session.active_mut().take_delta(&mut self.delta, false);
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    fn time(
        &mut self,
        name: &'static str,
        limit: f64,
        runs: usize,
        work: impl Fn(&mut Session, usize) -> Outcome,
    ) -> Outcome {
        let times = (0..runs).map(|run| self.frame(|session| work(session, run))).collect::<Outcome<_>>()?;
        self.table.add(name, limit, median(times));
        Ok(())
    }

    fn edit_model(&mut self, file: &Path) -> Outcome {
        self.time("Open the model", f64::INFINITY, 1, |session, _| Ok(session.open(file)?))?;
        let cubes = self.session.document.world().select("Mesh")?;
        let (runs, cube) = (101, |run: usize| cubes[run * 7919 % cubes.len()]);
        self.time("Move one entity", 5.0, runs, |session, run| edit(session, |edit| lift(edit, cube(run))))?;
        self.time("Undo", 5.0, runs, |session, _| Ok(session.undo().map(drop)?))?;
        self.time("Redo", 5.0, runs, |session, _| Ok(session.redo().map(drop)?))?;
        self.time("Pick", 5.0, runs, |session, run| {
            let target = session.document.scene().world_transform(cube(run)).translation;
            session.viewports.main_mut().camera.look_at(target + DVec3::new(0.0, 12.0, 40.0), target);
            session.pick(ViewportId::MAIN, DVec2::new(640.0, 360.0)).map(drop).ok_or("the pick missed".into())
        })?;
        self.time("Rename", 5.0, runs, |session, run| {
            edit(session, |edit| edit.rename(cube(run), "Renamed"))
        })?;
        self.time("Reparent", 5.0, runs, |session, run| {
            edit(session, |edit| longshot_scene::reparent(edit, cube(run), Some(cube(run + 1000))).map(drop))
        })?;
        let group = &cubes[cubes.len() - scenes::TILE..];
        self.time("Move a parent of 1,000", 5.0, 21, |session, _| {
            let tile = session.document.world().parent(group[0]).ok_or("a cube has no tile")?;
            edit(session, |edit| lift(edit, tile))
        })?;
        self.time("Move 1,000 selected entities", 5.0, 21, |session, _| {
            edit(session, |edit| group.iter().try_for_each(|&cube| lift(edit, cube)))
        })?;
        self.time("Query everything", 200.0, 3, |session, _| {
            Ok(session.document.world().select("Transform, !Spin").map(drop)?)
        })?;

        let spinning = &cubes[..cubes.len() / 10];
        self.frame(|session| {
            edit(session, |edit| spinning.iter().try_for_each(|&cube| edit.set(cube, Spin::default())))
        })?;
        let start = Instant::now();
        self.run("play")?;
        self.table.add("Start Play", 50.0, start.elapsed().as_secs_f64() * 1e3);
        self.time("Play's first frame", 50.0, 1, |_, _| Ok(()))?;
        self.time("A frame of Play with a tenth spinning", 8.0, 181, |_, _| Ok(()))?;
        self.run("pause")?;
        let mut ticks = Vec::new();
        for _ in 0..61 {
            let start = Instant::now();
            self.run("step")?;
            ticks.push(start.elapsed().as_secs_f64() * 1e3);
            self.frame(|_| Ok(()))?;
        }
        self.table.add("Of that, the systems' tick", f64::INFINITY, median(ticks));
        self.time("Stop Play", f64::INFINITY, 1, |session, _| {
            session.run("stop").map_err(|error| error.to_string().into())
        })
    }

    fn edit_characters(&mut self, count: usize) -> Outcome {
        self.session.replace_document(Document::new(character::crowd(count, 1)?));
        self.frame(|_| Ok(()))?;
        let world = self.session.document.world();
        let (characters, joints) = (world.select("Model")?, world.select("ModelNode, !Mesh")?);
        for (name, entities) in [
            ("Move one of 5 or 5,000 skinned characters", characters),
            ("Move a joint of one of them", joints),
        ] {
            self.time(name, 1.0, 101, |session, run| {
                edit(session, |edit| lift(edit, entities[run * 7919 % entities.len()]))
            })?;
        }
        Ok(())
    }

    /// Runs frames at the editor's pace while `is_busy`, and returns the milliseconds of the slowest.
    fn slowest_frame(&mut self, is_busy: fn(&Session) -> bool) -> Outcome<f64> {
        let mut slowest = 0.0_f64;
        while is_busy(&self.session) {
            let time = self.frame(|_| Ok(()))?;
            std::thread::sleep(Duration::from_secs_f64((UNPRESENTED_STEP - time).max(0.0) / 1e3));
            slowest = slowest.max(time);
        }
        Ok(slowest)
    }

    fn edit_authored(&mut self, size: usize, file: &Path) -> Outcome {
        self.session.replace_document(Document::default());
        self.session.settings.set(longshot_session::settings::AUTOSAVE_SECONDS, 0.0)?;
        // This frame stores the setting.
        self.frame(|_| Ok(()))?;
        edit(&mut self.session, |edit| edit.spawn_batch(None, scenes::blocks(size)).map(drop))?;
        self.session.document.take_delta(&mut self.delta, false);
        self.session.request_frame();
        let slowest = self.slowest_frame(Session::needs_frame)?;
        self.table.add("The slowest frame while journalling every entity", 8.0, slowest);
        let start = Instant::now();
        let first = self.frame(|session| {
            session
                .start_save(file, true, |_, outcome| Ok(outcome?))
                .map_err(|error| error.to_string().into())
        })?;
        let slowest = self.slowest_frame(Session::is_saving)?.max(first);
        self.table.add("Save every entity", 2500.0, start.elapsed().as_secs_f64() * 1e3);
        self.table.add("The slowest frame meanwhile", 2e3 * TICK, slowest);
        self.frame(|session| {
            session.new_scene();
            Ok(())
        })?;
        self.time("Open every entity", 2500.0, 1, |session, _| Ok(session.open(file)?))?;
        self.time("Select all", 200.0, 3, |session, _| {
            session.run("select_all").map_err(|error| error.to_string().into())
        })
    }

    fn run(&mut self, command: &str) -> Outcome {
        self.session.run(command).map_err(|error| error.to_string().into())
    }
}

fn edit(session: &mut Session, body: impl FnOnce(&mut Edit) -> longshot_ecs::Result<()>) -> Outcome {
    Ok(session.document.edit("Edit", body)?)
}

fn lift(edit: &mut Edit, entity: Entity) -> longshot_ecs::Result<()> {
    edit.update(entity, |transform: &mut Transform| transform.translation.y += 0.25)
}

fn main() -> Outcome<ExitCode> {
    let mut table = Table::default();
    for size in SIZES {
        let folder = tempfile::tempdir()?;
        let mut session = Session::new(Folders::under(&folder));
        for register in [
            import::register,
            import::reload::register,
            actions::register,
            longshot_session::arranging::register,
            play::register,
            timeline::register,
        ] {
            register(&mut session);
        }
        let mut bench = Bench { session, delta: Delta::default(), table: &mut table };
        if std::env::args().any(|argument| argument == "arrange") {
            bench.arrange(size)?;
        } else {
            bench.edit_model(&scenes::write_cubes(size, folder.path())?)?;
            bench.edit_characters(if size == SIZES[0] { 5 } else { 5000 })?;
            bench.edit_authored(size, &folder.path().join("blocks.scene.json"))?;
        }
        bench.session.shut_down();
    }
    print!("{table}");
    Ok(if table.is_within_limits() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
