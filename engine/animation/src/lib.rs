//! Clocks, tracks, camera rigs, skeletal poses and state machines.
