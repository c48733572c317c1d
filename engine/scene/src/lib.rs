//! Authored components, CPU assets, ray queries, the scene file and extraction.
