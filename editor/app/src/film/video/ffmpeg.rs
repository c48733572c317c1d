//! The user's ffmpeg, as a process that ends when it is dropped.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use anyhow::{anyhow, bail};

use super::Codec;

const INSTEAD: &str =
    "(`apt install ffmpeg`, `winget install ffmpeg`), or write a sequence such as shot/%04d.png";

static ENCODERS: Mutex<Vec<Weak<Mutex<Child>>>> = Mutex::new(Vec::new());

pub(super) struct Ffmpeg {
    codec: Codec,
    process: Arc<Mutex<Child>>,
    input: Option<ChildStdin>,
    /// A file, since nobody is free to empty a pipe.
    messages: File,
}

/// Ends every ffmpeg, for a process that is about to end without unwinding. None starts while the result is held.
pub(crate) fn stop_encoders() -> impl Sized {
    let encoders = lock(&ENCODERS);
    encoders.iter().filter_map(Weak::upgrade).for_each(|process| stop(&process));
    encoders
}

impl Ffmpeg {
    /// `describe` adds the arguments that say what to do.
    pub(super) fn start(codec: Codec, describe: impl FnOnce(&mut Command)) -> anyhow::Result<Self> {
        let (mut command, messages) = (Command::new("ffmpeg"), tempfile::tempfile()?);
        describe(command.args(["-hide_banner", "-loglevel", "error", "-y"]));
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone()?);
        let mut encoders = lock(&ENCODERS);
        let mut process = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                anyhow!("{} needs ffmpeg, which is not on the PATH; install it {INSTEAD}", codec.name())
            }
            _ => anyhow!("ffmpeg could not be started: {error}"),
        })?;
        let (input, process) = (process.stdin.take(), Arc::new(Mutex::new(process)));
        encoders.retain(|process| process.strong_count() > 0);
        encoders.push(Arc::downgrade(&process));
        Ok(Self { codec, process, input, messages })
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        match self.input.as_mut().map(|input| input.write_all(bytes)) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and(Err(anyhow!("ffmpeg stopped before it had every frame"))),
        }
    }

    /// Ends its input, and waits for it to finish.
    pub(super) fn wait(&mut self) -> anyhow::Result<()> {
        self.input = None;
        // Blocking would hold the lock against `stop_encoders`.
        let status = loop {
            if let Some(status) = lock(&self.process).try_wait()? {
                break status;
            }
            std::thread::sleep(Duration::from_millis(10));
        };
        if status.success() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        self.messages.rewind().and_then(|()| self.messages.read_to_end(&mut bytes))?;
        let text = String::from_utf8_lossy(&bytes);
        let [video, sound] = self.codec.encoders();
        // One without the encoder may trip over the encoder's options first.
        let unknown = |encoder: &&str| text.contains(&format!("encoder '{encoder}'"));
        if let Some(encoder) =
            [video, sound].into_iter().find(unknown).or(text.contains("option 'crf'").then_some(video))
        {
            let format = self.codec.name();
            bail!(
                "{format} needs the encoder {encoder}, which this ffmpeg lacks; install one that has it {INSTEAD}"
            );
        }
        let said: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
        bail!("ffmpeg failed ({status}){}{}", if said.is_empty() { "" } else { ": " }, said.join("; "))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        stop(&self.process);
    }
}

fn stop(process: &Mutex<Child>) {
    let mut process = lock(process);
    // Both fail only if it has ended already.
    _ = process.kill();
    _ = process.wait();
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
