//! Physical devices: what each offers, and which to use.
//!
//! Devices are judged by features and extensions, not by version: under RenderDoc one reports less than it does.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use super::instance::{self, Instance, has_extension};
use crate::swapchain::Surface;
use crate::{Error, Result};

pub(super) const REQUIRED_EXTENSIONS: [&CStr; 3] =
    [khr::dynamic_rendering::NAME, khr::synchronization2::NAME, ext::extended_dynamic_state::NAME];

/// A device that the loader lists.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// Its place in the loader's list.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// Discrete, integrated, virtual or the CPU.
    pub(crate) kind: vk::PhysicalDeviceType,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version, such as `1.3.230`.
    pub api_version: String,
    /// Bytes of device-local memory.
    pub memory: u64,
    /// What Longshot needs and the device lacks. Empty for a usable one.
    pub missing: Vec<String>,
    /// What it lacks for [`Tier::Hardware`](crate::Tier), beyond that.
    pub missing_for_hardware_tier: Vec<&'static str>,
}

impl AdapterInfo {
    /// Whether it draws on the CPU, as lavapipe does.
    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    /// The kind in a word.
    pub fn kind_name(&self) -> &'static str {
        self.rank().1
    }

    fn rank(&self) -> (u8, &'static str) {
        match self.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => (0, "discrete"),
            vk::PhysicalDeviceType::INTEGRATED_GPU => (1, "integrated"),
            vk::PhysicalDeviceType::VIRTUAL_GPU => (2, "virtual"),
            vk::PhysicalDeviceType::CPU => (4, "software"),
            _ => (3, "other"),
        }
    }
}

/// Features that are used where the device has them.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Features {
    /// Anisotropic filtering.
    pub(crate) anisotropy: bool,
    /// BC-compressed textures.
    pub bc_textures: bool,
    /// Clamping depth instead of clipping.
    pub(crate) depth_clamp: bool,
    /// Points wider than a pixel.
    pub large_points: bool,
    /// Drawing polygons as lines.
    pub(crate) wireframe: bool,
    /// The most textures that a shader may choose from in one [`Bind::Textures`](crate::Bind), with an index
    /// that may differ in each invocation. Zero where indices must be constants.
    pub indexed_textures: u32,
    /// Draws whose number is in a buffer.
    pub(crate) counted_draws: bool,
}

pub(crate) struct Adapter {
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) info: AdapterInfo,
    pub(crate) features: Features,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) max_allocation: u64,
    /// Has `VK_KHR_maintenance4`, under which a fragment shader may leave a vertex shader's outputs unread.
    pub(crate) relaxed_interfaces: bool,
    pub(crate) queue_family: u32,
    /// Zero where the queue has no timestamps.
    pub(crate) timestamp_bits: u32,
}

