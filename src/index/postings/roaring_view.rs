//! A serialised roaring bitmap, read where it lies, so that a cursor touches only the blocks it needs.
//!
//! The bytes are roaring's portable format with no run containers: a cookie, a count, each container's
//! key and size, each container's offset, then the containers.

use crate::index::bytes::{tail, u16_at, u32_at, u64_at};

const COOKIE: u32 = 12346;
/// A larger container is a bitmap, and any other a sorted array.
const LARGEST_ARRAY: usize = 4096;
const BITMAP_WORDS: usize = 1024;

/// Writes sorted documents as `RoaringBitmap::serialize_into` would, without building the bitmap.
pub(super) fn serialize(out: &mut Vec<u8>, docs: &[u32]) {
    let containers: Vec<&[u32]> = docs.chunk_by(|a, b| a >> 16 == b >> 16).collect();
    out.extend([COOKIE, containers.len() as u32].into_iter().flat_map(u32::to_le_bytes));
    for container in &containers {
        out.extend(
            [(container[0] >> 16) as u16, (container.len() - 1) as u16]
                .into_iter()
                .flat_map(u16::to_le_bytes),
        );
    }
    let mut offset = 8 + 8 * containers.len();
    for container in &containers {
        out.extend((offset as u32).to_le_bytes());
        offset += 2 * container.len().min(LARGEST_ARRAY);
    }
    for container in containers {
        if container.len() <= LARGEST_ARRAY {
            out.extend(container.iter().flat_map(|&doc| (doc as u16).to_le_bytes()));
        } else {
            let mut bits = [0u8; 8 * BITMAP_WORDS];
            container.iter().for_each(|&doc| bits[usize::from(doc as u16) / 8] |= 1 << (doc % 8));
            out.extend(bits);
        }
    }
}

/// Moves forwards only.
#[derive(Clone, Default)]
pub(super) struct RoaringView<'a> {
    bytes: &'a [u8],
    containers: usize,
    container: usize,
    /// How many documents the containers before the current one hold.
    before: usize,
}

impl<'a> RoaringView<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, containers: (u32_at(bytes, 4) as usize).min(bytes.len() / 8), container: 0, before: 0 }
    }

    /// Fills `out` with the documents from the one at `ordinal`, which is the first at or after `from`.
    #[inline]
    pub fn read(&mut self, mut ordinal: usize, from: u32, mut out: &mut [u32]) {
        while !out.is_empty()
            && let Some(Container { high, size, content }) = self.advance_to(ordinal)
        {
            let skipped = ordinal.saturating_sub(self.before);
            let (now, later) = out.split_at_mut(out.len().min(size - skipped));
            if size <= LARGEST_ARRAY {
                for (doc, low) in now.iter_mut().zip(tail(content, 2 * skipped).as_chunks().0) {
                    *doc = high | u32::from(u16::from_le_bytes(*low));
                }
            } else {
                read_bits(content, high, from.saturating_sub(high) as usize, now);
            }
            ordinal += now.len();
            out = later;
        }
    }

    /// How many documents there are from the one at `ordinal` (and `from`) to just before `target`, and
    /// whether `target` is one. `None` unless one bitmap container has them all.
    #[inline]
    pub fn probe(&mut self, ordinal: usize, from: u32, target: u32) -> Option<(usize, bool)> {
        let Container { high, size, content } = self.advance_to(ordinal)?;
        if size <= LARGEST_ARRAY || target & !0xffff != high {
            return None;
        }
        let (first, bit) = (from.saturating_sub(high) as usize, (target - high) as usize);
        let word = |at: usize| {
            u64_at(content, 8 * at) & if at == first / 64 { u64::MAX << (first % 64) } else { u64::MAX }
        };
        let whole_words: u32 = (first / 64..bit / 64).map(|at| word(at).count_ones()).sum();
        let (last, own) = (word(bit / 64), 1 << (bit % 64));
        Some(((whole_words + (last & (own - 1)).count_ones()) as usize, last & own != 0))
    }

    /// The container that holds the document at `ordinal`.
    #[inline]
    fn advance_to(&mut self, ordinal: usize) -> Option<Container<'a>> {
        while self.container < self.containers {
            let header = 8 + 4 * self.container;
            let size = usize::from(u16_at(self.bytes, header + 2)) + 1;
            if ordinal < self.before + size {
                let content = tail(self.bytes, u32_at(self.bytes, header + 4 * self.containers) as usize);
                return Some(Container { high: u32::from(u16_at(self.bytes, header)) << 16, size, content });
            }
            self.before += size;
            self.container += 1;
        }
        None
    }
}

struct Container<'a> {
    /// The upper half of each of its documents.
    high: u32,
    size: usize,
    content: &'a [u8],
}

#[inline]
fn read_bits(bitmap: &[u8], high: u32, first_bit: usize, out: &mut [u32]) {
    let mut at = first_bit / 64;
    let mut word = u64_at(bitmap, 8 * at) & (u64::MAX << (first_bit % 64));
    for doc in out {
        while word == 0 {
            at += 1;
            if at >= BITMAP_WORDS {
                return;
            }
            word = u64_at(bitmap, 8 * at);
        }
        *doc = high | (64 * at as u32 + word.trailing_zeros());
        word &= word - 1;
    }
}
