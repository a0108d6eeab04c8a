//! Bit-packed integers that can be read from any place without decoding what comes before.
//!
//! Values go in frames of 32, each as wide as its largest: first a width byte per frame, then the frames.

use super::bytes::{tail, u64_at};

const FRAME: usize = 32;

/// Reading loads 8 bytes at a time, so this many must follow the last value.
pub(super) const PADDING: u64 = 8;

pub(super) fn pack(out: &mut Vec<u8>, values: &[u32]) {
    let widths_at = out.len();
    let width_of =
        |frame: &[u32]| (32 - frame.iter().fold(0, |all, value| all | value).leading_zeros()) as u8;
    out.extend(values.chunks(FRAME).map(width_of));
    for (number, frame) in values.chunks(FRAME).enumerate() {
        let width = u32::from(out[widths_at + number]);
        let (mut buffer, mut at) = ([0u8; 4 * FRAME + 8], 0);
        let (mut pending, mut bits) = (0u64, 0);
        for &value in frame {
            pending |= u64::from(value) << bits;
            bits += width;
            buffer[at..at + 8].copy_from_slice(&pending.to_le_bytes());
            at += (bits / 8) as usize;
            pending >>= bits & !7;
            bits &= 7;
        }
        out.extend_from_slice(&buffer[..at + usize::from(bits > 0)]);
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Packed<'a> {
    widths: &'a [u8],
    frames: &'a [u8],
}

impl<'a> Packed<'a> {
    /// The `count` values that `bytes` starts with.
    #[inline]
    pub fn new(bytes: &'a [u8], count: usize) -> Self {
        let (widths, frames) = bytes.split_at_checked(count.div_ceil(FRAME)).unwrap_or_default();
        Self { widths, frames }
    }

    /// Whether the bytes held as many values as was claimed.
    pub fn holds(&self, count: usize) -> bool {
        count <= self.widths.len() * FRAME
    }

    #[inline]
    fn bit_of(&self, index: usize) -> usize {
        let frame = (index / FRAME).min(self.widths.len());
        let before: u32 = self.widths[..frame].iter().fold(0, |sum, &width| sum.wrapping_add(width.into()));
        before as usize * FRAME + index % FRAME * self.width(frame)
    }

    #[inline]
    fn width(&self, frame: usize) -> usize {
        usize::from(self.widths.get(frame).map_or(0, |&width| width.min(32)))
    }

    #[inline]
    fn value_at(&self, bit: usize, width: usize) -> u32 {
        ((u64_at(self.frames, bit / 8) >> (bit % 8)) & ((1 << width) - 1)) as u32
    }

    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        self.value_at(self.bit_of(index), self.width(index / FRAME))
    }

    /// Fills `out` with the values from `index` on.
    #[inline]
    pub fn read(&self, mut index: usize, mut out: &mut [u32]) {
        let mut bit = self.bit_of(index);
        while !out.is_empty() {
            let width = self.width(index / FRAME);
            let (now, later) = out.split_at_mut(out.len().min(FRAME - index % FRAME));
            for value in now.iter_mut() {
                *value = self.value_at(bit, width);
                bit += width;
            }
            index += now.len();
            out = later;
        }
    }

    /// The place and value of the first from `index` on that is at least `least`; or else the place at
    /// which `is_end` first holds.
    #[inline]
    pub fn find(&self, mut index: usize, least: u32, is_end: impl Fn(usize) -> bool) -> (usize, Option<u32>) {
        let mut bit = self.bit_of(index);
        loop {
            let (width, frame_end) = (self.width(index / FRAME), (index / FRAME + 1) * FRAME);
            if u64::from(least) >> width > 0 && !is_end(frame_end - 1) {
                (bit, index) = (bit + (frame_end - index) * width, frame_end);
                continue;
            }
            while index < frame_end {
                if is_end(index) {
                    return (index, None);
                }
                match self.value_at(bit, width) {
                    value if value >= least => return (index, Some(value)),
                    _ => (bit, index) = (bit + width, index + 1),
                }
            }
        }
    }

    /// What follows the `count` values.
    pub fn rest(&self, count: usize) -> &'a [u8] {
        tail(self.frames, self.bit_of(count).div_ceil(8))
    }
}

/// Hands out runs of values from rising places, each found from where the last began.
#[derive(Clone, Copy, Default)]
pub(super) struct Runs<'a> {
    packed: Packed<'a>,
    frame: usize,
    frame_bit: usize,
}

impl<'a> Runs<'a> {
    pub fn new(packed: Packed<'a>) -> Self {
        Self { packed, frame: 0, frame_bit: 0 }
    }

    /// Empty if the bytes do not hold that many.
    #[inline]
    pub fn run(&mut self, start: usize, end: usize) -> Run<'a> {
        if start >= end || !self.packed.holds(end) {
            return Run::default();
        }
        while self.frame < start / FRAME {
            self.frame_bit += FRAME * self.packed.width(self.frame);
            self.frame += 1;
        }
        let width = self.packed.width(self.frame);
        Run { packed: self.packed, index: start, end, bit: self.frame_bit + start % FRAME * width, width }
    }
}

/// Values that are unpacked only as far as they are wanted.
#[derive(Clone, Copy, Default)]
pub(super) struct Run<'a> {
    packed: Packed<'a>,
    index: usize,
    end: usize,
    bit: usize,
    width: usize,
}

impl Run<'_> {
    /// Replaces `out` with the sum of the values so far, at each of them.
    #[inline]
    pub fn running_sums(self, out: &mut Vec<u32>) {
        let (Self { packed, mut index, end, mut bit, .. }, mut sum) = (self, 0u32);
        out.clear();
        while index < end {
            let (width, count) = (packed.width(index / FRAME), (FRAME - index % FRAME).min(end - index));
            out.extend((0..count).map(|place| {
                sum = sum.wrapping_add(packed.value_at(bit + place * width, width));
                sum
            }));
            (index, bit) = (index + count, bit + count * width);
        }
    }
}

impl Iterator for Run<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        if self.index == self.end {
            return None;
        }
        let value = self.packed.value_at(self.bit, self.width);
        self.bit += self.width;
        self.index += 1;
        if self.index.is_multiple_of(FRAME) {
            self.width = self.packed.width(self.index / FRAME);
        }
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_slice_reads_back() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let widest = random.u32(0..=32);
            let values: Vec<u32> =
                (0..random.usize(1..150)).map(|_| (random.u64(..) >> 32 >> (32 - widest)) as u32).collect();
            let mut bytes = Vec::new();
            pack(&mut bytes, &values);
            bytes.extend([0xff; PADDING as usize]);
            let packed = Packed::new(&bytes, values.len());
            let from = random.usize(..values.len());
            let mut read = vec![0; values.len() - from];
            packed.read(from, &mut read);
            assert_eq!((packed.get(from), read.as_slice()), (values[from], &values[from..]));
            assert_eq!(Runs::new(packed).run(from, values.len()).collect::<Vec<_>>(), read);
            let least = values[random.usize(..values.len())].saturating_add(random.u32(..2));
            let place = (from..values.len()).find(|&at| values[at] >= least);
            let expected = (place.unwrap_or(values.len()), place.map(|at| values[at]));
            assert_eq!(packed.find(from, least, |at| at >= values.len()), expected);
            assert_eq!(packed.rest(values.len()), [0xff; PADDING as usize]);
        }
    }
}
