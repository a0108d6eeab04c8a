//! Counting a page's start tags by name and set of classes.

use std::hash::BuildHasher;
use std::ops::Range;

use compact_str::{CompactString, CompactStringExt};
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::ingest::TagCount;

/// Few pages have more kinds of tag than this.
const USUAL_KINDS: usize = 100;

pub(super) struct TagCounter {
    counts: Vec<TagCount>,
    /// Each pair of a name and classes that has been met, as written and as sorted.
    spellings: HashTable<Spelling>,
    bytes: Vec<u8>,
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
            bytes: Vec::with_capacity(16 * USUAL_KINDS),
            hasher: RandomState::default(),
        }
    }
}

impl TagCounter {
    pub(super) fn add(&mut self, name: &[u8], classes: &[u8]) {
        let place = self.place_of(name, classes);
        self.counts[place].count += 1;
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
        let class = sorted(&String::from_utf8_lossy(classes));
        let place = if class.as_bytes() == classes {
            self.counts.push(TagCount { tag: String::from_utf8_lossy(name).into(), class, count: 0 });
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

fn sorted(classes: &str) -> CompactString {
    if !classes.bytes().any(|byte| byte.is_ascii_whitespace()) {
        return classes.into();
    }
    let mut set: Vec<&str> = classes.split_ascii_whitespace().collect();
    set.sort_unstable();
    set.dedup();
    set.join_compact(" ")
}
