//! Importing, files, the history and the journal.

use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::DVec3;
use longshot_ecs::{Batch, Edit, Entity, EntityRef, Prefab, Result, Uuid};
use longshot_formats::{LoadOptions, Progress};
use longshot_scene::components::{Block, Transform};
use longshot_scene::play::Follow;
use longshot_scene::timeline::{Keyframes, PropertyKey, PropertyTrack};
use longshot_scene::{Scene, file};

use crate::{Bench, Job, Outcome};

pub(crate) const JOBS: &[Job] = &[
    Job { name: "Import one model, by times", size: 300, run: import },
    Job { name: "Undo and redo imports, by steps", size: 300, run: undo_imports },
    Job { name: "Open, by model files", size: 50, run: open_models },
    Job { name: "Open, by instances with overrides", size: 300, run: open },
    Job { name: "Save, by instances with overrides", size: 300, run: save },
    Job { name: "Journal and recover, by instances with overrides", size: 300, run: recover },
    Job { name: "Merge, by conflicts", size: 100, run: merge },
    Job {
        name: "Duplicate, by instances with overrides",
        size: 300,
        run: |b, n| on_carts(b, n, "duplicate"),
    },
    Job { name: "Group, by instances with overrides", size: 300, run: |b, n| on_carts(b, n, "group") },
    Job { name: "Copy and paste a prefab's instance, by nested ones", size: 300, run: paste_nested },
    Job { name: "Delete one at a time, by instances with overrides", size: 300, run: delete_each },
    Job { name: "Spawn and journal one at a time, by namesakes", size: 1000, run: spawn_namesakes },
    Job { name: "Delete, by parts of one instance", size: 1000, run: delete_parts },
];

/// A model whose `Body` has a keyed `Wheel`.
fn write_model(bench: &Bench) -> Outcome<PathBuf> {
    let (mut scene, path) = (Scene::new(), bench.folder.path().join("cart.glb"));
    let key = |time| PropertyKey { time, value: vec![0.0, time, 0.0], ..PropertyKey::default() };
    let (property, keys) = ("Transform.translation".into(), vec![key(0.0), key(1.0)]);
    let tracks = vec![PropertyTrack { property, keys, ..PropertyTrack::default() }];
    let edit = &mut scene.world_mut().edit();
    let body = edit.spawn("Body", None, (Transform::IDENTITY, Block::default()))?;
    edit.spawn("Wheel", Some(body), (Transform::IDENTITY, Block::default(), Keyframes { tracks }))?;
    scene.update();
    longshot_formats::export(&scene, &path, &Progress::default())?;
    Ok(path)
}

fn import_now(bench: &mut Bench, model: &Path) -> Outcome<Uuid> {
    bench.session.import_now(model).map_err(|error| error.to_string().into())
}

fn import(bench: &mut Bench, times: usize) -> Outcome<Duration> {
    let model = write_model(bench)?;
    bench.time(|bench| (0..times).try_for_each(|_| import_now(bench, &model).map(|_| bench.frame())))
}

fn undo_imports(bench: &mut Bench, steps: usize) -> Outcome<Duration> {
    import(bench, steps)?;
    bench.time(|bench| {
        [0, steps].into_iter().try_for_each(|step| Ok(bench.session.document.go_to_step(step)?))
    })
}

fn open_models(bench: &mut Bench, files: usize) -> Outcome<Duration> {
    let model = write_model(bench)?;
    let copies: Vec<_> = (0..files).map(|index| model.with_file_name(format!("{index}.glb"))).collect();
    for copy in &copies {
        longshot_files::copy(&model, longshot_files::Output::scratch(copy))?;
        import_now(bench, copy)?;
    }
    reopen(bench)
}

fn part(edit: &Edit<'_>, cart: Entity, name: &str) -> Result<Entity> {
    edit.subtree(cart).find(|&part| edit.name(part) == name).ok_or(longshot_ecs::Error::Despawned)
}

/// Copies of a model, each with an overridden part, and a child under that with the name of another part.
fn carts(bench: &mut Bench, count: usize) -> Outcome<Vec<Uuid>> {
    let first = import_now(bench, &write_model(bench)?)?;
    Ok(bench.session.document.edit("Add", |edit| {
        let prefab = edit.base(edit.require(first)?).ok_or(longshot_ecs::Error::Despawned)?;
        let add = |index| {
            let cart = edit.instantiate("Cart", None, prefab)?;
            let wheel = part(edit, cart, "Wheel")?;
            edit.set(cart, Transform::at(DVec3::X * index as f64))?;
            edit.set(wheel, Transform::at(DVec3::Z))?;
            edit.spawn("Body", Some(wheel), (Block::default(),))?;
            Ok(edit.id(cart))
        };
        (0..count).map(add).collect()
    })?)
}

