//! Bytes to documents.

pub(crate) mod address;
pub(crate) mod charset;
mod document;
pub(crate) mod html;
mod input;
pub(crate) mod textfile;

pub(crate) use document::{Document, Link, Meta, TagCount};
