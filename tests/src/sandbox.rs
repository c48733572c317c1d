//! A folder to work in, and runs of the command line there.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;

use crate::{Editor, Exr, Picture, Window};

/// The program under test.
pub fn program() -> PathBuf {
    let name = format!("longshot{}", env::consts::EXE_SUFFIX);
    let beside_tests = env::current_exe().unwrap().ancestors().nth(2).unwrap().join(&name);
    let in_target =
        env::var_os("CARGO_TARGET_DIR").map(|target| Path::new(&target).join("debug").join(&name));
    let built = in_target.filter(|path| path.exists()).unwrap_or(beside_tests);
    let path = env::var_os("LONGSHOT_BIN").map_or(built, PathBuf::from);
    assert!(path.exists(), "{} is missing: run `cargo build -p longshot` first", path.display());
    std::path::absolute(path).unwrap()
}

/// A temporary working folder, with `LONGSHOT_HOME` at `home` inside it.
pub struct Sandbox {
    folder: tempfile::TempDir,
    program: PathBuf,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    /// An empty one.
    pub fn new() -> Self {
        Self {
            folder: tempfile::Builder::new().prefix("longshot-test-").tempdir().unwrap(),
            program: program(),
        }
    }

    /// One that runs an example of the `longshot` crate in the program's place.
    pub fn running_example(name: &str) -> Self {
        let program = program().with_file_name("examples").join(format!("{name}{}", env::consts::EXE_SUFFIX));
        assert!(
            program.exists(),
            "{} is missing: run `cargo build -p longshot --examples` first",
            program.display()
        );
        Self { program, ..Self::new() }
    }

    /// What it runs.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// The full path of `name`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders that it needs.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// A file's bytes.
    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `launcher`, set to run here with no display and no loudspeaker.
    pub fn tool(&self, launcher: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(launcher);
        command.current_dir(self.folder.path()).env("LONGSHOT_HOME", self.path("home")).stdin(Stdio::null());
        command.env("XDG_RUNTIME_DIR", self.folder.path()).env("SDL_AUDIODRIVER", "dummy");
        for desktop in ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"] {
            command.env_remove(desktop);
        }
        command
    }

    /// The program with `--validate` and `arguments`, to adjust before [`Outcome::of`] runs it. It takes the tier
    /// that `LONGSHOT_TEST_TIER` names, if any.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.tool(&self.program);
        command.arg("--validate").args(env::var("LONGSHOT_TEST_TIER").map(|tier| format!("--tier={tier}")));
        command.args(arguments);
        command
    }

    /// Runs the program to its end. `line` is split at spaces; for other arguments use [`command`](Self::command).
    #[track_caller]
    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(&line.split_whitespace().collect::<Vec<_>>()))
    }

    /// Runs `render` with the rest of a command `line`, and reads the picture.
    #[track_caller]
    pub fn render(&self, line: &str) -> Picture {
        self.run(&format!("render {line} -o rendered.png")).success();
        Picture::open(self.path("rendered.png"))
    }

    /// As [`render`](Self::render), to an `.exr`.
    #[track_caller]
    pub fn render_exr(&self, line: &str) -> Exr {
        self.run(&format!("render {line} -o rendered.exr")).success();
        Exr::open(self.path("rendered.exr"))
    }

    /// Starts `--control --headless` with further `arguments`, such as a file.
    pub fn headless(&self, arguments: &[&str]) -> Editor {
        Editor::start(self.command(&["--control", "--headless"]).args(arguments))
    }

    /// Starts `--control` in a real window, on a desktop of its own.
    pub fn window(&self, arguments: &[&str]) -> Window {
        Window::start(self.command(&["--control"]).args(arguments))
    }
}

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    /// The exit status; `None` after a signal.
    pub code: Option<i32>,
    /// Its results.
    pub stdout: String,
    /// Its logs and errors.
    pub stderr: String,
}

impl Outcome {
    /// Runs `command` to its end, which must not be a panic or a validation message.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let outcome =
            Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) };
        assert_clean(&outcome.stderr);
        outcome
    }

    /// Asserts exit status 0.
    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts an exit status, and that standard error holds each of `words`.
    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "\"{word}\" is not in: {}", self.stderr);
        }
        self
    }

    /// Asserts success, and parses standard output.
    #[track_caller]
    pub fn json(self) -> Value {
        let stdout = self.success().stdout;
        serde_json::from_str(&stdout).unwrap_or_else(|error| panic!("{error}: {stdout}"))
    }
}

#[track_caller]
pub(crate) fn assert_clean(log: &str) {
    assert!(!log.contains("Vulkan validation") && !log.contains("panicked at"), "{log}");
}
