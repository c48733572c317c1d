//! MP4 through the user's ffmpeg, which is fed raw frames.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, anyhow};
use glam::UVec2;
use tempfile::TempPath;

/// The frames are sRGB. Players guess wrongly unless the matrix that they are converted by is also stated.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv -crf 17 -q:v 2 -movflags +faststart -f mp4";

/// A video being written beside its path. Unless it is finished, nothing is left of it and no older one is harmed.
pub(super) struct Video {
    ffmpeg: Ffmpeg,
    partial: TempPath,
    path: PathBuf,
}

struct Ffmpeg {
    process: Child,
    /// A file, since nobody is free to empty a pipe.
    messages: File,
}

impl Video {
    /// Both sides of `size` must be even.
    pub(super) fn start(path: &Path, size: UVec2, fps: f64) -> anyhow::Result<Self> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().context("it has no folder")?;
        std::fs::create_dir_all(folder)?;
        let partial = tempfile::Builder::new()
            .prefix(".")
            .suffix(".partial")
            .make_in(folder, |path| File::create_new(path))?;
        let (partial, messages) = (partial.into_temp_path(), tempfile::tempfile()?);
        let mut command = Command::new("ffmpeg");
        command.args("-hide_banner -loglevel error -y -f rawvideo -pix_fmt rgba".split(' '));
        command.args(["-s", &format!("{}x{}", size.x, size.y), "-r", &fps.to_string(), "-i", "-"]);
        command.args(ENCODING.split_whitespace()).arg(&partial);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        let process =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone()?).spawn();
        let process = process.map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!(
                "MP4 needs ffmpeg, which is not on the PATH; install it (`apt install ffmpeg`, `winget install ffmpeg`), \
                 or write a sequence such as shot/%04d.png"
            ),
            _ => anyhow!("ffmpeg could not be started: {error}"),
        })?;
        Ok(Self { ffmpeg: Ffmpeg { process, messages }, partial, path })
    }

    pub(super) fn add(&mut self, rgba: &[u8]) -> anyhow::Result<()> {
        match self.ffmpeg.process.stdin.as_mut().map(|input| input.write_all(rgba)) {
            Some(Ok(())) => Ok(()),
            _ => self.ffmpeg.wait().and(Err(anyhow!("ffmpeg stopped before it had every frame"))),
        }
    }

    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        self.ffmpeg.wait()?;
        anyhow::ensure!(self.partial.metadata()?.len() > 0, "ffmpeg wrote nothing");
        Ok(self.partial.persist(&self.path).map_err(|error| error.error)?)
    }
}

impl Ffmpeg {
    fn wait(&mut self) -> anyhow::Result<()> {
        let status = self.process.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        self.messages.rewind().and_then(|()| self.messages.read_to_end(&mut bytes))?;
        let text = String::from_utf8_lossy(&bytes);
        let said: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
        Err(anyhow!("ffmpeg failed ({status}){}{}", if said.is_empty() { "" } else { ": " }, said.join("; ")))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
