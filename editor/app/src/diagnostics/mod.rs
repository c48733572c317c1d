//! Where logs and spans go: standard error, the Output panel, the Profiler and a trace file.

pub(crate) mod log;
mod panic;
mod profile;
pub(crate) mod spans;
pub(crate) mod trace;

use std::fmt;
use std::path::Path;

use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

pub(crate) use panic::{catch, report_panics};
pub(crate) use profile::{FrameCost, Profile};

/// Starts logging. `verbosity` counts `-v`; spans are only recorded for an `editor` or a `trace`, which
/// [`trace::finish`] completes.
pub(crate) fn start(verbosity: u8, trace: Option<&Path>, editor: bool) -> anyhow::Result<()> {
    let level = [Level::INFO, Level::DEBUG].get(usize::from(verbosity)).copied().unwrap_or(Level::TRACE);
    let shown = filter_fn(move |metadata: &Metadata<'_>| {
        metadata.is_event() && *metadata.level() <= if is_ours(metadata) { level } else { Level::WARN }
    });
    let console = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .event_format(Plain);
    let chrome = trace.map(trace::start).transpose()?;
    let subscriber = tracing_subscriber::registry()
        .with(console.with_filter(shown.clone()))
        .with(editor.then(|| log::LogLayer.with_filter(shown)))
        .with(editor.then(|| {
            spans::SpanLayer.with_filter(filter_fn(|metadata| metadata.is_span() && is_ours(metadata)))
        }))
        .with(chrome);
    // A program that embeds the editor may have a subscriber of its own.
    _ = tracing::subscriber::set_global_default(subscriber);
    Ok(())
}

/// The desktop-portal libraries chat about their own workings.
fn is_ours(metadata: &Metadata<'_>) -> bool {
    !["zbus", "ashpd", "rfd", "async_", "polling", "notify"]
        .iter()
        .any(|name| metadata.target().starts_with(name))
}

/// Lines as a command-line tool writes them: `warning: ...`, without time or module.
struct Plain;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N>
    for Plain
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        line.write_str(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            _ => "debug: ",
        })?;
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}

/// An error and its causes on one line, less the causes that it already quotes.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    error.chain().map(ToString::to_string).fold(String::new(), |line, cause| match line.as_str() {
        "" => cause,
        _ if line.contains(&cause) => line,
        _ => format!("{line}: {cause}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_is_told_once() {
        let error = anyhow::anyhow!("disk full").context("a.png: disk full").context("frame 3");
        assert_eq!(describe(&error), "frame 3: a.png: disk full");
    }
}
