//! The engine's clustering.
