//! The control channel's end in the program: standard input and output.

use std::io::{BufRead, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use longshot_session::{Session, control};

use super::Editor;

/// A script that waits for each reply sends its next request within this, and is spared a frame for each.
const NEXT_REQUEST: Duration = Duration::from_millis(3);
/// How long requests may keep a frame that is due waiting.
const LONGEST_RUN: Duration = Duration::from_millis(100);
const QUEUED_LINES: usize = 64;

pub(super) struct Channel {
    lines: mpsc::Receiver<Vec<u8>>,
    next: Option<Vec<u8>>,
    pub(super) closed: bool,
}

impl Channel {
    pub(super) fn open(session: &mut Session) -> anyhow::Result<Self> {
        let ((sender, lines), waker) = (mpsc::sync_channel(QUEUED_LINES), session.waker());
        std::thread::Builder::new().name("control".into()).spawn(move || {
            let mut input = std::io::stdin().lock();
            while read_line(&mut input).is_some_and(|line| sender.send(line).is_ok()) {
                waker.wake();
            }
            drop(sender);
            waker.wake();
        })?;
        Ok(Self { lines, next: None, closed: false })
    }

    pub(super) fn has_request(&mut self) -> bool {
        self.next = self.take(Duration::ZERO);
        self.next.is_some() || self.closed
    }

    fn take(&mut self, patience: Duration) -> Option<Vec<u8>> {
        self.next.take().or_else(|| {
            let received = self.lines.recv_timeout(patience);
            self.closed |= received == Err(RecvTimeoutError::Disconnected);
            received.ok()
        })
    }
}

impl Editor {
    /// Answers the requests that have arrived.
    pub(super) fn serve(&mut self, session: &mut Session) -> anyhow::Result<()> {
        let (start, mut patience) = (Instant::now(), Duration::ZERO);
        while !self.has_quit(session)
            && start.elapsed() < LONGEST_RUN
            && let Some(line) = self.channel.as_mut().and_then(|channel| channel.take(patience))
        {
            let reply = control::handle(session, &line, self);
            self.display.answer_if_headless(session);
            let mut output = std::io::stdout().lock();
            if reply.is_some_and(|reply| writeln!(output, "{reply}").and_then(|()| output.flush()).is_err()) {
                self.hang_up();
            }
            self.fatal.take().map_or(Ok(()), Err)?;
            if session.needs_frame() || session.active().scene().has_delta() {
                self.pace.note_change();
            }
            patience = NEXT_REQUEST;
        }
        Ok(())
    }

    pub(super) fn hang_up(&mut self) {
        self.channel.iter_mut().for_each(|channel| channel.closed = true);
    }
}

/// The next line, cut just past the length at which it will be refused.
fn read_line(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    input
        .take(control::MAX_LINE_BYTES as u64 + 1)
        .read_until(b'\n', &mut line)
        .ok()
        .filter(|&length| length > 0)?;
    if line.last() != Some(&b'\n') {
        input.skip_until(b'\n').ok()?;
    }
    Some(line)
}
