//! Converts the environment's sky file on another thread. The sky that is up stays until it is ready.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use longshot_ecs::AssetRef;
use longshot_formats::{LoadOptions, load_sky};
use longshot_scene::asset::Handle;
use longshot_scene::components::SkyResolution;
use longshot_scene::sky::Sky;

use crate::{Notice, Session};

type Wanted = (AssetRef, SkyResolution);
type Converted = Result<Handle<Sky>, longshot_formats::Error>;

#[derive(Default)]
struct Backdrop {
    /// One at a time, so that scrolling through files does not start a thread for each.
    converting: Option<(Wanted, Receiver<Converted>)>,
    /// Not tried again until the environment has asked for something else.
    failed: Option<Wanted>,
}

pub(crate) fn register(session: &mut Session) {
    session.add_state(Backdrop::default());
    session.hooks.step.push(|session, _| session.with_state(Backdrop::step));
}

impl Backdrop {
    fn step(&mut self, session: &mut Session) {
        self.collect(session);
        let wanted = session.active().scene().wanted_sky().cloned();
        self.failed.take_if(|failed| Some(&*failed) != wanted.as_ref());
        let Some(wanted) = wanted.filter(|_| self.converting.is_none() && self.failed.is_none()) else {
            return;
        };

        session.notify(format!("Converting {}…", wanted.0.path().file_name().unwrap_or_default().display()));
        let ((file, resolution), waker) = (wanted.clone(), session.waker());
        let options = LoadOptions::cached_in(&session.folders.cache);
        let (sender, result) = mpsc::channel();
        std::thread::spawn(move || {
            if sender.send(load_sky(file.path(), resolution, &options)).is_ok() {
                waker.wake();
            }
        });
        self.converting = Some((wanted, result));
    }

    fn collect(&mut self, session: &mut Session) {
        let Some((wanted, result)) = self.converting.take() else { return };
        match result.try_recv() {
            Err(TryRecvError::Empty) => self.converting = Some((wanted, result)),
            Ok(Ok(sky)) => {
                let documents = std::iter::once(&mut session.document).chain(&mut session.running);
                for scene in documents.map(|document| document.scene_mut()) {
                    if scene.wanted_sky() == Some(&wanted) {
                        scene.set_sky(wanted.0.clone(), wanted.1, sky.clone());
                    }
                }
                session.request_frame();
            }
            Ok(Err(error)) => {
                session.notices.post(Notice::warning(error.to_string()));
                self.failed = Some(wanted);
            }
            Err(TryRecvError::Disconnected) => self.failed = Some(wanted),
        }
    }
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
            while session.state::<Backdrop>().converting.is_some() {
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
