//! Nested labels round a frame's commands, for graphics debuggers.

use ash::vk;

use super::Frame;
use crate::debug::with_c_name;

/// The names of the labels that are open, outermost first. It keeps its memory from frame to frame.
#[derive(Clone, Default)]
pub(super) struct Labels {
    names: String,
    starts: Vec<usize>,
}

impl Labels {
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        let ends = self.starts.iter().copied().skip(1).chain([self.names.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| &self.names[start..end])
    }
}

impl Frame {
    /// Groups the commands of `record` under a label in graphics debuggers.
    pub fn label<R>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> R) -> R {
        self.push_label(name);
        let result = record(self);
        self.pop_label();
        result
    }

    pub(super) fn push_label(&mut self, name: &str) {
        let labels = &mut self.slot().labels;
        labels.starts.push(labels.names.len());
        labels.names.push_str(name);
        if let Some(debug) = &self.device().debug {
            with_c_name(name, |name| {
                let label = vk::DebugUtilsLabelEXT::default().label_name(name);
                // SAFETY: the commands are recording.
                unsafe { debug.cmd_begin_debug_utils_label(self.commands, &label) };
            });
        }
    }

    pub(super) fn pop_label(&mut self) {
        let labels = &mut self.slot().labels;
        let Some(start) = labels.starts.pop() else { return };
        labels.names.truncate(start);
        if let Some(debug) = &self.device().debug {
            // SAFETY: `push_label` opened one.
            unsafe { debug.cmd_end_debug_utils_label(self.commands) };
        }
    }

    pub(super) fn close_labels(&mut self) {
        while !self.slot().labels.starts.is_empty() {
            self.pop_label();
        }
    }
}