fn save_as(bench: &mut Bench, name: &str) -> Outcome<PathBuf> {
    let path = bench.folder.path().join(format!("{name}.scene.json"));
    bench.session.save_as(&path, true)?;
    Ok(path)
}

fn reopen(bench: &mut Bench) -> Outcome<Duration> {
    let path = save_as(bench, "saved")?;
    bench.time(|bench| Ok(bench.session.open(&path)?))
}

fn open(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    carts(bench, count)?;
    reopen(bench)
}

fn save(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    carts(bench, count)?;
    bench.time(|bench| save_as(bench, "saved").map(drop))
}

fn recover(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    carts(bench, count)?;
    bench.time(|bench| {
        bench.session.keep_unsaved_work();
        bench.session = crate::session_in(bench.session.folders.clone())?;
        bench.run("recover")
    })
}

/// One side deletes the body of every cart, and the other follows every wheel.
fn merge(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    let carts = carts(bench, count)?;
    let base = save_as(bench, "base")?;
    let mut side = |name, change: fn(&mut Edit<'_>, Entity) -> Result<()>| -> Outcome<PathBuf> {
        let document = &mut bench.session.document;
        document.edit(name, |edit| carts.iter().try_for_each(|&cart| change(edit, edit.require(cart)?)))?;
        let path = save_as(bench, name)?;
        bench.session.undo()?;
        Ok(path)
    };
    let ours = side("ours", |edit, cart| edit.despawn(part(edit, cart, "Body")?))?;
    let theirs = side("theirs", |edit, cart| {
        let target = EntityRef(edit.id(part(edit, cart, "Wheel")?));
        edit.spawn("Dog", None, (Follow { target, ..Follow::default() },)).map(drop)
    })?;
    let load = |model: &Path, _: &_| longshot_formats::load_model(model, &LoadOptions::default()).ok();
    bench.time(|bench| {
        let merged =
            file::merge([&base, &ours, &theirs], &ours, bench.session.document.world().registry(), &load)?;
        if merged.conflicts.len() == count { Ok(()) } else { Err("not one conflict a cart".into()) }
    })
}

fn on_carts(bench: &mut Bench, count: usize, command: &str) -> Outcome<Duration> {
    let carts = carts(bench, count)?;
    bench.session.selection.set(carts);
    bench.time(|bench| bench.run(command))
}

/// Into a scene that lacks the prefab.
fn paste_nested(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    let carts = carts(bench, count)?;
    let instance = bench.session.document.edit("Nest", |edit| {
        let kit = edit.spawn("Kit", None, (Prefab,))?;
        carts.iter().try_for_each(|&cart| edit.set_parent(edit.require(cart)?, Some(kit)))?;
        edit.instantiate("Set", None, kit)
    })?;
    bench.time(|bench| {
        let text = file::copy(bench.session.document.world(), &[instance])?;
        bench.session.new_scene();
        bench.session.paste(&text);
        Ok(())
    })
}

fn delete_each(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    let carts = carts(bench, count)?;
    bench.time(|bench| {
        carts.into_iter().try_for_each(|cart| {
            bench.session.document.edit("Delete", |edit| edit.despawn(edit.require(cart)?))?;
            bench.frame();
            Ok(())
        })
    })
}

fn spawn_namesakes(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    bench.session.settings.set(longshot_session::settings::AUTOSAVE_SECONDS, 0.0)?;
    bench.time(|bench| {
        (0..count).try_for_each(|_| {
            bench.session.document.edit("Add", |edit| edit.spawn("Box", None, (Block::default(),)))?;
            bench.frame();
            Ok(())
        })
    })
}

fn delete_parts(bench: &mut Bench, count: usize) -> Outcome<Duration> {
    let mut batch = Batch::with_capacity(count);
    (0..count).for_each(|_| _ = batch.push(Uuid::new_v4(), "Part", None));
    let parts = bench.session.document.edit("Add", |edit| {
        let prefab = edit.spawn("Kit", None, (Prefab,))?;
        edit.spawn_batch(Some(prefab), batch)?;
        edit.instantiate("Set", None, prefab).map(|instance| edit.children(instance).to_vec())
    })?;
    bench.time(|bench| {
        bench.session.document.edit("Delete", |edit| edit.despawn_all(&parts))?;
        Ok(bench.session.undo().map(drop)?)
    })
}
