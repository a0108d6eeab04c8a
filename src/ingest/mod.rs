//! Bytes to documents.

mod document;

pub(crate) use document::{Document, Link, Meta, TagCount};
