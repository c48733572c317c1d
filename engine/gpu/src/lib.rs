//! Longshot's Vulkan backend.
