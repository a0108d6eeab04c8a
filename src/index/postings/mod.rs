//! One term's documents, frequencies and positions in one segment.
//!
//! The three lie one after another. Documents are a roaring bitmap, and the other two are bit-packed
//! in blocks of 128 documents, under a table that lets a cursor skip blocks. A rare term is too short
//! to repay a bitmap's header or a table, so it has packed gaps and one bare block.

mod cursor;
mod impacts;
mod roaring_view;
mod writer;

pub(crate) use cursor::{Cursor, END, Positions};
pub(crate) use impacts::{Impact, Impacts};
pub(super) use writer::PostingsWriter;

use super::bytes::{Reader, put_varint};
use super::paged::Extent;

const BLOCK: usize = 128;
/// The most documents that a rare term has.
const RARE: u32 = 32;
/// A block's row in the table: its last document, where its frequencies and positions start, its impacts.
const ROW: usize = 12 + Impacts::BYTES;

/// A term's entry in a segment's dictionary. Its counts include deleted documents.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TermInfo {
    pub df: u32,
    pub cf: u64,
    at: u64,
    docs_length: u32,
    frequencies_length: u32,
    positions_length: u32,
}

impl TermInfo {
    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        let lengths = [self.docs_length, self.frequencies_length, self.positions_length].map(u64::from);
        [self.df.into(), self.cf, self.at]
            .into_iter()
            .chain(lengths)
            .for_each(|number| put_varint(out, number));
    }

    #[inline]
    pub(super) fn decode(mut value: Reader<'_>) -> Option<Self> {
        Some(Self {
            df: value.number().filter(|&df| df > 0)?,
            cf: value.varint()?,
            at: value.varint()?,
            docs_length: value.number()?,
            frequencies_length: value.number()?,
            positions_length: value.number()?,
        })
    }

    /// Where the roaring bitmap is, unless the term is rare.
    pub(super) fn bitmap(&self) -> Option<Extent> {
        (self.df > RARE).then_some(Extent { at: self.at, length: self.docs_length.into() })
    }

    pub(super) fn extent(&self, with_positions: bool) -> Extent {
        let positions = if with_positions { self.positions_length } else { 0 };
        let length = u64::from(self.docs_length) + u64::from(self.frequencies_length) + u64::from(positions);
        Extent { at: self.at, length }.padded()
    }
}
