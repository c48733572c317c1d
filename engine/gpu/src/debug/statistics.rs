//! Counts of what lives on the device.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What device memory holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryKind {
    /// Vertices and indices.
    Geometry,
    /// Other buffers: instances, materials.
    Data,
    /// Images that are only uploaded and sampled.
    Textures,
    /// Images that passes write.
    Targets,
    /// Mapped memory for staging, transient data and readback.
    Transfer,
}

const KINDS: [MemoryKind; 5] =
    [MemoryKind::Geometry, MemoryKind::Data, MemoryKind::Textures, MemoryKind::Targets, MemoryKind::Transfer];

/// A snapshot of the device's counters. Dropped objects count until they are destroyed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Live Vulkan objects.
    pub objects: u64,
    /// Bytes sent to buffers and images so far. Transient data does not count.
    pub uploaded_bytes: u64,
    /// Submissions so far.
    pub submissions: u64,
    bytes: [u64; KINDS.len()],
}

impl Statistics {
    /// Bytes in use, by kind.
    pub fn memory(&self) -> impl Iterator<Item = (MemoryKind, u64)> + use<> {
        KINDS.into_iter().zip(self.bytes)
    }

    /// Bytes in use.
    pub fn total_memory(&self) -> u64 {
        self.bytes.iter().sum()
    }
}

#[derive(Default)]
pub(crate) struct Counters {
    objects: AtomicU64,
    uploaded: AtomicU64,
    submissions: AtomicU64,
    bytes: [AtomicU64; KINDS.len()],
}

impl Counters {
    pub(crate) fn created(&self) {
        self.objects.fetch_add(1, Relaxed);
    }

    pub(crate) fn destroyed(&self) {
        self.objects.fetch_sub(1, Relaxed);
    }

    pub(crate) fn uploaded(&self, bytes: u64) {
        self.uploaded.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn submitted(&self) {
        self.submissions.fetch_add(1, Relaxed);
    }

    pub(crate) fn allocated(&self, kind: MemoryKind, bytes: u64) {
        self.bytes[kind as usize].fetch_add(bytes, Relaxed);
    }

    pub(crate) fn freed(&self, kind: MemoryKind, bytes: u64) {
        self.bytes[kind as usize].fetch_sub(bytes, Relaxed);
    }

    pub(crate) fn snapshot(&self) -> Statistics {
        Statistics {
            objects: self.objects.load(Relaxed),
            uploaded_bytes: self.uploaded.load(Relaxed),
            submissions: self.submissions.load(Relaxed),
            bytes: self.bytes.each_ref().map(|bytes| bytes.load(Relaxed)),
        }
    }
}
