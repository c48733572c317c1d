//! A new file is written beside the old one and renamed into place, so the old one is whole until the new one is.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{Inputs, real_path};

/// Where to write: a bare path for the program's own files, and [`Inputs::guard`] for one that a user named.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    pub(crate) path: &'a Path,
    pub(crate) inputs: Option<&'a Inputs>,
    pub(crate) synced: bool,
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Output<'a> {
    fn from(path: &'a P) -> Self {
        Self { path: path.as_ref(), inputs: None, synced: true }
    }
}

impl<'a> Output<'a> {
    /// A file that is written without waiting for the disk, so a power cut may damage it.
    pub fn scratch(path: &'a Path) -> Self {
        Self { synced: false, ..path.into() }
    }

    pub fn path(self) -> &'a Path {
        self.path
    }

    /// Refuses what writing would refuse, and writes nothing. Call it before long work, or before the first of
    /// several files.
    pub fn check(self) -> io::Result<()> {
        self.place().map(drop)
    }

    /// The real path, and what is there. Renaming would replace a link, a device or a read-only file without
    /// complaint.
    fn place(self) -> io::Result<(PathBuf, Option<fs::Metadata>)> {
        let place = real_path(self.path);
        let old = match place.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok((place, None)),
            old => old?,
        };
        if !old.is_file() {
            let what = if old.is_dir() { "a folder, not a file" } else { "not an ordinary file" };
            return Err(io::Error::other(format!("this is {what}")));
        }
        self.inputs.map_or(Ok(()), |inputs| inputs.refuse(&place))?;
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok((place, Some(old)))
    }
}

/// Writes a whole file, as a [`Draft`] does.
pub fn write<'a>(to: impl Into<Output<'a>>, bytes: &[u8]) -> io::Result<()> {
    let mut draft = Draft::begin(to)?;
    draft.write_all(bytes)?;
    draft.finish()
}

/// Copies a file of any size, as a [`Draft`] does.
pub fn copy<'a>(from: &Path, to: impl Into<Output<'a>>) -> io::Result<()> {
    let (mut from, mut draft) = (File::open(from)?, Draft::begin(to)?);
    io::copy(&mut from, draft.partial.as_file_mut())?;
    draft.finish()
}

/// A file being written under a hidden name. Dropping it leaves nothing of it, and harms no older file.
#[derive(Debug)]
pub struct Draft {
    partial: NamedTempFile,
    place: PathBuf,
    synced: bool,
    _listed: Listed,
}