fn text(name: Result<&CStr, std::ffi::FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn version(packed: u32) -> String {
    format!(
        "{}.{}.{}",
        vk::api_version_major(packed),
        vk::api_version_minor(packed),
        vk::api_version_patch(packed)
    )
}

impl Adapter {
    fn list(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: a query on a live instance.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        if devices.is_empty() {
            return Err(Error::NoDriver("the loader lists no device".into()));
        }
        Ok(devices
            .into_iter()
            .enumerate()
            .map(|(index, raw)| Self::examine(&instance.raw, index, raw, surface))
            .collect())
    }

    fn examine(
        instance: &ash::Instance,
        index: usize,
        raw: vk::PhysicalDevice,
        surface: Option<&Surface>,
    ) -> Self {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut maintenance = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut newer = vk::PhysicalDeviceVulkan12Features::default();
        // SAFETY: queries on a device that the instance listed; 1.2's structures go only to a 1.2 device.
        let (properties, core, extensions, families, memory) = unsafe {
            let properties = instance.get_physical_device_properties(raw);
            if properties.api_version >= vk::API_VERSION_1_2 {
                let mut chain = vk::PhysicalDeviceProperties2::default()
                    .push_next(&mut driver)
                    .push_next(&mut maintenance);
                instance.get_physical_device_properties2(raw, &mut chain);
                instance.get_physical_device_features2(
                    raw,
                    &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut newer),
                );
            }
            (
                properties,
                instance.get_physical_device_features(raw),
                instance.enumerate_device_extension_properties(raw).unwrap_or_default(),
                instance.get_physical_device_queue_family_properties(raw),
                instance.get_physical_device_memory_properties(raw),
            )
        };
        let family = (0..).zip(&families).find(|(index, family)| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && surface.is_none_or(|surface| surface.is_supported(raw, *index))
        });
        let needs = [
            ("Vulkan 1.2", newer.timeline_semaphore != 0),
            ("multiDrawIndirect", core.multi_draw_indirect != 0),
            ("drawIndirectFirstInstance", core.draw_indirect_first_instance != 0),
            ("shaderClipDistance", core.shader_clip_distance != 0),
            ("independentBlend", core.independent_blend != 0),
            ("fullDrawIndexUint32", core.full_draw_index_uint32 != 0),
            (
                if surface.is_some() { "a queue that presents to this display" } else { "a graphics queue" },
                family.is_some(),
            ),
        ];
        let limits = &properties.limits;
        let hardware_needs = [
            ("drawIndirectCount", newer.draw_indirect_count != 0),
            ("a maxDrawIndirectCount of 2^30 - 1", limits.max_draw_indirect_count >= (1 << 30) - 1),
            (
                "a maxPerStageDescriptorStorageBuffers of 16",
                limits.max_per_stage_descriptor_storage_buffers >= 16,
            ),
        ];
        let wanted = REQUIRED_EXTENSIONS.into_iter().chain(surface.map(|_| khr::swapchain::NAME));
        let lacking = wanted.filter(|name| !has_extension(&extensions, name)).map(|name| text(Ok(name)));
        let local = |heap: &&vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        let info = AdapterInfo {
            index,
            name: text(properties.device_name_as_c_str()),
            kind: properties.device_type,
            driver: format!(
                "{} {}",
                text(driver.driver_name_as_c_str()),
                text(driver.driver_info_as_c_str())
            ),
            api_version: version(properties.api_version),
            memory: memory
                .memory_heaps_as_slice()
                .iter()
                .filter(local)
                .map(|heap| heap.size)
                .max()
                .unwrap_or(0),
            missing: needs.iter().filter(|need| !need.1).map(|need| need.0.into()).chain(lacking).collect(),
            missing_for_hardware_tier: hardware_needs
                .iter()
                .filter(|need| !need.1)
                .map(|need| need.0)
                .collect(),
        };
        let most_textures = [
            limits.max_per_stage_descriptor_samplers,
            limits.max_per_stage_descriptor_sampled_images,
            limits.max_descriptor_set_samplers,
            limits.max_descriptor_set_sampled_images,
            limits.max_per_stage_resources,
        ];
        // A pipeline's other sets count toward those limits too.
        let spare_textures = most_textures.into_iter().fold(u32::MAX, u32::min).saturating_sub(64);
        let features = Features {
            anisotropy: core.sampler_anisotropy != 0,
            bc_textures: core.texture_compression_bc != 0,
            depth_clamp: core.depth_clamp != 0,
            large_points: core.large_points != 0,
            wireframe: core.fill_mode_non_solid != 0,
            indexed_textures: if core.shader_sampled_image_array_dynamic_indexing != 0
                && newer.shader_sampled_image_array_non_uniform_indexing != 0
            {
                spare_textures
            } else {
                0
            },
            counted_draws: newer.draw_indirect_count != 0,
        };
        let (queue_family, timestamp_bits) =
            family.map_or((0, 0), |(index, family)| (index, family.timestamp_valid_bits));
        let max_allocation = maintenance.max_memory_allocation_size.min(info.memory);
        let relaxed_interfaces = has_extension(&extensions, khr::maintenance4::NAME);
        Self {
            raw,
            info,
            features,
            properties,
            max_allocation,
            relaxed_interfaces,
            queue_family,
            timestamp_bits,
        }
    }

    pub(super) fn choose(
        instance: &Instance,
        wanted: Option<&str>,
        surface: Option<&Surface>,
    ) -> Result<Self> {
        let mut adapters = Self::list(instance, surface)?;
        let infos: Vec<_> = adapters.iter().map(|adapter| adapter.info.clone()).collect();
        Ok(adapters.swap_remove(best(&infos, wanted)?))
    }
}

