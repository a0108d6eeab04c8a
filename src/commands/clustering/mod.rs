//! Commands for clustering.
