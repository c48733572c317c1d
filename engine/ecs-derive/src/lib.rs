//! Derive macros for Longshot's reflected components.
