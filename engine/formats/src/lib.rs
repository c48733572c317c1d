//! Model and image files in and out.
