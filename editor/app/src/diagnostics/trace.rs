//! The file that `--trace` names. It takes its name only once it is complete, and known to be no input.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use longshot_files::{Draft, Inputs};
use tracing::Subscriber;
use tracing_chrome::{ChromeLayer, ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::registry::LookupSpan;

struct Trace {
    writer: FlushGuard,
    draft: Draft,
    path: PathBuf,
    may_replace: bool,
}

/// There is one for the process, like the subscriber that writes it.
fn current() -> MutexGuard<'static, Option<Trace>> {
    static TRACE: Mutex<Option<Trace>> = Mutex::new(None);
    TRACE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn start<S>(path: &Path) -> anyhow::Result<ChromeLayer<S>>
where
    S: Subscriber + for<'a> LookupSpan<'a> + Send + Sync,
{
    let begun = Draft::begin(path).and_then(|draft| Ok((draft.handle()?, draft)));
    let (file, draft) = begun.with_context(|| path.display().to_string())?;
    let (layer, writer) = ChromeLayerBuilder::new().writer(file).include_args(true).build();
    *current() = Some(Trace { writer, draft, path: path.into(), may_replace: false });
    Ok(layer)
}

pub(crate) fn is_on() -> bool {
    current().is_some()
}

/// Gives the trace up if it would replace one of `inputs`. Until this has passed, it replaces no file at all.
pub(crate) fn check(inputs: &Inputs) -> anyhow::Result<()> {
    let mut current = current();
    let Some(trace) = current.take() else { return Ok(()) };
    inputs.guard(&trace.path).check().with_context(|| trace.path.display().to_string())?;
    *current = Some(Trace { may_replace: true, ..trace });
    Ok(())
}

pub(crate) fn finish() -> anyhow::Result<()> {
    let Some(Trace { writer, draft, path, may_replace }) = current().take() else { return Ok(()) };
    drop(writer);
    if may_replace || !longshot_files::real_path(&path).exists() {
        draft.finish().with_context(|| path.display().to_string())?;
    }
    Ok(())
}
