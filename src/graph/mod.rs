//! The link graph.
