//! The engine's loading.
