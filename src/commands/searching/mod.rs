//! Commands for searching.
