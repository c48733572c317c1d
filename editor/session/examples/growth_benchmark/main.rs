//! Times jobs at two sizes ten times apart, with drawing left out. Linear growth gives a ratio of about 10, and
//! quadratic growth one of about 100.
//!
//! `cargo run --release -p longshot-session --example growth_benchmark` prints a Markdown table, and fails if a job
//! grows too fast. Arguments choose the jobs whose names contain them.

#[path = "../shared/character.rs"]
mod character;
mod documents;
mod editing;
mod motion;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use longshot_scene::frame::Delta;
use longshot_session::document::Document;
use longshot_session::{Folders, Session, actions, import, play, terrain, timeline};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const JOBS: &[&[Job]] = &[editing::JOBS, documents::JOBS, motion::JOBS];

/// Leaves room for a sort, and for data that outgrows a cache.
const GREATEST_RATIO: f64 = 25.0;
/// Each time is the least of this many, which leaves out most of what else the machine does.
const RUNS: usize = 3;

/// A row of the table.
struct Job {
    name: &'static str,
    /// The smaller of the two.
    size: usize,
    /// Sets the job up at a size in a new session, and does it inside [`Bench::time`].
    run: fn(&mut Bench, usize) -> Outcome<Duration>,
}

struct Bench {
    session: Session,
    delta: Delta,
    /// For the session's files and the job's.
    folder: tempfile::TempDir,
}

/// A session with the features that are measured.
fn session_in(folders: Folders) -> Outcome<Session> {
    let (mut session, mut registry) = (Session::new(folders), longshot_scene::components::registry());
    terrain::register_components(&mut registry)?;
    session.document = Document::new(longshot_scene::Scene::with_registry(registry));
    for register in [
        import::register,
        import::reload::register,
        actions::register,
        longshot_session::arranging::register,
        play::register,
        timeline::register,
    ] {
        register(&mut session);
    }
    terrain::register(&mut session);
    Ok(session)
}

impl Bench {
    fn new() -> Outcome<Self> {
        let folder = tempfile::tempdir()?;
        Ok(Self { session: session_in(Folders::under(&folder))?, delta: Delta::default(), folder })
    }

    /// The session's step, and the delta for the renderer.
    fn frame(&mut self) {
        self.session.step(1.0 / 60.0);
        self.session.active_mut().take_delta(&mut self.delta, false);
    }

    /// How long `work` and the frame after it take.
    fn time(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome<Duration> {
        self.frame();
        let start = Instant::now();
        work(self)?;
        self.frame();
        Ok(start.elapsed())
    }

    fn run(&mut self, command: &str) -> Outcome {
        self.session.run(command).map_err(|error| error.to_string().into())
    }
}

fn milliseconds(job: &Job, size: usize) -> Outcome<f64> {
    let mut least = Duration::MAX;
    for _ in 0..RUNS {
        let mut bench = Bench::new()?;
        least = least.min((job.run)(&mut bench, size)?);
        bench.session.shut_down();
        bench.folder.close()?;
    }
    Ok(least.as_secs_f64() * 1e3)
}

fn main() -> Outcome<ExitCode> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let is_chosen = |job: &&Job| words.is_empty() || words.iter().any(|word| job.name.contains(word));
    let mut status = ExitCode::SUCCESS;
    println!("| job | size | ms | ms at ten times the size | ratio |\n| --- | --- | --- | --- | --- |");
    for job in JOBS.iter().copied().flatten().filter(is_chosen) {
        let (small, large) = (milliseconds(job, job.size)?, milliseconds(job, job.size * 10)?);
        let (ratio, mut verdict) = (large / small, "");
        if ratio > GREATEST_RATIO {
            (status, verdict) = (ExitCode::FAILURE, " (over)");
        }
        println!("| {} | {} | {small:.2} | {large:.2} | {ratio:.1}{verdict} |", job.name, job.size);
    }
    Ok(status)
}
