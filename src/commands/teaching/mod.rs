//! Commands for teaching.
