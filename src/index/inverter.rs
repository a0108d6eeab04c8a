//! Turning documents into postings in memory, a token at a time.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::bytes::{Reader, put_varint};
use super::dictionary::head;
use super::segment_writer::TermsWriter;
use super::stats::DocStats;
use super::zone::{Zone, sites};
use crate::error::Result;
use crate::ingest::Document;
use crate::text::Analyzer;

/// What a new token, word or term costs in its maps and lists, roughly.
const ENTRY_BYTES: usize = 100;
const NO_DOC: u32 = u32::MAX;

/// The texts of a document that are analysed, by zone. A gap of one position follows each that has words.
pub(super) fn zones(document: &Document) -> [(Zone, Vec<&str>); 4] {
    let headings = document.headings.iter().filter_map(|heading| document.text.get(heading.clone()));
    let path = document.meta.file.is_some().then_some(document.id.as_str());
    [
        (Zone::Text, vec![&document.title, &document.text]),
        (Zone::Title, vec![&document.title]),
        (Zone::Heading, headings.collect()),
        (Zone::Url, document.url.as_deref().or(path).into_iter().collect()),
    ]
}

/// What a token comes to. Remembering it spares folding and stemming, which cost more than all the rest.
#[derive(Clone, Copy)]
struct Known {
    word: u32,
    term: u32,
}

#[derive(Default)]
struct TokenCache {
    short: HashMap<(u64, u64), Known>,
    long: HashMap<Box<str>, Known>,
}

struct Word {
    last_doc: u32,
    df: u32,
}

struct Postings {
    /// For each document: a zero, the gap from the one before, and each position's gap plus one.
    bytes: Vec<u8>,
    last_doc: u32,
    last_position: u32,
    tf: u32,
    stop: bool,
}

pub(super) struct Inverter {
    analyzer: Arc<Analyzer>,
    caches: [TokenCache; Zone::COUNT],
    word_numbers: HashMap<Vec<u8>, Known>,
    term_numbers: HashMap<Vec<u8>, u32>,
    words: Vec<Word>,
    terms: Vec<Postings>,
    /// The terms of the current zone, less stop words, in order of first appearance.
    touched: Vec<u32>,
    /// For each document: a count, then that many terms with their frequencies.
    vectors: Vec<u8>,
    doc: u32,
    bytes_used: usize,
}

impl Inverter {
    pub fn new(analyzer: Arc<Analyzer>) -> Self {
        Self {
            analyzer,
            caches: Default::default(),
            word_numbers: HashMap::default(),
            term_numbers: HashMap::default(),
            words: Vec::new(),
            terms: Vec::new(),
            touched: Vec::new(),
            vectors: Vec::new(),
            doc: 0,
            bytes_used: 0,
        }
    }

    pub fn memory(&self) -> usize {
        self.bytes_used + self.vectors.len()
    }

    pub fn add(&mut self, document: &Document) -> DocStats {
        let [(_, text), others @ ..] = zones(document);
        let mut stats = self.add_text(&text);
        stats.links = document.links.iter().filter(|link| !link.to.is_empty()).count() as u32;
        [stats.title_length, stats.heading_length, _] =
            others.map(|(zone, texts)| self.add_zone(zone, &texts).length);
        for site in document.url.iter().flat_map(|url| sites(url)) {
            let term = self.term_number(Zone::Site.key(&site, false), false);
            self.post(term, 0);
        }
        self.doc += 1;
        stats
    }

    /// Adds a document that is only some texts, all of them its body.
    pub fn add_texts(&mut self, texts: &[&str]) -> DocStats {
        let stats = self.add_text(texts);
        self.doc += 1;
        DocStats { body_start: 0, ..stats }
    }

    fn add_text(&mut self, texts: &[&str]) -> DocStats {
        let mut stats = self.add_zone(Zone::Text, texts);
        stats.distinct = self.touched.len() as u32;
        put_varint(&mut self.vectors, stats.distinct.into());
        for &term in &self.touched {
            let tf = self.terms[term as usize].tf;
            put_varint(&mut self.vectors, term.into());
            put_varint(&mut self.vectors, tf.into());
            stats.max_tf = stats.max_tf.max(tf);
            if tf > 1 {
                let log = f64::from(tf).ln();
                stats.log_tf_sum += log;
                stats.log_tf_squares += log * log;
            }
        }
        stats
    }

    fn add_zone(&mut self, zone: Zone, texts: &[&str]) -> DocStats {
        self.touched.clear();
        let analyzer = Arc::clone(&self.analyzer);
        let (mut stats, mut position) = (DocStats::default(), 0);
        for (number, text) in texts.iter().enumerate() {
            let start = position;
            for span in analyzer.tokens(text) {
                let known = self.known(zone, text, span);
                let word = &mut self.words[known.word as usize];
                word.df += u32::from(word.last_doc != self.doc);
                word.last_doc = self.doc;
                self.post(known.term, position);
                position += 1;
            }
            stats.tokens += position - start;
            position += u32::from(position > start);
            if number == 0 {
                stats.body_start = position;
            }
        }
        stats.length = self.touched.iter().map(|&term| self.terms[term as usize].tf).sum();
        stats
    }

