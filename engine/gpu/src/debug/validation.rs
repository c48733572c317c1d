//! The validation layer's messages: logged with the names of their objects, and counted.

use std::{ffi::CStr, ffi::c_void, sync::Arc};

use ash::vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
use parking_lot::Mutex;

const KEPT_MESSAGES: usize = 32;

/// Collects what the validation layer reports. Clones share one record, which outlives any device.
#[derive(Debug, Clone, Default)]
pub struct Validation(Arc<Record>);

#[derive(Debug, Default)]
struct Record {
    fatal: bool,
    /// How many there were, and the first few.
    messages: Mutex<(usize, Vec<String>)>,
}

impl Validation {
    pub(crate) fn fatal() -> Self {
        Self(Arc::new(Record { fatal: true, ..Record::default() }))
    }

    /// How many warnings and errors there have been.
    pub fn count(&self) -> usize {
        self.0.messages.lock().0
    }

    /// The first few of them.
    pub fn messages(&self) -> Vec<String> {
        self.0.messages.lock().1.clone()
    }

    pub(crate) fn panic_if_fatal(&self) {
        if self.0.fatal && self.count() > 0 {
            let report = format!("the validation layer reported:\n{}", self.messages().join("\n\n"));
            // A second panic would abort, and the messages may well explain the first.
            assert!(std::thread::panicking(), "{report}");
            eprintln!("{report}");
        }
    }

    /// Describes a messenger that reports here. It must not outlive `self`.
    pub(crate) fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::GENERAL | Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(report))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn report(
    severity: Severity,
    kind: Kind,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    record: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data for the length of the call, and `record` is from `messenger`.
    let (record, id, text, names) = unsafe {
        let data = &*data;
        let objects = match data.object_count {
            0 => &[],
            count => std::slice::from_raw_parts(data.p_objects, count as usize),
        };
        let names = objects.iter().filter_map(|object| object.object_name_as_c_str());
        let names: Vec<_> = names.map(CStr::to_string_lossy).collect();
        (&*record.cast::<Record>(), data.message_id_name_as_c_str(), data.message_as_c_str(), names)
    };
    let (id, text) = (id.unwrap_or_default().to_string_lossy(), text.unwrap_or_default().to_string_lossy());
    // The loader remarks on the machine's other drivers through the same channel.
    if kind == Kind::GENERAL && id == "Loader Message" {
        tracing::debug!("Vulkan loader: {text}");
        return vk::FALSE;
    }
    // Mesa 22's driver, not the layer, says this of `invariant gl_Position`, which is valid.
    if kind == Kind::GENERAL && text.contains("not allowed on struct members: SpvDecorationInvariant") {
        tracing::debug!("Vulkan driver: {text}");
        return vk::FALSE;
    }
    let message = format!("Vulkan validation: {id} [{}] {text}", names.join(", "));
    if severity == Severity::ERROR {
        tracing::error!("{message}");
    } else {
        tracing::warn!("{message}");
    }
    let mut messages = record.messages.lock();
    messages.0 += 1;
    if messages.1.len() < KEPT_MESSAGES {
        messages.1.push(message);
    }
    vk::FALSE
}
