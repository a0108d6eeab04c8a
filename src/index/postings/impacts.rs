//! Bounds on what a block of postings can score, which let top-k ranking skip it.

use crate::index::bytes::u16_at;

/// A frequency in a document of some length.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Impact {
    pub tf: u32,
    /// Of the document's text, in words that are not stop words.
    pub length: u32,
}

const MOST: usize = 6;

/// A few impacts such that every posting is matched or beaten on both counts by one of them. So their
/// best score bounds any score that rises with frequency and falls with length.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Impacts([u8; Impacts::BYTES]);

impl Impacts {
    pub(super) const BYTES: usize = 4 * MOST;

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Impact> {
        let impact = move |number: usize| Impact {
            tf: match u16_at(&self.0, 4 * number) {
                u16::MAX => u32::MAX,
                tf => tf.into(),
            },
            length: u16_at(&self.0, 4 * number + 2).into(),
        };
        (0..MOST).map(impact).take_while(|impact| impact.tf > 0)
    }

    #[inline]
    pub(super) fn read(bytes: &[u8]) -> Self {
        Self(bytes.first_chunk().copied().unwrap_or_default())
    }

    pub(super) fn bytes(self) -> [u8; Self::BYTES] {
        self.0
    }

    pub(super) fn of(impacts: &[Impact]) -> Self {
        let mut bytes = [0; Self::BYTES];
        for (slot, impact) in bytes.chunks_mut(4).zip(impacts) {
            let [tf, length] =
                [impact.tf, impact.length].map(|n| u16::try_from(n).unwrap_or(u16::MAX).to_le_bytes());
            slot.copy_from_slice(&[tf[0], tf[1], length[0], length[1]]);
        }
        Self(bytes)
    }
}

/// The impacts seen so far that no other beats, by rising frequency and so by rising length.
#[derive(Default)]
pub(super) struct Front(Vec<Impact>);

impl Front {
    #[inline]
    pub fn add(&mut self, new: Impact) {
        let at = self.0.iter().position(|old| old.tf >= new.tf).unwrap_or(self.0.len());
        if self.0.get(at).is_none_or(|old| old.length > new.length) {
            self.0.insert(at, new);
            self.0.retain(|old| *old == new || old.tf > new.tf || old.length < new.length);
        }
    }

    pub fn absorb(&mut self, other: &Front) {
        other.0.iter().for_each(|&impact| self.add(impact));
    }

    /// Empties the front. Where it is too long, joins the neighbours whose joint bound scores least.
    pub fn take(&mut self, mean_length: f32) -> Impacts {
        let joint = |pair: &[Impact]| Impact { tf: pair[1].tf, length: pair[0].length };
        let promise = |impact: Impact| impact.tf as f32 / (mean_length + 3.0 * impact.length as f32);
        while self.0.len() > MOST {
            let promises = self.0.windows(2).map(joint).map(promise).enumerate();
            let at = promises.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at);
            self.0[at] = joint(&self.0[at..]);
            self.0.remove(at + 1);
        }
        let impacts = Impacts::of(&self.0);
        self.0.clear();
        impacts
    }
}