/// The index of the best usable device among those that `wanted` matches.
fn best(adapters: &[AdapterInfo], wanted: Option<&str>) -> Result<usize> {
    let matches = |info: &&AdapterInfo| match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
        None => true,
        // A number too large to be an index is part of a name, such as 4090.
        Some((_, Ok(index))) if index < 16 => info.index == index,
        Some((name, _)) => info.name.to_lowercase().contains(&name.to_lowercase()),
    };
    match adapters.iter().filter(matches).min_by_key(|info| (!info.missing.is_empty(), info.rank())) {
        Some(info) if info.missing.is_empty() => Ok(info.index),
        Some(info) => Err(Error::NoDevice(format!(
            "{} lacks {}; update its driver, or choose another device with --gpu",
            info.name,
            info.missing.join(", ")
        ))),
        None => {
            let known: Vec<_> =
                adapters.iter().map(|info| format!("{}: {}", info.index, info.name)).collect();
            let wanted = wanted.unwrap_or_default();
            Err(Error::NoDevice(format!("no device matches \"{wanted}\"; choose from {}", known.join("; "))))
        }
    }
}

/// What Vulkan offers on this machine.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Survey {
    /// Every device, usable or not.
    pub adapters: Vec<AdapterInfo>,
    /// The index of the one that would be used, or why there is none.
    pub chosen: Result<usize>,
    /// The name and Vulkan version of each layer.
    pub layers: Vec<(String, String)>,
    /// Whether the Khronos validation layer is among them.
    pub can_validate: bool,
}

/// Lists devices and layers without opening a device. `wanted` is as [`GpuOptions::device`](crate::GpuOptions).
pub fn survey(wanted: Option<&str>) -> Survey {
    // SAFETY: a query without arguments.
    let layers =
        instance::load().and_then(|entry| Ok(unsafe { entry.enumerate_instance_layer_properties() }?));
    let layers = layers.unwrap_or_default();
    let adapters = Instance::new(None, &[]).and_then(|instance| Adapter::list(&instance, None));
    let adapters = adapters.map(|list| list.into_iter().map(|adapter| adapter.info).collect::<Vec<_>>());
    Survey {
        chosen: adapters.clone().and_then(|adapters| best(&adapters, wanted)),
        adapters: adapters.unwrap_or_default(),
        can_validate: layers
            .iter()
            .any(|layer| layer.layer_name_as_c_str() == Ok(instance::VALIDATION_LAYER)),
        layers: layers
            .iter()
            .map(|layer| (text(layer.layer_name_as_c_str()), version(layer.spec_version)))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use vk::PhysicalDeviceType as Kind;

    use super::*;
    use crate::Tier;

    fn machine() -> Vec<AdapterInfo> {
        let devices =
            [("llvmpipe", Kind::CPU), ("Intel Xe", Kind::INTEGRATED_GPU), ("RTX 4090", Kind::DISCRETE_GPU)];
        let info = |(index, (name, kind)): (usize, (&str, Kind))| AdapterInfo {
            index,
            name: name.into(),
            kind,
            driver: String::new(),
            api_version: String::new(),
            memory: 0,
            missing: Vec::new(),
            missing_for_hardware_tier: Vec::new(),
        };
        devices.into_iter().enumerate().map(info).collect()
    }

    #[test]
    fn a_discrete_device_comes_first_unless_it_lacks_a_feature() {
        let mut devices = machine();
        assert_eq!(best(&devices, None), Ok(2));
        devices[2].missing.push("VK_KHR_dynamic_rendering".into());
        assert_eq!(best(&devices, None), Ok(1));
        assert!(best(&devices, Some("rtx")).unwrap_err().to_string().contains("VK_KHR_dynamic_rendering"));
    }

    #[test]
    fn the_tier_follows_the_device_unless_one_is_asked_for() {
        let [software, _, mut card] = machine().try_into().unwrap();
        assert_eq!(Tier::for_device(&software, None), Ok(Tier::Software));
        assert_eq!(Tier::for_device(&software, Some(Tier::Hardware)), Ok(Tier::Hardware));
        assert_eq!(Tier::for_device(&card, None), Ok(Tier::Hardware));
        card.missing_for_hardware_tier.push("drawIndirectCount");
        assert_eq!(Tier::for_device(&card, None), Ok(Tier::Software));
        let refusal = Tier::for_device(&card, Some(Tier::Hardware)).unwrap_err().to_string();
        assert!(refusal.contains("drawIndirectCount") && refusal.contains("RTX 4090"), "{refusal}");
    }

    #[test]
    fn a_device_is_named_by_index_or_part_of_its_name() {
        assert_eq!(
            ["0", "INTEL", "4090"].map(|wanted| best(&machine(), Some(wanted))),
            [Ok(0), Ok(1), Ok(2)]
        );
        assert!(best(&machine(), Some("7")).unwrap_err().to_string().contains("1: Intel Xe"));
    }
}
