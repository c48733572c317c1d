//! The shaders of custom passes: compiled when first used, from their files if those are still there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use longshot_gpu::{Error, Result};
use parking_lot::Mutex;

use crate::shaders::SOURCES;

/// A GLSL file of a custom pass, or a surface shader. Make it with [`shader!`](crate::shader).
#[derive(Clone, Copy, Debug)]
pub struct ShaderSource {
    folder: &'static str,
    files: &'static [(&'static str, &'static str)],
}

/// A [`ShaderSource`] for a `.frag`, `.comp` or `.glsl` file, named from the crate's root. Any files of your own that it
/// includes follow it. All are built into the program; where they are also on disk, those are used.
#[macro_export]
macro_rules! shader {
    ($($file:literal),+ $(,)?) => {
        $crate::ShaderSource::new(
            env!("CARGO_MANIFEST_DIR"),
            &[$(($file, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $file)))),+],
        )
    };
}

impl ShaderSource {
    /// `files` are paths under `folder`, each with its text for when it is not there. The first is the shader.
    pub const fn new(folder: &'static str, files: &'static [(&'static str, &'static str)]) -> Self {
        Self { folder, files }
    }

    pub(super) fn file(&self) -> &'static str {
        self.files.first().map_or("", |(name, _)| name)
    }

    /// One of its files: from the disk if it is there, and then its path is added to `read_from`.
    pub(super) fn read(&self, name: &str, read_from: &mut BTreeSet<PathBuf>) -> io::Result<Vec<u8>> {
        // One that is not listed would work here and fail wherever the program is shipped to.
        let unlisted = |_| io::Error::other("it is not among the files that shader! lists");
        let (text, path) = (among(self.files, name).map_err(unlisted)?, Path::new(self.folder).join(name));
        Ok(fs::read(&path).inspect(|_| _ = read_from.insert(path)).unwrap_or(text))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.files.iter().map(|(name, _)| *name)
    }
}

pub(super) fn among(files: &[(&str, &str)], name: &str) -> io::Result<Vec<u8>> {
    let found = files.iter().find(|(own, _)| *own == name);
    found.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::Error::from(io::ErrorKind::NotFound))
}

/// SPIR-V. A new one of these means new code.
pub(super) type Code = Arc<[u8]>;

#[derive(Clone, Default)]
pub(crate) struct Library(Arc<Mutex<Vec<Compiled>>>);

struct Compiled {
    source: ShaderSource,
    /// Of the parameters.
    declaration: Arc<str>,
    read_from: BTreeSet<PathBuf>,
    /// An error is kept too, so that it is not met afresh in each frame.
    code: Result<Code, String>,
}

impl Library {
    /// `None` if it has not been compiled.
    pub(super) fn known(&self, source: ShaderSource, declaration: &str) -> Option<Result<Code>> {
        let key = |source: &ShaderSource| (source.folder, source.file());
        let all = self.0.lock();
        let found =
            all.iter().find(|it| key(&it.source) == key(&source) && *it.declaration == *declaration)?;
        Some(found.code.clone().map_err(Error::Shader))
    }

    pub(super) fn code(&self, source: ShaderSource, declaration: &Arc<str>) -> Result<Code> {
        loop {
            if let Some(code) = self.known(source, declaration) {
                return code;
            }
            // Without the lock, which frames take.
            let compiled = Compiled::new(source, declaration.clone());
            self.0.lock().push(compiled);
        }
    }

    pub(crate) fn files(&self) -> Vec<PathBuf> {
        self.0.lock().iter().flat_map(|compiled| compiled.read_from.iter().cloned()).collect()
    }

    pub(crate) fn reload(&self) -> Result<usize> {
        let (mut changed, mut failure) = (0, None);
        for old in self.0.lock().iter_mut() {
            let new = Compiled::new(old.source, old.declaration.clone());
            old.read_from.extend(new.read_from);
            failure = failure.or(new.code.clone().err());
            if new.code != old.code && (new.code.is_ok() || old.code.is_err()) {
                old.code = new.code;
                changed += 1;
            }
        }
        failure.map_or(Ok(changed), |message| Err(Error::Shader(message)))
    }
}

impl Compiled {
    fn new(source: ShaderSource, declaration: Arc<str>) -> Self {
        let read_from = Mutex::new(BTreeSet::new());
        let read = |name: &str| match name.strip_prefix("longshot/") {
            Some("params.glsl") => Ok(declaration.as_bytes().to_vec()),
            Some(name) => among(SOURCES, &format!("include/{name}")),
            None => source.read(name, &mut read_from.lock()),
        };
        let code = compile(read, source.file()).map(Code::from);
        Self { source, declaration, read_from: read_from.into_inner(), code }
    }
}

#[cfg(feature = "shader-reload")]
pub(super) fn compile(read: impl Fn(&str) -> io::Result<Vec<u8>>, file: &str) -> Result<Vec<u8>, String> {
    // Resources are bound by their names, which only unoptimised code keeps.
    longshot_glsl::compile_from(read, file, longshot_glsl::Build::Debug)
        // What follows the first error is mostly its echo.
        .map_err(|error| {
            error
                .to_string()
                .lines()
                .find(|line| line.contains("error"))
                .map_or(error.to_string(), Into::into)
        })
}

#[cfg(not(feature = "shader-reload"))]
pub(super) fn compile(_: impl Fn(&str) -> io::Result<Vec<u8>>, file: &str) -> Result<Vec<u8>, String> {
    Err(format!("{file}: this build has no shader compiler; build with the feature shader-reload"))
}
