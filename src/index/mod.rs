//! The stored index: immutable segments under one small manifest. docs/index-format.md has the bytes.

mod blob;
mod builder;
mod bytes;
mod derived;
mod dictionary;
mod disk;
mod folder;
mod in_memory;
mod interner;
mod inverter;
mod lock;
mod manifest;
mod merge;
mod packed;
mod paged;
mod postings;
mod record;
mod scratch;
mod segment;
mod segment_file;
mod segment_writer;
mod snapshot;
mod stats;
#[cfg(test)]
mod tests;
mod vocabulary;
mod writer;
mod zone;

pub(crate) use folder::Index;
pub(crate) use postings::{Cursor, END, Impact, Impacts, Positions, TermInfo};
pub(crate) use scratch::remove_temporary_indexes;
pub(crate) use segment::Segment;
pub(crate) use snapshot::Snapshot;
pub(crate) use stats::DocStats;
pub(crate) use vocabulary::TermStats;
pub(crate) use writer::{Added, DEFAULT_MEMORY_BUDGET, Writer};
pub(crate) use zone::Zone;

/// A document's number in one [`Snapshot`]. Numbers rise in load order.
pub(crate) type DocId = u32;
