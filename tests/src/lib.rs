//! Drives the built program: command line, windows, pictures and benchmarks.