    #[inline]
    fn post(&mut self, term: u32, position: u32) {
        let postings = &mut self.terms[term as usize];
        let capacity = postings.bytes.capacity();
        if postings.last_doc != self.doc {
            postings.bytes.push(0);
            put_varint(&mut postings.bytes, self.doc.wrapping_sub(postings.last_doc).into());
            (postings.last_doc, postings.last_position, postings.tf) = (self.doc, 0, 0);
            if !postings.stop {
                self.touched.push(term);
            }
        }
        put_varint(&mut postings.bytes, u64::from(position - postings.last_position) + 1);
        postings.last_position = position;
        postings.tf += 1;
        self.bytes_used += postings.bytes.capacity() - capacity;
    }

    #[inline]
    fn known(&mut self, zone: Zone, text: &str, span: Range<usize>) -> Known {
        let cache = &self.caches[zone as usize];
        let short = short_key(text.as_bytes(), &span);
        let cached = match &short {
            Some(key) => cache.short.get(key),
            None => cache.long.get(&text[span.clone()]),
        };
        match cached {
            Some(&known) => known,
            None => self.learn(zone, &text[span], short),
        }
    }

    #[inline(never)]
    fn learn(&mut self, zone: Zone, token: &str, short: Option<(u64, u64)>) -> Known {
        let word = self.analyzer.normalize(token);
        let key = zone.key(&word, false);
        let known = self.word_numbers.get(&key).copied().unwrap_or_else(|| {
            let term = self.analyzer.term(&word);
            let term = self.term_number(zone.key(&term.text, term.stop), term.stop);
            let known = Known { word: self.words.len() as u32, term };
            self.words.push(Word { last_doc: NO_DOC, df: 0 });
            self.word_numbers.insert(key, known);
            known
        });
        let cache = &mut self.caches[zone as usize];
        match short {
            Some(key) => cache.short.insert(key, known),
            None => cache.long.insert(token.into(), known),
        };
        self.bytes_used += ENTRY_BYTES + 2 * token.len();
        known
    }

    fn term_number(&mut self, key: Vec<u8>, stop: bool) -> u32 {
        *self.term_numbers.entry(key).or_insert_with(|| {
            self.terms.push(Postings { bytes: Vec::new(), last_doc: NO_DOC, last_position: 0, tf: 0, stop });
            self.bytes_used += ENTRY_BYTES;
            self.terms.len() as u32 - 1
        })
    }

    /// Writes the postings and the words, and gives what is needed for the documents' vectors.
    pub fn write(mut self, out: &mut TermsWriter) -> Result<Vectors> {
        for (_, key, known) in sorted(&self.word_numbers) {
            out.words.push_number(key, self.words[known.word as usize].df);
        }
        let mut ordinals = vec![0; self.terms.len()];
        for (_, key, term) in sorted(&self.term_numbers) {
            let bytes = std::mem::take(&mut self.terms[term as usize].bytes);
            let (mut reader, mut doc) = (Reader(&bytes[1..]), NO_DOC);
            while let Some(gap) = reader.varint() {
                doc = doc.wrapping_add(gap as u32);
                out.postings.push(doc, |gaps| {
                    while let Some(gap @ 1..) = reader.varint() {
                        gaps.push(gap as u32 - 1);
                    }
                });
            }
            ordinals[term as usize] = out.finish_term(key)?.unwrap_or_default();
        }
        Ok(Vectors { bytes: self.vectors, at: 0, ordinals })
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

/// By key. Comparing heads first spares most visits to the keys themselves.
fn sorted<T: Copy>(map: &HashMap<Vec<u8>, T>) -> Vec<(u64, &[u8], T)> {
    let mut entries: Vec<_> = map.iter().map(|(key, &value)| (head(key), key.as_slice(), value)).collect();
    entries.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)));
    entries
}

pub(super) struct Vectors {
    bytes: Vec<u8>,
    at: usize,
    ordinals: Vec<u32>,
}

impl Vectors {
    /// Replaces the lists with the next document's term ordinals and frequencies.
    pub fn next(&mut self, ordinals: &mut Vec<u32>, frequencies: &mut Vec<u32>) {
        let mut reader = Reader(&self.bytes[self.at..]);
        let mut number = || reader.varint().unwrap_or_default() as u32;
        ordinals.clear();
        frequencies.clear();
        for _ in 0..number() {
            ordinals.push(self.ordinals[number() as usize]);
            frequencies.push(number());
        }
        self.at = self.bytes.len() - reader.0.len();
    }
}
