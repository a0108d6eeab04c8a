//! Measures of retrieval quality.
