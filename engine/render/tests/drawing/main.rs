//! The renderer, driven by plain deltas under the validation layer.
#![cfg(test)]

mod air;
mod captures;
mod culling;
#[cfg(feature = "shader-reload")]
mod custom;
mod exposure;
mod geometry;
mod indirect;
mod inspect;
mod lamps;
mod layers;
mod light;
mod meshes;
mod penumbras;
mod pictures;
mod pipelines;
mod rays;
mod reference;
mod residency;
mod shadows;
mod stage;
mod temporal;
mod textures;
mod tiles;
mod tracing;
