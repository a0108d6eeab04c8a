//! Tests of teaching.
