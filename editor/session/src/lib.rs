//! The editor without its window: document, history, selection, camera, tools and commands.
