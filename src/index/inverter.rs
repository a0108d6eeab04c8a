//! Turning documents into postings in memory.
//!
//! Each token is only appended, as its term's number, to one long stream. A counting sort inverts the
//! stream when the segment is written. Growing a list for each term instead costs an allocation per term
//! and a cache miss per token.

use std::ops::Range;
use std::sync::Arc;

use super::bytes::{Reader, put_varint};
use super::interner::{Interner, Known};
use super::segment_writer::TermsWriter;
use super::stats::DocStats;
use super::zone::{Zone, is_stop_key, sites};
use crate::error::Result;
use crate::ingest::Document;

/// In the stream, a position that holds no word.
const GAP: u32 = u32::MAX;
/// Tokens go through each step in batches, so that their cache misses overlap.
const BATCH: usize = 512;
/// One place in this many of the stream has its stretch noted.
const SIGNPOST: usize = 64;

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

/// The part of the stream that is one zone of one document.
#[derive(Clone, Copy)]
struct Stretch {
    start: u32,
    end: u32,
    doc: u32,
}

/// Both tallies note the last stretch that had them, counted from 1.
#[derive(Clone, Copy, Default)]
struct WordTally {
    stretch: u32,
    df: u32,
}

#[derive(Clone, Copy, Default)]
struct TermTally {
    stretch: u32,
    tf: u32,
    occurrences: u32,
    stop: bool,
}

pub(super) struct Inverter {
    interner: Interner,
    stream: Vec<u32>,
    stretches: Vec<Stretch>,
    words: Vec<WordTally>,
    terms: Vec<TermTally>,
    /// The terms of the current stretch in order of first appearance, less stop words once it has ended.
    touched: Vec<u32>,
    /// For each document: a count, then that many terms with their frequencies.
    vectors: Vec<u8>,
    doc: u32,
    spans: Vec<Range<usize>>,
    batch: Vec<Known>,
}

impl Inverter {
    pub fn new(interner: Interner) -> Self {
        let (stream, stretches, words, terms, touched, vectors, doc, spans, batch) = Default::default();
        Self { interner, stream, stretches, words, terms, touched, vectors, doc, spans, batch }
    }

    /// Counts the sorted copy of the stream too, which writing will need.
    pub fn memory(&self) -> usize {
        self.interner.memory() + 8 * self.stream.len() + self.vectors.len()
    }

    pub fn add(&mut self, document: &Document) -> DocStats {
        let [(_, text), others @ ..] = zones(document);
        let mut stats = self.add_text(&text);
        stats.links = document.links.iter().filter(|link| !link.to.is_empty()).count() as u32;
        [stats.title_length, stats.heading_length, _] =
            others.map(|(zone, texts)| self.add_zone(zone, &texts).length);
        let start = self.stream.len();
        for site in document.url.iter().flat_map(|url| sites(url)) {
            let term = self.interner.terms.number(&Zone::Site.key(&site, false));
            self.grow_tallies();
            self.terms[term as usize].occurrences += 1;
            self.stream.push(term);
        }
        self.end_stretch(start);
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
        let (analyzer, start) = (Arc::clone(&self.interner.analyzer), self.stream.len());
        let mut stats = DocStats::default();
        for (number, text) in texts.iter().enumerate() {
            let (mut tokens, before) = (analyzer.tokens(text), self.stream.len());
            while self.add_batch(zone, text, tokens.by_ref().take(BATCH)) == BATCH {}
            if self.stream.len() > before {
                stats.tokens += (self.stream.len() - before) as u32;
                self.stream.push(GAP);
            }
            if number == 0 {
                stats.body_start = (self.stream.len() - start) as u32;
            }
        }
        self.end_stretch(start);
        self.touched.retain(|&term| !self.terms[term as usize].stop);
        stats.length = self.touched.iter().map(|&term| self.terms[term as usize].tf).sum();
        stats
    }

