//! The examples of `editor/app/examples`, each run as the program that it is.

mod importer;
mod notes;
mod passes;
mod ruler;
mod surfaces;
mod world;
