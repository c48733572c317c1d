//! Tests of the built program, a module for each topic.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod captures;
mod command_line;
mod delivery;
mod examples;
mod exposure;
mod faults;
mod film;
mod grade;
mod imports;
mod keys;
mod lamps;
mod large_scenes;
mod lens;
mod library;
mod materials;
mod navigation;
mod outputs;
mod panels;
mod picking;
mod planets;
mod precision;
mod queries;
mod samples;
mod sealed_room;
mod structure;
mod traced;
mod water;
mod window;