    /// Gives the number of tokens.
    fn add_batch(&mut self, zone: Zone, text: &str, tokens: impl Iterator<Item = Range<usize>>) -> usize {
        self.spans.clear();
        self.spans.extend(tokens);
        self.batch.clear();
        self.interner.look_up(zone, text, &self.spans, &mut self.batch);
        self.grow_tallies();
        self.stream.extend(self.batch.iter().map(|known| known.term));

        // Whether a word is new to a document cannot be predicted, so nothing here branches on it.
        let (stretch, mut touched) = (self.stretches.len() as u32 + 1, self.touched.len());
        self.touched.resize(touched + self.batch.len(), 0);
        for known in &self.batch {
            let word = &mut self.words[known.word as usize];
            word.df += u32::from(std::mem::replace(&mut word.stretch, stretch) != stretch);
            let term = &mut self.terms[known.term as usize];
            let is_new = std::mem::replace(&mut term.stretch, stretch) != stretch;
            term.tf = std::hint::select_unpredictable(is_new, 0, term.tf) + 1;
            term.occurrences += 1;
            self.touched[touched] = known.term;
            touched += usize::from(is_new);
        }
        self.touched.truncate(touched);
        self.batch.len()
    }

    fn grow_tallies(&mut self) {
        self.words.resize(self.interner.words.len(), WordTally::default());
        let new_terms = self.terms.len() as u32..self.interner.terms.len() as u32;
        let stops = new_terms.map(|term| is_stop_key(self.interner.terms.get(term)));
        self.terms.extend(stops.map(|stop| TermTally { stop, ..TermTally::default() }));
    }

    fn end_stretch(&mut self, start: usize) {
        if self.stream.len() > start {
            self.stretches.push(Stretch {
                start: start as u32,
                end: self.stream.len() as u32,
                doc: self.doc,
            });
        }
    }

    /// Writes the postings and the words. Gives the documents' vectors, and the interner for the next segment.
    pub fn write(mut self, out: &mut TermsWriter) -> Result<(Vectors, Interner)> {
        self.grow_tallies();
        let Interner { words, terms, .. } = &self.interner;
        for word in words.sorted(|word| self.words[word].df > 0) {
            out.words.push_number(words.get(word), self.words[word as usize].df);
        }
        let order = terms.sorted(|term| self.terms[term].occurrences > 0);
        let (places, mut ends) = self.sort_stream(&order);
        let signposts = self.signposts();
        let mut start = 0;
        for term in order {
            let end = ends[term as usize] as usize;
            let mut places = &places[std::mem::replace(&mut start, end)..end];
            while let Some(&first) = places.first() {
                let nearby = &self.stretches[signposts[first as usize / SIGNPOST] as usize..];
                let Some(stretch) = nearby.iter().find(|stretch| stretch.end > first) else { break };
                out.postings.push(stretch.doc, |gaps| {
                    let mut before = stretch.start;
                    while let [place, rest @ ..] = places
                        && *place < stretch.end
                    {
                        gaps.push(place - std::mem::replace(&mut before, *place));
                        places = rest;
                    }
                });
            }
            // The term's end is not needed again, so its slot takes its ordinal.
            ends[term as usize] = out.finish_term(terms.get(term))?.unwrap_or_default();
        }
        Ok((Vectors { bytes: self.vectors, at: 0, ordinals: ends }, self.interner))
    }

    /// The stream's places grouped by term in the order given, and where each term's group ends.
    fn sort_stream(&self, order: &[u32]) -> (Vec<u32>, Vec<u32>) {
        let (mut next, mut total) = (vec![0; self.terms.len()], 0);
        for &term in order {
            next[term as usize] = total;
            total += self.terms[term as usize].occurrences;
        }
        let mut places = vec![0; total as usize];
        for (&term, place) in self.stream.iter().zip(0..).filter(|(term, _)| **term != GAP) {
            places[next[term as usize] as usize] = place;
            next[term as usize] += 1;
        }
        (places, next)
    }

    fn signposts(&self) -> Vec<u32> {
        let mut signposts = Vec::new();
        for (stretch, number) in self.stretches.iter().zip(0..) {
            signposts.resize((stretch.end as usize).div_ceil(SIGNPOST), number);
        }
        signposts
    }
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
