//! Walking one term's postings in one segment.

use super::impacts::{Impact, Impacts};
use super::roaring_view::RoaringView;
use super::{BLOCK, RARE, ROW, TermInfo};
use crate::index::bytes::{tail, u32_at};
use crate::index::packed::{Packed, Run, Runs};

/// The document of a cursor that has run out.
pub(crate) const END: u32 = u32::MAX;

/// After this many looks into a block, it is cheaper to have decoded it.
const MOST_PROBES: u8 = 4;

/// Starts on the first posting and moves forwards only. Documents are numbered within the segment, and
/// deleted ones are among them.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    df: u32,
    last_in_segment: u32,
    bitmap: RoaringView<'a>,
    /// Empty for a rare term.
    table: &'a [[u8; ROW]],
    frequencies: &'a [u8],
    positions: &'a [u8],
    bound: Impacts,
    /// The block that `docs` holds, and how many postings it has.
    block: usize,
    size: usize,
    docs: [u32; BLOCK],
    at: usize,
    block_frequencies: Packed<'a>,
    /// The block that `peek` last found.
    peeked: usize,
    /// A view for looking into that block, and how often that has been done.
    probing: RoaringView<'a>,
    probes: u8,
    /// The running sum of the frequencies of `summed_block`, which is where each document's positions end.
    ends: [u32; BLOCK],
    summed_block: usize,
    block_gaps: Runs<'a>,
}

impl<'a> Cursor<'a> {
    /// `bytes` are those of [`TermInfo::extent`].
    pub(in crate::index) fn new(bytes: &'a [u8], info: &TermInfo, segment_size: u32) -> Self {
        let after_docs = tail(bytes, info.docs_length as usize);
        let mut cursor = Self {
            df: info.df,
            last_in_segment: segment_size.saturating_sub(1),
            bitmap: RoaringView::default(),
            table: &[],
            frequencies: after_docs,
            positions: tail(after_docs, info.frequencies_length as usize),
            bound: Impacts::of(&[]),
            block: 0,
            size: 0,
            docs: [END; BLOCK],
            at: 0,
            block_frequencies: Packed::default(),
            peeked: 0,
            probing: RoaringView::new(bytes),
            probes: 0,
            ends: [0; BLOCK],
            summed_block: usize::MAX,
            block_gaps: Runs::default(),
        };
        if info.df > RARE {
            let table_length = (info.df as usize).div_ceil(BLOCK) * ROW;
            let (table, rest) = after_docs.split_at_checked(table_length).unwrap_or_default();
            (cursor.bitmap, cursor.table) = (RoaringView::new(bytes), table.as_chunks().0);
            (cursor.bound, cursor.frequencies) = (Impacts::read(rest), tail(rest, Impacts::BYTES));
            cursor.load(0);
        } else {
            cursor.size = info.df as usize;
            cursor.block_frequencies = Packed::new(after_docs, cursor.size);
            let docs = &mut cursor.docs[..cursor.size];
            Packed::new(bytes, docs.len()).read(0, docs);
            docs.iter_mut().fold(0u32, |before, doc| {
                *doc = before.saturating_add(*doc).min(cursor.last_in_segment);
                *doc
            });
            let most = info.cf.saturating_sub(u64::from(info.df) - 1).clamp(1, u32::MAX.into());
            cursor.bound = Impacts::of(&[Impact { tf: most as u32, length: 0 }]);
        }
        cursor
    }

    #[inline]
    pub fn doc(&self) -> u32 {
        self.docs[self.at % BLOCK]
    }

    /// Moves to the next document and gives it.
    #[inline]
    pub fn advance(&mut self) -> u32 {
        self.at += 1;
        if self.at >= self.size {
            self.load(self.block + 1);
        }
        self.doc()
    }

    /// Moves to the first document at or after `target`, unless it is there already, and gives it.
    #[inline]
    pub fn seek(&mut self, target: u32) -> u32 {
        if self.doc() >= target {
            return self.doc();
        }
        if self.advance() >= target {
            return self.doc();
        }
        while self.docs[self.size.wrapping_sub(1) % BLOCK] < target {
            self.load(self.block_with(self.block + 1, target));
        }
        // Halving without branches; the places past the block's size hold END.
        let mut at = 0;
        for step in [64, 32, 16, 8, 4, 2, 1] {
            at += std::hint::select_unpredictable(self.docs[(at + step - 1) % BLOCK] < target, step, 0);
        }
        self.at = at;
        self.doc()
    }

    /// The term's frequency in the current document.
    #[inline]
    pub fn tf(&self) -> u32 {
        self.block_frequencies.get(self.at).saturating_add(1)
    }

    /// Moves past the next document up to `last` whose frequency is over `tf`, and gives both; or else
    /// past all up to `last`.
    #[inline]
    pub fn take_more_frequent(&mut self, tf: u32, last: u32) -> Option<(u32, u32)> {
        while self.doc() <= last && self.at < self.size {
            let doc_at = |at: usize| self.docs[at % BLOCK];
            // Frequencies are stored less one.
            let (at, stored) =
                self.block_frequencies.find(self.at, tf, |at| at >= self.size || doc_at(at) > last);
            if let Some(stored) = stored {
                let doc = doc_at(at);
                self.at = at;
                self.advance();
                return Some((doc, stored.saturating_add(1)));
            }
            self.at = at;
            if at >= self.size {
                self.load(self.block + 1);
            }
        }
        None
    }

