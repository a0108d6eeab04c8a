//! The append-only log of what happened to URLs.
//!
//! It is a run of blocks: a version byte, a 32-bit length, and that many bytes of LZ4, which hold JSON lines.

use std::io::{self, Read};

use super::{Entry, VERSION, damaged, too_new};
use crate::crawl::store::{Attachments, Store};
use crate::error::Result;

const NAME: &str = "crawl-journal";
const BLOCK: usize = 256 << 10;

/// The entries that have not been handed to the store yet.
#[derive(Default)]
pub(crate) struct Journal {
    lines: Vec<u8>,
}

impl Journal {
    pub(crate) fn write(&mut self, entry: &Entry, store: &mut dyn Store) -> Result<()> {
        serde_json::to_writer(&mut self.lines, entry).map_err(|cause| damaged(NAME, cause))?;
        self.lines.push(b'\n');
        if self.lines.len() < BLOCK { Ok(()) } else { self.flush(store) }
    }

    pub(crate) fn flush(&mut self, store: &mut dyn Store) -> Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        let packed = lz4_flex::compress_prepend_size(&self.lines);
        self.lines.clear();
        store.append(NAME, &[&[VERSION][..], &(packed.len() as u32).to_le_bytes(), &packed].concat())
    }

    /// The committed entries, oldest first.
    pub(crate) fn replay(saved: &dyn Attachments) -> Result<Replay> {
        Ok(Replay { blocks: saved.open(NAME)?, lines: Vec::new(), read: 0 })
    }
}

pub(crate) struct Replay {
    blocks: Box<dyn Read>,
    lines: Vec<u8>,
    read: usize,
}

impl Replay {
    pub(crate) fn next(&mut self) -> Result<Option<Entry>> {
        if self.read == self.lines.len() && !self.next_block()? {
            return Ok(None);
        }
        let rest = &self.lines[self.read..];
        let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
        self.read += length;
        serde_json::from_slice(&rest[..length]).map_err(|cause| damaged(NAME, cause))
    }

    fn next_block(&mut self) -> Result<bool> {
        let mut take = |count: u32| -> Result<Vec<u8>> {
            let mut bytes = Vec::new();
            let read = self.blocks.by_ref().take(count.into()).read_to_end(&mut bytes);
            read.map(|_| bytes).map_err(|cause| damaged(NAME, cause))
        };
        let length = match take(5)?[..] {
            [] => return Ok(false),
            [VERSION, a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            [version, _, _, _, _] => return Err(too_new(NAME, version)),
            _ => return Err(damaged(NAME, io::ErrorKind::UnexpectedEof)),
        };
        self.lines =
            lz4_flex::decompress_size_prepended(&take(length)?).map_err(|cause| damaged(NAME, cause))?;
        self.read = 0;
        Ok(true)
    }
}
