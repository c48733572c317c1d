//! The renderer, driven by plain deltas under the validation layer.
#![cfg(test)]

mod culling;
mod geometry;
mod light;
mod meshes;
mod pictures;
mod reference;
mod residency;
mod shadows;
mod stage;
