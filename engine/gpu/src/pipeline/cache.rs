//! The driver's pipeline cache, kept on disk.
//!
//! Drivers have been known to crash on a damaged cache, so the file starts with a hash of the rest, and the
//! driver's own header is held against the device before the driver sees it.

use std::path::{Path, PathBuf};
use std::{fs, io, sync::Arc};

use ash::vk;
use longshot_files::Output;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::device::{Device, Owned};

pub(super) struct DiskCache {
    pub(super) raw: Owned<vk::PipelineCache>,
    file: Option<PathBuf>,
    loaded_hash: u64,
}

impl DiskCache {
    pub(super) fn open(device: &Arc<Device>, folder: Option<&Path>) -> Result<Self> {
        let properties = &device.adapter.properties;
        let name = format!("pipelines-{:04x}-{:04x}.bin", properties.vendor_id, properties.device_id);
        let file = folder.map(|folder| folder.join(name));
        let data = file.as_deref().and_then(read).filter(|data| is_for(properties, data)).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&data);
        // SAFETY: the data is empty, or is what this driver wrote.
        let raw = device.own("Pipeline cache", unsafe { device.raw.create_pipeline_cache(&info, None) }?);
        Ok(Self { raw, file, loaded_hash: xxh3_64(&data) })
    }
}

impl Drop for DiskCache {
    fn drop(&mut self) {
        let device = self.raw.device();
        let Some(file) = self.file.as_ref().filter(|_| device.check_alive().is_ok()) else { return };
        // SAFETY: the cache is alive.
        let Ok(data) = (unsafe { device.raw.get_pipeline_cache_data(*self.raw) }) else { return };
        if xxh3_64(&data) != self.loaded_hash
            && let Err(error) = write(file, &data)
        {
            tracing::debug!("{}: {error}", file.display());
        }
    }
}

fn read(file: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(file).ok()?;
    match bytes.split_first_chunk() {
        Some((hash, data)) if u64::from_le_bytes(*hash) == xxh3_64(data) => Some(data.to_vec()),
        _ => {
            let aside = file.with_extension("bin.corrupt");
            _ = fs::rename(file, &aside);
            tracing::warn!("The pipeline cache was damaged, and has been set aside as {}", aside.display());
            None
        }
    }
}

fn write(file: &Path, data: &[u8]) -> io::Result<()> {
    longshot_files::write(Output::scratch(file), &[&xxh3_64(data).to_le_bytes(), data].concat())
}

/// Whether `data` has the header of this device and driver version.
fn is_for(device: &vk::PhysicalDeviceProperties, data: &[u8]) -> bool {
    let version = vk::PipelineCacheHeaderVersion::ONE.as_raw() as u32;
    let words = [32, version, device.vendor_id, device.device_id].map(u32::to_le_bytes);
    data.starts_with(&[words.as_flattened(), &device.pipeline_cache_uuid].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_file_is_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("pipelines.bin");
        write(&file, b"compiled").unwrap();
        assert_eq!(read(&file).unwrap(), b"compiled");
        let mut bytes = fs::read(&file).unwrap();
        bytes[10] ^= 1;
        fs::write(&file, bytes).unwrap();
        assert_eq!(read(&file), None);
        assert!(!file.exists() && folder.path().join("pipelines.bin.corrupt").exists());
    }

    #[test]
    fn another_driver_s_data_is_not_used() {
        let mut device = vk::PhysicalDeviceProperties { vendor_id: 7, device_id: 9, ..Default::default() };
        let data = [[32_u32, 1, 7, 9].map(u32::to_le_bytes).as_flattened(), &[0; 20]].concat();
        assert!(is_for(&device, &data));
        device.pipeline_cache_uuid[3] = 1;
        assert!(!is_for(&device, &data) && !is_for(&device, &[]));
    }
}