impl Draft {
    /// Makes missing folders and follows links. The new file takes the old one's permissions.
    pub fn begin<'a>(to: impl Into<Output<'a>>) -> io::Result<Self> {
        let to = to.into();
        let (place, old) = to.place()?;
        let folder = place.parent().unwrap_or(&place);
        fs::create_dir_all(folder)?;
        let mut listed = unfinished();
        // The crate's own way would make the file private to its owner.
        let partial = tempfile::Builder::new()
            .prefix(".")
            .suffix(".partial")
            .make_in(folder, |path| File::create_new(path))?;
        listed.insert(partial.path().into());
        drop(listed);
        if let Some(old) = old {
            inherit(partial.as_file(), &old);
        }
        Ok(Self { _listed: Listed(partial.path().into()), partial, place, synced: to.synced })
    }

    /// Where it is meanwhile, for another program to write.
    pub fn partial(&self) -> &Path {
        self.partial.path()
    }

    /// Another handle to it, for a writer that must own one.
    pub fn handle(&self) -> io::Result<File> {
        self.partial.as_file().try_clone()
    }

    /// Runs `write`, and has the disk take what it gives meanwhile, so that finishing a large file waits less.
    pub fn write_through(&mut self, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        const PAUSE: Duration = Duration::from_millis(100);
        let (handle, (busy, ended)) = (self.handle()?, mpsc::channel::<()>());
        std::thread::scope(|scope| {
            // The system reports a fault to only one of the handles, so this one's must count.
            let flushing = std::thread::Builder::new().spawn_scoped(scope, move || {
                while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                    handle.sync_data()?;
                }
                Ok(())
            })?;
            let written = write(self.partial.as_file_mut());
            drop(busy);
            written.and(flushing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// Puts the file in its place.
    pub fn finish(self) -> io::Result<()> {
        self.put_in_place(|error, _, _| error)
    }

    /// As [`finish`](Self::finish), for a file that took long to make: if it cannot have its name, it is kept
    /// under another, which the error gives.
    pub fn finish_or_rescue(self) -> io::Result<()> {
        self.put_in_place(|error, mut partial, place| {
            partial.disable_cleanup(true);
            let extension = place.extension().unwrap_or_default().to_string_lossy();
            let mut names = (1..100).map(|number| place.with_extension(format!("{number}.{extension}")));
            let mut kept = partial.path().to_owned();
            if let Some(free) = names.find(|name| name.symlink_metadata().is_err())
                && partial.persist_noclobber(&free).is_ok()
            {
                kept = free;
            }
            io::Error::new(error.kind(), format!("{error}; the finished file was kept as {}", kept.display()))
        })
    }

    fn put_in_place(
        self,
        failed: impl FnOnce(io::Error, NamedTempFile, &Path) -> io::Error,
    ) -> io::Result<()> {
        let Self { partial, place, synced, _listed } = self;
        if synced && let Err(error) = partial.as_file().sync_all() {
            return Err(failed(error, partial, &place));
        }
        partial.persist(&place).map_err(|error| failed(error.error, error.file, &place))?;
        if let Some(folder) = place.parent().filter(|_| synced) {
            // The new name lasts once its folder does. Not every system can be asked for that.
            _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.partial.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.partial.as_file_mut().flush()
    }
}

/// Neither step is allowed to every user or on every file system, and the file is good without them.
fn inherit(file: &File, old: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    _ = file.set_permissions(old.permissions());
}

/// Deletes every draft, for a process that is about to end without unwinding. No draft begins or ends while the
/// result is held.
#[must_use]
pub fn abandon_drafts() -> impl Sized {
    let listed = unfinished();
    listed.iter().for_each(|partial| _ = fs::remove_file(partial));
    listed
}

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A draft's entry in [`unfinished`].
#[derive(Debug)]
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn names(folder: &TempDir) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
        BTreeSet::from_iter(entries.map(|name| name.into_string().unwrap())).into_iter().collect()
    }

    #[test]
    fn the_old_file_stands_until_the_new_one_is_finished() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a");
        write(&path, b"old").unwrap();
        let mut draft = Draft::begin(&path).unwrap();
        draft.write_all(b"half").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        drop(draft);
        copy(&path, &folder.path().join("new/deep/b")).unwrap();
        assert_eq!(fs::read(folder.path().join("new/deep/b")).unwrap(), b"old");
        assert_eq!(names(&folder), ["a", "new"]);
    }

    #[test]
    fn a_folder_or_a_read_only_file_is_not_replaced() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a");
        write(&path, b"old").unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert_eq!(write(&path, b"new").unwrap_err().to_string(), "the file is read-only");
        assert_eq!(write(&folder, b"new").unwrap_err().to_string(), "this is a folder, not a file");
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }

    #[test]
    fn long_work_that_cannot_have_its_name_is_kept() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("film.mp4");
        write(&folder.path().join("film.1.mp4"), b"earlier").unwrap();
        let mut draft = Draft::begin(&path).unwrap();
        draft.write_all(b"hours").unwrap();
        fs::create_dir(&path).unwrap();
        assert!(draft.finish_or_rescue().unwrap_err().to_string().ends_with("film.2.mp4"));
        assert_eq!(fs::read(folder.path().join("film.2.mp4")).unwrap(), b"hours");
        assert_eq!(names(&folder), ["film.1.mp4", "film.2.mp4", "film.mp4"]);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_outlast_a_write() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = TempDir::new().unwrap();
        let [link, real, endless] = ["link", "new/real", "loop"].map(|name| folder.path().join(name));
        symlink("new/real", &link).unwrap();
        write(&link, b"first").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        write(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"second");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        symlink("loop", &endless).unwrap();
        assert!(write(&endless, b"").is_err() && endless.is_symlink());
    }

    #[test]
    fn an_input_is_refused_however_it_is_spelt() {
        let folder = TempDir::new().unwrap();
        let at = |name: &str| folder.path().join(name);
        write(&at("maps/alps.png"), b"heights").unwrap();
        fs::create_dir(at("maps/old")).unwrap();
        fs::hard_link(at("maps/alps.png"), at("hard.png")).unwrap();
        let mut spellings =
            vec!["maps/alps.png", "./maps/old/../alps.png", "none/../maps/alps.png", "hard.png"];
        #[cfg(unix)]
        for (link, target, spelling) in
            [("soft.png", "maps/alps.png", "soft.png"), ("door", "maps/old", "door/../alps.png")]
        {
            std::os::unix::fs::symlink(target, at(link)).unwrap();
            spellings.push(spelling);
        }
        spellings.extend(Some("MAPS/Alps.PNG").filter(|other_case| at(other_case).exists()));
        let mut inputs = Inputs::default();
        inputs.add(&at("maps/alps.png"), "the Terrain of Alps");
        inputs.add(&at("missing.png"), "the sky");
        for spelling in spellings {
            let refusal = write(inputs.guard(&at(spelling)), b"picture").expect_err(spelling).to_string();
            assert!(refusal.contains("alps.png, which is used by the Terrain of Alps"), "{refusal}");
        }
        assert_eq!(fs::read(at("maps/alps.png")).unwrap(), b"heights");
        assert!(!at("none").exists());

        write(&at("maps/alps.png"), b"saved again").unwrap();
        assert!(inputs.guard(&at("maps/alps.png")).check().is_err());
        write(inputs.guard(&at("missing.png")), b"picture").unwrap();
        write(inputs.guard(&at("alps.png")), b"picture").unwrap();
    }
}
