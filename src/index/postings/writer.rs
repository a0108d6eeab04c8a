//! Encoding postings, one term after another.

use super::impacts::{Front, Impact};
use super::{BLOCK, RARE, TermInfo, roaring_view};
use crate::error::{Error, Result};
use crate::index::packed::pack;
use crate::index::paged::PagedWriter;

#[derive(Default)]
pub(in crate::index) struct PostingsWriter {
    /// Of each document's text.
    lengths: Vec<u32>,
    mean_length: f32,
    docs: Vec<u32>,
    cf: u64,
    /// The open block: each frequency less one, and the gaps between positions.
    block_frequencies: Vec<u32>,
    block_gaps: Vec<u32>,
    block_front: Front,
    term_front: Front,
    table: Vec<u8>,
    frequencies: Vec<u8>,
    positions: Vec<u8>,
    scratch: Vec<u8>,
}

impl PostingsWriter {
    pub fn new(lengths: Vec<u32>) -> Self {
        let total: u64 = lengths.iter().copied().map(u64::from).sum();
        Self { mean_length: 1.0 + total as f32 / lengths.len().max(1) as f32, lengths, ..Self::default() }
    }

    /// Adds the term's next document, whose first position and the gaps to its others `fill` appends.
    #[inline]
    pub fn push(&mut self, doc: u32, fill: impl FnOnce(&mut Vec<u32>)) {
        if self.block_frequencies.len() == BLOCK {
            self.close_block();
        }
        let before = self.block_gaps.len();
        fill(&mut self.block_gaps);
        self.block_frequencies.push(((self.block_gaps.len() - before) as u32).saturating_sub(1));
        self.docs.push(doc);
    }

    fn close_block(&mut self) {
        if self.docs.len() > RARE as usize {
            let docs = &self.docs[self.docs.len() - self.block_frequencies.len()..];
            for (&doc, &more) in docs.iter().zip(&self.block_frequencies) {
                self.block_front.add(Impact { tf: more + 1, length: self.lengths[doc as usize] });
            }
            self.term_front.absorb(&self.block_front);
            let row = [docs[docs.len() - 1], self.frequencies.len() as u32, self.positions.len() as u32];
            self.table.extend(row.into_iter().flat_map(u32::to_le_bytes));
            self.table.extend(self.block_front.take(self.mean_length).bytes());
        }
        self.cf += self.block_gaps.len() as u64;
        pack(&mut self.frequencies, &self.block_frequencies);
        pack(&mut self.positions, &self.block_gaps);
        self.block_frequencies.clear();
        self.block_gaps.clear();
    }

    /// Writes the term, unless it had no documents, and makes ready for the next.
    pub fn finish_term(&mut self, out: &mut PagedWriter) -> Result<Option<TermInfo>> {
        if self.docs.is_empty() {
            return Ok(None);
        }
        self.close_block();
        let df = self.docs.len() as u32;
        if df > RARE {
            roaring_view::serialize(&mut self.scratch, &self.docs);
            self.table.extend(self.term_front.take(self.mean_length).bytes());
        } else {
            (1..self.docs.len()).rev().for_each(|at| self.docs[at] -= self.docs[at - 1]);
            pack(&mut self.scratch, &self.docs);
        }
        let length =
            |bytes: usize| u32::try_from(bytes).map_err(|_| Error::input("one word's postings exceed 4 GB"));
        let info = TermInfo {
            df,
            cf: std::mem::take(&mut self.cf),
            at: out.position(),
            docs_length: length(self.scratch.len())?,
            frequencies_length: length(self.table.len() + self.frequencies.len())?,
            positions_length: length(self.positions.len())?,
        };
        for part in [&mut self.scratch, &mut self.table, &mut self.frequencies, &mut self.positions] {
            out.write(part)?;
            part.clear();
        }
        self.docs.clear();
        Ok(Some(info))
    }
}
