//! A 3D scene and camera editor, and the engine under it.
