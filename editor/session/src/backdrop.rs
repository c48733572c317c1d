//! Converts the environment's sky file on another thread. The sky that is up stays until it is ready.

use longshot_ecs::AssetRef;
use longshot_formats::{LoadOptions, load_sky};
use longshot_scene::components::SkyResolution;

use crate::{Job, JobHandle, Purpose, Session};

type Wanted = (AssetRef, SkyResolution);

/// Makes the session convert the sky file that its scene asks for.
pub fn register(session: &mut Session) {
    let mut last: Option<(Wanted, JobHandle)> = None;
    session.hooks.step.push(move |session, _| {
        let wanted = session.active().scene().wanted_sky();
        // One at a time, so that scrolling through files does not start a thread for each. One that failed is not
        // tried again until the environment has asked for something else.
        last.take_if(|(tried, job)| job.has_ended() && Some(&*tried) != wanted);
        if let Some(wanted) = wanted.filter(|_| last.is_none()).cloned() {
            last = Some((wanted.clone(), convert(session, wanted)));
        }
    });
}

fn convert(session: &mut Session, wanted: Wanted) -> JobHandle {
    let label = format!("Converting {}", wanted.0.path().file_name().unwrap_or_default().display());
    session.notify(format!("{label}…"));
    let ((file, resolution), options) = (wanted.clone(), LoadOptions::cached_in(&session.folders.cache));
    session.start_job(
        Job::new(label, Purpose::Display).unlisted().on_own_thread(),
        move |_| load_sky(file.path(), resolution, &options),
        move |session, sky| {
            session.document.offer_sky(&wanted, &sky?);
            Ok(())
        },
    )
}

#[cfg(test)]
mod tests {
    use longshot_scene::components::{self, Environment};

    use super::*;
    use crate::Folders;

    #[test]
    fn the_old_sky_stays_until_a_file_is_converted_and_when_it_cannot_be() {
        let folder = tempfile::tempdir().unwrap();
        let mut session = Session::new(Folders::under(folder.path()));
        register(&mut session);
        longshot_formats::save_exr(&folder.path().join("sky.exr"), 2, 1, &["R", "G", "B"], &[3.0; 6])
            .unwrap();
        let holder = session.document.edit("Add", |edit| edit.spawn("Environment", None, ())).unwrap();
        let mut choose = |name: &str| {
            let file = Some(AssetRef::new(folder.path().join(name)));
            let environment =
                Environment { backdrop: components::Backdrop::File, file, ..Environment::default() };
            let before = session.document.scene().look().sky.clone();
            session.document.edit("Choose", |edit| edit.set(holder, environment)).unwrap();
            session.step(0.0);
            assert_eq!(session.document.scene().look().sky, before);
            while !session.jobs.is_empty() {
                std::thread::yield_now();
                session.step(0.0);
            }
            assert_eq!(session.document.scene().look().sky.light.rgb, [[3.0; 3]; 2]);
        };
        choose("sky.exr");
        choose("missing.hdr");
        assert!(session.notices.current().unwrap().text.contains("missing.hdr"));
    }
}
