//! Tests of the scene file.
