//! Numbers for the words and terms that a writer has met.
//!
//! Folding and stemming a token cost more than all the rest of indexing it, so each is done once, and
//! remembered from one segment to the next.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use hashbrown::HashTable;

use super::dictionary::head;
use super::zone::Zone;
use crate::text::Analyzer;

/// What a token, word or term costs in tables besides its own bytes, roughly.
const ENTRY_BYTES: usize = 40;

/// What a token comes to.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub word: u32,
    pub term: u32,
}

/// Keys numbered from 0, in one allocation.
#[derive(Default)]
pub(super) struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each key's number, with enough of its hash to grow the table without reading the key.
    table: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Keys {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u8] {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.bytes[start..self.ends[number as usize]]
    }

    pub fn number(&mut self, key: &[u8]) -> u32 {
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(key) as u32;
        let found = self.table.find(widen(hash), |&(number, known)| known == hash && self.get(number) == key);
        if let Some(&(number, _)) = found {
            return number;
        }
        let number = self.ends.len() as u32;
        self.bytes.extend_from_slice(key);
        self.ends.push(self.bytes.len());
        self.table.insert_unique(widen(hash), (number, hash), |&(_, hash)| widen(hash));
        number
    }

    /// The numbers that are `wanted`, by key. Comparing heads first spares most visits to the keys.
    pub fn sorted(&self, wanted: impl Fn(usize) -> bool) -> Vec<u32> {
        let numbers = (0..self.len() as u32).filter(|&number| wanted(number as usize));
        let mut entries: Vec<(u64, u32)> = numbers.map(|number| (head(self.get(number)), number)).collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.get(a.1).cmp(self.get(b.1))));
        entries.into_iter().map(|(_, number)| number).collect()
    }

    fn memory(&self) -> usize {
        self.bytes.len() + ENTRY_BYTES * self.len()
    }
}

#[derive(Default)]
struct TokenCache {
    short: HashMap<(u64, u64), Known>,
    long: HashMap<Box<str>, Known>,
}

pub(super) struct Interner {
    pub analyzer: Arc<Analyzer>,
    pub words: Keys,
    pub terms: Keys,
    term_of_word: Vec<u32>,
    caches: [TokenCache; Zone::COUNT],
    cache_bytes: usize,
}

impl Interner {
    pub fn new(analyzer: Arc<Analyzer>) -> Self {
        let (words, terms, caches) = Default::default();
        Self { analyzer, words, terms, term_of_word: Vec::new(), caches, cache_bytes: 0 }
    }

    pub fn memory(&self) -> usize {
        self.words.memory() + self.terms.memory() + self.cache_bytes
    }

    /// Appends what each of these tokens of `text` comes to.
    pub fn look_up(&mut self, zone: Zone, text: &str, spans: &[Range<usize>], out: &mut Vec<Known>) {
        for span in spans {
            let cache = &self.caches[zone as usize];
            let short = short_key(text.as_bytes(), span);
            let cached = match &short {
                Some(key) => cache.short.get(key),
                None => cache.long.get(&text[span.clone()]),
            };
            out.push(match cached {
                Some(&known) => known,
                None => self.learn(zone, &text[span.clone()], short),
            });
        }
    }

    #[inline(never)]
    fn learn(&mut self, zone: Zone, token: &str, short: Option<(u64, u64)>) -> Known {
        let normalized = self.analyzer.normalize(token);
        let word = self.words.number(&zone.key(&normalized, false));
        if word as usize == self.term_of_word.len() {
            let term = self.analyzer.term(&normalized);
            self.term_of_word.push(self.terms.number(&zone.key(&term.text, term.stop)));
        }
        let (known, cache) =
            (Known { word, term: self.term_of_word[word as usize] }, &mut self.caches[zone as usize]);
        match short {
            Some(key) => cache.short.insert(key, known),
            None => cache.long.insert(token.into(), known),
        };
        self.cache_bytes += ENTRY_BYTES + token.len();
        known
    }
}

/// A token of up to 16 bytes as two numbers, which hash and compare far faster than a string.
#[inline]
fn short_key(text: &[u8], span: &Range<usize>) -> Option<(u64, u64)> {
    let unused = 16usize.checked_sub(span.len())?;
    let window = text[span.start..].first_chunk().copied().unwrap_or_else(|| {
        let mut window = [0; 16];
        window[..span.len()].copy_from_slice(&text[span.clone()]);
        window
    });
    let key = u128::from_le_bytes(window) & (u128::MAX >> (8 * unused));
    Some((key as u64, (key >> 64) as u64))
}
