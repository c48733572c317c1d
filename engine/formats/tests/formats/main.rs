//! Files that these tests write themselves, read through the public interface.
#![allow(clippy::unwrap_used)]

mod archives;
mod capture_files;
mod captures;
mod classic;
mod collada;
mod collect;
mod damage;
mod export;
mod fbx;
mod fixtures;
mod gltf;
mod gltf_extensions;
mod images;
mod motion;
mod plugins;
mod support;
mod three_mf;
mod usd;
