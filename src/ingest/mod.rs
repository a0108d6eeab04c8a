//! Bytes to documents.

pub(crate) mod address;
pub(crate) mod charset;
pub(crate) mod coding;
mod document;
pub(crate) mod html;
mod input;
pub(crate) mod judged;
mod links;
pub(crate) mod load;
mod records;
pub(crate) mod table;
#[cfg(test)]
mod tests;
pub(crate) mod textfile;
pub(crate) mod warc;

pub(crate) use document::{Document, Meta, TagCount};
pub(crate) use links::{Link, Links};
pub(crate) use load::linked_file_exists;
