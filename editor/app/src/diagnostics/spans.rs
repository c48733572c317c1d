//! Times the `tracing` spans of the frame being made, for the Profiler.

use std::cell::RefCell;
use std::time::Instant;

use tracing::{Subscriber, span};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

/// All entries of one span under one parent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct SpanTime {
    pub(crate) name: &'static str,
    /// The index of the span that it ran in, which comes earlier in the list.
    pub(crate) parent: Option<usize>,
    pub(crate) milliseconds: f64,
    pub(crate) calls: u32,
}

#[derive(Default)]
struct Recording {
    spans: Vec<SpanTime>,
    open: Vec<(usize, Instant)>,
}

thread_local! {
    /// Only a thread inside [`record`] has one, so workers pay nothing.
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

/// Runs `work`, and returns the spans that it entered on this thread.
pub(crate) fn record<R>(work: impl FnOnce() -> R) -> (R, Vec<SpanTime>) {
    RECORDING.set(Some(Recording::default()));
    let result = work();
    (result, RECORDING.take().unwrap_or_default().spans)
}

pub(super) struct SpanLayer;

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for SpanLayer {
    fn on_enter(&self, id: &span::Id, context: Context<'_, S>) {
        RECORDING.with_borrow_mut(|recording| {
            let (Some(Recording { spans, open }), Some(metadata)) = (recording, context.metadata(id)) else {
                return;
            };
            let (name, parent) = (metadata.name(), open.last().map(|parent| parent.0));
            let index = spans
                .iter()
                .position(|span| span.name == name && span.parent == parent)
                .unwrap_or_else(|| {
                    spans.push(SpanTime { name, parent, milliseconds: 0.0, calls: 0 });
                    spans.len() - 1
                });
            open.push((index, Instant::now()));
        });
    }

    fn on_exit(&self, _: &span::Id, _: Context<'_, S>) {
        RECORDING.with_borrow_mut(|recording| {
            if let Some(Recording { spans, open }) = recording
                && let Some((index, entered)) = open.pop()
            {
                spans[index].milliseconds += entered.elapsed().as_secs_f64() * 1000.0;
                spans[index].calls += 1;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use tracing_subscriber::prelude::*;

    use super::*;

    #[test]
    fn repeats_merge_under_their_parent() {
        let _subscriber = tracing::subscriber::set_default(tracing_subscriber::registry().with(SpanLayer));
        let cull = || tracing::info_span!("Cull").in_scope(|| ());
        let ((), spans) = record(|| {
            tracing::info_span!("Draw").in_scope(|| (cull(), cull()));
            cull();
        });
        let shape: Vec<_> = spans.iter().map(|span| (span.name, span.parent, span.calls)).collect();
        assert_eq!(shape, [("Draw", None, 1), ("Cull", Some(0), 2), ("Cull", None, 1)]);
    }
}
