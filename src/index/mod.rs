//! The stored index.
