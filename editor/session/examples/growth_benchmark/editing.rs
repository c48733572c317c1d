//! The Edit and Add menus, and the viewport's tools.

use std::time::Duration;

use glam::{DVec2, DVec3};
use longshot_ecs::{Batch, Prefab, Uuid};
use longshot_scene::components::{Block, Opening, Shape, Transform, Wall};
use longshot_scene::terrain::Terrain;
use longshot_session::input::{Button, Event};
use longshot_session::{Presence, Rect, Request, terrain};

use crate::{Bench, Job, Outcome};

pub(crate) const JOBS: &[Job] = &[
    Job { name: "Rebuild a room, by openings", size: 10, run: room },
    Job { name: "Rebuild a large room, by openings", size: 100, run: room },
    Job {
        name: "Drop to Ground, by overlapping Blocks",
        size: 300,
        run: |b, n| on_pile(b, n, &[], "drop_to_ground"),
    },
    Job { name: "Add a Block, by times", size: 300, run: add_blocks },
    Job { name: "Group, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &[], "group") },
    Job { name: "Undo Group, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &["group"], "undo") },
    Job { name: "Ungroup, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &["group"], "ungroup") },
    Job { name: "Ungroup ahead of as many siblings, by Blocks", size: 1000, run: ungroup_ahead },
    Job { name: "Duplicate, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &[], "duplicate") },
    Job { name: "Copy and paste, by Blocks", size: 1000, run: copy_and_paste },
    Job { name: "Delete, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &[], "delete") },
    Job { name: "Undo Delete, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &["delete"], "undo") },
    Job { name: "Hide, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &[], "hide") },
    Job { name: "Make Prefab, by Blocks", size: 1000, run: |b, n| on_pile(b, n, &["group"], "make_prefab") },
    Job {
        name: "Ungroup an instance, by parts",
        size: 1000,
        run: |b, n| on_pile(b, n, &["group", "make_prefab"], "ungroup"),
    },
    Job { name: "Select with a box, by Blocks", size: 1000, run: |b, n| drag_over_pile(b, n, "tool_select") },
    Job { name: "Drag, by Blocks", size: 1000, run: |b, n| drag_over_pile(b, n, "tool_move") },
    Job { name: "Scatter, by things", size: 300, run: scatter },
    Job { name: "Change a terrain's height, by scattered things", size: 300, run: raise_scattered },
];

/// Windows in three walls and the ceiling, no two of them in line.
fn room(bench: &mut Bench, openings: usize) -> Outcome<Duration> {
    let mut random = fastrand::Rng::with_seed(1);
    let side = (openings as f64).sqrt() * 4.0;
    let opening = |index: usize| {
        let wall = [Wall::Front, Wall::Back, Wall::Left, Wall::Ceiling][index % 4];
        let lowest = if wall == Wall::Ceiling { -0.5 } else { 0.0 };
        let offset = DVec2::new(random.f64() - 0.5, random.f64() + lowest) * side * 0.8;
        Opening { wall, offset, size: DVec2::new(random.f64(), random.f64()) + 0.5 }
    };
    let openings = (0..openings).map(opening).collect();
    let block = Block { openings, ..Block::new(Shape::Room, DVec3::splat(side)) };
    let room = bench.session.document.edit("Add", |edit| edit.spawn("Room", None, (block,)))?;
    let widen = |block: &mut Block| block.size.x += 1.0;
    bench.time(|bench| Ok(bench.session.document.edit("Widen", |edit| edit.update(room, widen))?))
}

/// Selected Blocks that all overlap, over a floor.
fn pile(bench: &mut Bench, size: usize) -> Outcome {
    let (mut batch, mut random) = (Batch::with_capacity(size), fastrand::Rng::with_seed(1));
    for _ in 0..size {
        let row = batch.push(Uuid::new_v4(), "Block", None);
        batch.set(row, Transform::at(DVec3::new(random.f64(), random.f64(), random.f64()) * 0.1));
        batch.set(row, Block::default());
    }
    bench.session.document.edit("Add", |edit| edit.spawn_batch(None, batch))?;
    bench.run("select_all")?;
    let floor = (Transform::at(DVec3::NEG_Y * 3.0), Block::new(Shape::Box, DVec3::new(3.0, 0.1, 3.0)));
    bench.session.document.edit("Add", |edit| edit.spawn("Floor", None, floor))?;
    Ok(())
}

fn on_pile(bench: &mut Bench, size: usize, first: &[&str], command: &str) -> Outcome<Duration> {
    pile(bench, size)?;
    first.iter().try_for_each(|command| bench.run(command))?;
    bench.time(|bench| bench.run(command))
}

fn ungroup_ahead(bench: &mut Bench, size: usize) -> Outcome<Duration> {
    let (mut batch, id) = (Batch::new(), Uuid::new_v4());
    batch.push(Uuid::new_v4(), "First", None);
    let group = batch.push(id, "Group", None);
    for parent in [Some(group), None].into_iter().flat_map(|parent| std::iter::repeat_n(parent, size)) {
        let row = batch.push(Uuid::new_v4(), "Block", parent);
        batch.set(row, Block::default());
    }
    bench.session.document.edit("Add", |edit| edit.spawn_batch(None, batch))?;
    bench.session.selection.set([id]);
    bench.time(|bench| bench.run("ungroup"))
}

fn add_blocks(bench: &mut Bench, times: usize) -> Outcome<Duration> {
    bench.time(|bench| {
        (0..times).try_for_each(|step| {
            let spot = DVec3::new((step % 50) as f64, 0.0, (step / 50) as f64) * 2.0;
            bench.session.viewports.main_mut().camera.look_at(spot + DVec3::new(0.0, 6.0, 2.0), spot);
            bench.run("add_block")
        })
    })
}

fn copy_and_paste(bench: &mut Bench, size: usize) -> Outcome<Duration> {
    pile(bench, size)?;
    bench.time(|bench| {
        bench.run("copy")?;
        let Some(Request::SetClipboard(text)) = bench.session.take_requests().pop() else {
            return Err("nothing was copied".into());
        };
        bench.session.paste(&text);
        Ok(())
    })
}

/// Drags between two places in a viewport of 1000 by 1000 pixels that looks down at the origin.
fn drag(bench: &mut Bench, height: f64, from: DVec2, to: DVec2) {
    bench.session.viewports.main_mut().camera.look_at(DVec3::new(0.0, 1.0, 0.5) * height, DVec3::ZERO);
    let events = [
        Event::Moved { position: from, delta: DVec2::ZERO },
        Event::ButtonDown { button: Button::Left, position: from, clicks: 1 },
        Event::Moved { position: to, delta: to - from },
        Event::ButtonUp(Button::Left),
    ];
    for event in events {
        let rect = Rect { origin: DVec2::ZERO, size: DVec2::splat(1000.0) };
        bench.session.viewports.main_mut().lay_out(rect, Presence { hovered: true, focused: true });
        bench.session.input.push(event);
        bench.frame();
    }
}

/// The drag starts on the pile, and ends beside it.
fn drag_over_pile(bench: &mut Bench, size: usize, tool: &str) -> Outcome<Duration> {
    pile(bench, size)?;
    bench.run(tool)?;
    let revisions = |bench: &Bench| (bench.session.selection.revision(), bench.session.document.steps_done());
    let before = revisions(bench);
    bench.time(|bench| {
        drag(bench, 8.0, DVec2::splat(500.0), DVec2::splat(900.0));
        if revisions(bench) == before { Err("the drag did nothing".into()) } else { Ok(()) }
    })
}

/// One dab of a brush that covers about a thousand square metres.
fn scatter(bench: &mut Bench, things: usize) -> Outcome<Duration> {
    bench.session.document.edit("Add", |edit| {
        edit.spawn("Rock", None, (Block::default(), Prefab))?;
        edit.spawn("Terrain", None, (Terrain::from_noise(256.0, 4.0, 1),))
    })?;
    let brush = terrain::BRUSH_SETTINGS.into_iter().zip([36.0, 1.0, 0.0]);
    for (setting, value) in brush.chain([(terrain::DENSITY, things as f64 / 10.0)]) {
        bench.session.settings.set(setting, value)?;
    }
    bench.run("land_scatter")?;
    bench.time(|bench| {
        drag(bench, 80.0, DVec2::splat(500.0), DVec2::splat(500.0));
        if bench.session.document.world().len() < things / 2 {
            Err("too few were scattered".into())
        } else {
            Ok(())
        }
    })
}

fn raise_scattered(bench: &mut Bench, things: usize) -> Outcome<Duration> {
    scatter(bench, things)?;
    let terrain = bench.session.document.world().lookup("Terrain")?;
    let raise = |terrain: &mut Terrain| terrain.height *= 2.0;
    bench.time(|bench| Ok(bench.session.document.edit("Raise", |edit| edit.update(terrain, raise))?))
}
