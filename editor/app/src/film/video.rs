//! MP4 through the user's ffmpeg, which is fed raw frames.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use anyhow::anyhow;
use glam::UVec2;
use longshot_files::{Draft, Output};

/// The frames are sRGB. Players guess wrongly unless that and the matrix are stated, and ffmpeg takes the tags from
/// the frames or from its options, by version. Left to choose, it may take a codec that browsers do not play.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
    -c:v libx264 -crf 17 -movflags +faststart -f mp4";
const INSTEAD: &str =
    "(`apt install ffmpeg`, `winget install ffmpeg`), or write a sequence such as shot/%04d.png";

static ENCODERS: Mutex<Vec<Weak<Mutex<Child>>>> = Mutex::new(Vec::new());

/// A video being written beside its path. Unless it is finished, nothing is left of it and no older one is harmed.
pub(super) struct Video {
    /// It ends before the draft goes, which it would otherwise make again.
    ffmpeg: Ffmpeg,
    draft: Draft,
}

struct Ffmpeg {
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

impl Video {
    /// Both sides of `size` must be even.
    pub(super) fn start(to: Output<'_>, size: UVec2, fps: f64) -> anyhow::Result<Self> {
        let (draft, messages) = (Draft::begin(to)?, tempfile::tempfile()?);
        let mut command = Command::new("ffmpeg");
        command.args("-hide_banner -loglevel error -y -f rawvideo -pix_fmt rgba".split(' '));
        command.args(["-s", &format!("{}x{}", size.x, size.y), "-r", &fps.to_string(), "-i", "-"]);
        command.args(ENCODING.split_whitespace()).arg(draft.partial());
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone()?);
        let mut encoders = lock(&ENCODERS);
        let mut process = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                anyhow!("MP4 needs ffmpeg, which is not on the PATH; install it {INSTEAD}")
            }
            _ => anyhow!("ffmpeg could not be started: {error}"),
        })?;
        let (input, process) = (process.stdin.take(), Arc::new(Mutex::new(process)));
        encoders.retain(|process| process.strong_count() > 0);
        encoders.push(Arc::downgrade(&process));
        Ok(Self { ffmpeg: Ffmpeg { process, input, messages }, draft })
    }

    pub(super) fn add(&mut self, rgba: &[u8]) -> anyhow::Result<()> {
        match self.ffmpeg.input.as_mut().map(|input| input.write_all(rgba)) {
            Some(Ok(())) => Ok(()),
            _ => self.ffmpeg.wait().and(Err(anyhow!("ffmpeg stopped before it had every frame"))),
        }
    }

    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        self.ffmpeg.wait()?;
        anyhow::ensure!(self.draft.partial().metadata()?.len() > 0, "ffmpeg wrote nothing");
        Ok(self.draft.finish_or_rescue()?)
    }
}

impl Ffmpeg {
    fn wait(&mut self) -> anyhow::Result<()> {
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
        if text.contains("encoder 'libx264'") || text.contains("option 'crf'") {
            return Err(anyhow!(
                "MP4 needs the H.264 encoder libx264, which this ffmpeg lacks; install one that has it {INSTEAD}"
            ));
        }
        let said: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
        Err(anyhow!("ffmpeg failed ({status}){}{}", if said.is_empty() { "" } else { ": " }, said.join("; ")))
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
