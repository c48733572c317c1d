//! The Vulkan loader and instance, with the validation layer when asked for.

use std::{ffi::CStr, ffi::CString, sync::Arc};

use ash::{ext, vk};

use crate::debug::Validation;
use crate::{Error, Result};

pub(super) const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(crate) struct Instance {
    pub(crate) entry: ash::Entry,
    pub(crate) raw: ash::Instance,
    /// Present where objects can be named.
    pub(super) debug: Option<ext::debug_utils::Instance>,
    messenger: vk::DebugUtilsMessengerEXT,
    /// The messenger holds a pointer into this.
    validation: Option<Validation>,
}

pub(super) fn has_extension(available: &[vk::ExtensionProperties], name: &CStr) -> bool {
    available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(super) fn load() -> Result<ash::Entry> {
    // SAFETY: loading the system's Vulkan loader runs its initialisers, which are trusted like any driver.
    unsafe { ash::Entry::load() }.map_err(|_| Error::NoDriver("the Vulkan loader is not installed".into()))
}

impl Instance {
    pub(crate) fn new(validation: Option<Validation>, window_extensions: &[String]) -> Result<Arc<Self>> {
        let entry = load()?;
        // SAFETY: a query without arguments.
        let mut available = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let mut layers = Vec::new();
        if validation.is_some() {
            // SAFETY: the name is a C string; a missing layer is an error, not undefined behaviour.
            let own = unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) };
            let own = own.ok().filter(|own| has_extension(own, ext::debug_utils::NAME));
            available.extend(own.ok_or(Error::NoValidationLayer)?);
            layers.push(VALIDATION_LAYER.as_ptr());
        }
        let window_extensions: Vec<_> =
            window_extensions.iter().flat_map(|name| CString::new(&**name)).collect();
        let mut extensions: Vec<_> = window_extensions.iter().map(|name| name.as_ptr()).collect();
        let mut enable = |name: &'static CStr| {
            has_extension(&available, name).then(|| extensions.push(name.as_ptr())).is_some()
        };
        let can_name = enable(ext::debug_utils::NAME);
        let has_settings = validation.is_some() && enable(ext::layer_settings::NAME);
        let has_features = validation.is_some() && !has_settings && enable(ext::validation_features::NAME);

        // Newer layers take settings, and look at what shaders access only when told to. Older ones take features.
        let settings =
            [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| vk::LayerSettingEXT {
                value_count: 1,
                p_values: std::ptr::from_ref(&vk::TRUE).cast(),
                ..vk::LayerSettingEXT::default()
                    .layer_name(VALIDATION_LAYER)
                    .setting_name(name)
                    .ty(vk::LayerSettingTypeEXT::BOOL32)
            });
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let application = vk::ApplicationInfo::default()
            .application_name(c"Longshot")
            .engine_name(c"Longshot")
            .api_version(vk::API_VERSION_1_3);
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_layer_names(&layers);
        if has_settings {
            info = info.push_next(&mut settings);
        }
        if has_features {
            info = info.push_next(&mut features);
        }
        // SAFETY: everything that `info` points at is alive.
        let create =
            |extensions| unsafe { entry.create_instance(&info.enabled_extension_names(extensions), None) };
        let created = match create(&extensions) {
            // A loader older than the layer refuses the settings extension, which is last, yet passes them on.
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if has_settings => {
                create(&extensions[..extensions.len() - 1])
            }
            created => created,
        };
        let raw = created.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            other => Error::NoDriver(format!("{other:?}")),
        })?;
        let debug = can_name.then(|| ext::debug_utils::Instance::new(&entry, &raw));
        let mut instance =
            Self { entry, raw, debug, messenger: vk::DebugUtilsMessengerEXT::null(), validation };
        if let (Some(debug), Some(validation)) = (&instance.debug, &instance.validation) {
            // SAFETY: the instance keeps `validation` alive for longer than the messenger.
            instance.messenger =
                unsafe { debug.create_debug_utils_messenger(&validation.messenger(), None) }?;
        }
        Ok(Arc::new(instance))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces hold this instance, so they are gone.
        unsafe {
            if let Some(debug) = self.debug.as_ref().filter(|_| self.validation.is_some()) {
                debug.destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
        if let Some(validation) = &self.validation {
            validation.panic_if_fatal();
        }
    }
}
