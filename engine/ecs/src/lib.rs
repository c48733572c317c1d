//! A flecs-style world over hecs.
