//! Ranked retrieval.