    /// The documents from the current one to the end of its block. Empty at the end.
    #[inline]
    pub fn block_docs(&self) -> &[u32] {
        self.docs.get(self.at..self.size).unwrap_or_default()
    }

    /// Bounds all of the postings.
    pub fn impacts(&self) -> Impacts {
        self.bound
    }

    /// The last document and the bounds of the block that would hold `target`, without decoding it or
    /// moving; [`END`] and no impacts if `target` is past the last. Targets must not go down.
    #[inline]
    pub fn peek(&mut self, target: u32) -> (u32, Impacts) {
        self.find_block(target);
        match (self.table.get(self.peeked), self.block_docs().last()) {
            (Some(row), _) => (u32_at(row, 0), Impacts::read(&row[12..])),
            (None, Some(&last)) if last >= target => (last, self.bound),
            _ => (END, Impacts::of(&[])),
        }
    }

    /// The frequency in `target`, or 0. As for [`Cursor::peek`], targets must not go down. The cursor may
    /// move as far as `target`.
    #[inline]
    pub fn tf_in(&mut self, target: u32) -> u32 {
        if self.docs[BLOCK - 1] < target
            && let Some(tf) = self.probe(target)
        {
            return tf;
        }
        if self.seek(target) == target { self.tf() } else { 0 }
    }

    /// Reads one frequency of a later block, where that needs no decoding.
    fn probe(&mut self, target: u32) -> Option<u32> {
        self.find_block(target);
        self.probes = self.probes.saturating_add(1);
        let row = self.table.get(self.peeked).filter(|_| self.probes <= MOST_PROBES)?;
        let (place, is_there) =
            self.probing.probe(self.peeked * BLOCK, self.start_of(self.peeked), target)?;
        Some(if is_there { self.frequencies_of(self.peeked, row).get(place).saturating_add(1) } else { 0 })
    }

    #[inline]
    fn find_block(&mut self, target: u32) {
        let block = self.block_with(self.peeked.max(self.block), target);
        if block != self.peeked {
            (self.peeked, self.probes) = (block, 0);
        }
    }

    /// Replaces `out` with the term's positions in the current document.
    pub fn positions(&mut self, out: &mut Vec<u32>) {
        self.gaps().running_sums(out);
    }

    /// The same, for a caller that may not need them all. For either, the cursor must have been opened
    /// with positions.
    #[inline]
    pub fn lazy_positions(&mut self) -> Positions<'a> {
        Positions { gaps: self.gaps(), position: 0 }
    }

    /// The first position and the gaps to the others.
    #[inline]
    pub(in crate::index) fn gaps(&mut self) -> Run<'a> {
        if self.summed_block != self.block {
            self.sum_frequencies();
        }
        let start = if self.at == 0 { 0 } else { self.ends[(self.at - 1) % BLOCK] };
        self.block_gaps.run(start as usize, self.ends[self.at % BLOCK] as usize)
    }

    #[inline(never)]
    fn sum_frequencies(&mut self) {
        self.summed_block = self.block;
        self.block_frequencies.read(0, &mut self.ends[..self.size]);
        let mut sum = 0u32;
        for end in &mut self.ends[..self.size] {
            sum = sum.wrapping_add(*end).wrapping_add(1);
            *end = sum;
        }
        let offset = self.table.get(self.block).map_or(0, |row| u32_at(row, 8));
        self.block_gaps = Runs::new(Packed::new(tail(self.positions, offset as usize), sum as usize));
    }

    /// The first block from `from` on that ends at or after `target`.
    #[inline]
    fn block_with(&self, from: usize, target: u32) -> usize {
        let rows = self.table.get(from..).unwrap_or_default();
        let is_before = |row: &[u8; ROW]| u32_at(row, 0) < target;
        let mut reach = 1;
        while reach <= rows.len() && is_before(&rows[reach - 1]) {
            reach *= 2;
        }
        from + reach / 2 + rows[reach / 2..rows.len().min(reach - 1)].partition_point(is_before)
    }

    fn load(&mut self, block: usize) {
        (self.block, self.at) = (block.min(self.table.len().max(1)), 0);
        let Some(row) = self.table.get(block) else {
            (self.size, self.docs) = (0, [END; BLOCK]);
            return;
        };
        let (from, size) = (self.start_of(block), self.size_of(block));
        let (docs, unused) = self.docs.split_at_mut(size);
        self.bitmap.read(block * BLOCK, from, docs);
        docs.iter_mut().for_each(|doc| *doc = self.last_in_segment.min(*doc));
        unused.fill(END);
        (self.size, self.block_frequencies) = (size, self.frequencies_of(block, row));
    }

    /// This and the next two take a block that the table has.
    fn start_of(&self, block: usize) -> u32 {
        block.checked_sub(1).map_or(0, |before| u32_at(&self.table[before], 0).saturating_add(1))
    }

    fn size_of(&self, block: usize) -> usize {
        (self.df as usize - block * BLOCK).min(BLOCK)
    }

    fn frequencies_of(&self, block: usize, row: &[u8; ROW]) -> Packed<'a> {
        Packed::new(tail(self.frequencies, u32_at(row, 4) as usize), self.size_of(block))
    }
}

/// A term's positions in one document, in order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Positions<'a> {
    gaps: Run<'a>,
    position: u32,
}

impl Iterator for Positions<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.position = self.position.wrapping_add(self.gaps.next()?);
        Some(self.position)
    }
}
