//! Boolean retrieval.
