//! The words in a stretch of plain ASCII, found as bits. A loop over characters mispredicts at each word's end.

use std::ops::Range;

const WIDTH: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct PlainRun {
    origin: usize,
    /// A bit for the first byte of each word, and for the byte after its last.
    starts: u64,
    ends: u64,
}

impl PlainRun {
    /// The words from `origin`, which is inside none, up to any byte that the tokenizer's rules must judge.
    pub fn of(text: &[u8], origin: usize) -> Self {
        let Some(block) = text[origin..].first_chunk::<WIDTH>().filter(|block| block[1].is_ascii()) else {
            return Self { origin, ..Self::default() };
        };
        let letters =
            bits(block, |byte| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10));
        let special = bits(block, |byte| (byte >= 0x80) | (byte == b'+') | (byte == b'#') | (byte == b'\''));
        let before_special = special.wrapping_sub(1) & !special;
        Self { origin, starts: letters & !(letters << 1), ends: !letters & letters << 1 & before_special }
    }

    /// Where its last word ends.
    pub fn end(&self) -> usize {
        self.origin + self.ends.checked_ilog2().unwrap_or(0) as usize
    }
}

impl Iterator for PlainRun {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        if self.ends == 0 {
            return None;
        }
        let [start, end] = [&mut self.starts, &mut self.ends].map(|bits| {
            let lowest = bits.trailing_zeros() as usize;
            *bits &= bits.wrapping_sub(1);
            self.origin + lowest
        });
        Some(start..end)
    }
}

/// A bit for each byte that passes `test`, which has no branch, so that many are tested at once.
#[inline(always)]
fn bits(block: &[u8; WIDTH], test: impl Fn(u8) -> bool) -> u64 {
    // Multiplying by it gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; WIDTH];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(test(byte));
    }
    let eights =
        flags.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56);
    eights.rev().fold(0, |all, eight| all << 8 | eight)
}
