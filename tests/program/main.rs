//! Tests of the built program, a module for each topic.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod command_line;
mod faults;
mod panels;
mod precision;
mod window;
