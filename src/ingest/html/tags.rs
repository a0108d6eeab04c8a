//! Counting a page's start tags by name and set of classes.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use compact_str::{CompactString, CompactStringExt};
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::ingest::TagCount;

/// Few pages have more kinds of tag than this.
const USUAL_KINDS: usize = 100;
const BARE_SLOTS: usize = 64;

pub(super) struct TagCounter {
    counts: Vec<TagCount>,
    /// Each pair of a name and classes that has been met, as written and as sorted.
    spellings: HashTable<Spelling>,
    bytes: Vec<u8>,
    /// Most tags have a short name and no class. Each slot has the last such name that fell there, and its place.
    bare: [(u64, usize); BARE_SLOTS],
    hasher: RandomState,
}

struct Spelling {
    hash: u64,
    /// In [`TagCounter::bytes`].
    name: Range<usize>,
    classes: Range<usize>,
    /// In [`TagCounter::counts`].
    place: usize,
}

impl Default for TagCounter {
    fn default() -> Self {
        let (counts, spellings) = (Vec::with_capacity(USUAL_KINDS), HashTable::with_capacity(USUAL_KINDS));
        Self {
            counts,
            spellings,
            bytes: Vec::with_capacity(32 * USUAL_KINDS),
            bare: [(0, 0); BARE_SLOTS],
            hasher: RandomState::default(),
        }
    }
}

impl TagCounter {
    pub(super) fn add(&mut self, name: &[u8], classes: &[u8]) {
        let is_bare = classes.is_empty() && name.len() < size_of::<u64>();
        let place = if is_bare { self.place_of_bare(name) } else { self.place_of(name, classes) };
        self.counts[place].count += 1;
    }

    #[inline]
    fn place_of_bare(&mut self, name: &[u8]) -> usize {
        let key = name.iter().fold(1, |key, &byte| key << 8 | u64::from(byte));
        let slot = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - BARE_SLOTS.ilog2())) as usize;
        if self.bare[slot].0 != key {
            self.bare[slot] = (key, self.place_of(name, b""));
        }
        self.bare[slot].1
    }

    #[inline]
    fn place_of(&mut self, name: &[u8], classes: &[u8]) -> usize {
        let hash = self.hasher.hash_one((name, classes));
        let is_same = |known: &Spelling| {
            self.bytes[known.name.clone()] == *name && self.bytes[known.classes.clone()] == *classes
        };
        match self.spellings.find(hash, is_same) {
            Some(known) => known.place,
            None => self.learn(hash, name, classes),
        }
    }

    #[cold]
    fn learn(&mut self, hash: u64, name: &[u8], classes: &[u8]) -> usize {
        let class = sorted(&text(classes));
        let place = if class.as_bytes() == classes {
            self.counts.push(TagCount { tag: text(name).into(), class, count: 0 });
            self.counts.len() - 1
        } else {
            self.place_of(name, class.as_bytes())
        };
        let [name, classes] = [name, classes].map(|part| {
            self.bytes.extend_from_slice(part);
            self.bytes.len() - part.len()..self.bytes.len()
        });
        self.spellings.insert_unique(hash, Spelling { hash, name, classes, place }, |known| known.hash);
        place
    }

    pub(super) fn finish(self) -> Vec<TagCount> {
        self.counts
    }
}

/// As `from_utf8_lossy`, which is slower on the sound text that nearly all is.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}

fn sorted(classes: &str) -> CompactString {
    if !classes.bytes().any(|byte| byte.is_ascii_whitespace()) {
        return classes.into();
    }
    let mut set: Vec<&str> = classes.split_ascii_whitespace().collect();
    set.sort_unstable();
    set.dedup();
    set.join_compact(" ")
}
