//! A snapshot's terms and words across its segments. Deleted documents count for nothing.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;

use super::DocId;
use super::postings::{END, TermInfo};
use super::segment::Segment;
use super::snapshot::Snapshot;
use super::zone::{Zone, term_of_key};
use crate::error::Result;
use crate::text::Term;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TermStats {
    pub term: Term,
    pub df: u64,
    pub cf: u64,
}

impl Snapshot {
    /// The live documents that hold a term.
    pub fn docs(&self, zone: Zone, term: &Term) -> Result<RoaringBitmap> {
        let key = zone.key(&term.text, term.stop);
        let mut all = RoaringBitmap::new();
        for segment in self.segments() {
            let Some(info) = segment.file.term_info(&key)? else { continue };
            let mut docs = segment.file.docs(&info)?;
            if !segment.deleted.is_empty() {
                docs -= &segment.deleted;
            }
            if segment.base == 0 {
                all = docs;
            } else {
                segment.file.sound(all.append(docs.iter().map(|doc| segment.base + doc)).ok())?;
            }
        }
        Ok(all)
    }

    /// A term's document frequency and collection frequency.
    pub fn frequencies(&self, zone: Zone, term: &Term) -> Result<(u64, u64)> {
        self.segments().iter().try_fold((0, 0), |(df, cf): (u64, u64), segment| {
            let here =
                segment.term_info(zone, term)?.map_or(Ok((0, 0)), |info| segment.live_frequencies(&info))?;
            Ok((df + here.0, cf.saturating_add(here.1)))
        })
    }

    pub fn df(&self, zone: Zone, term: &Term) -> Result<u64> {
        Ok(self.frequencies(zone, term)?.0)
    }

    /// Each live document that holds a term, with the term's positions in it.
    pub fn postings(&self, zone: Zone, term: &Term) -> Result<Vec<(DocId, Vec<u32>)>> {
        let mut postings = Vec::new();
        for segment in self.segments() {
            let Some(info) = segment.term_info(zone, term)? else { continue };
            let mut cursor = segment.cursor_with_positions(&info)?;
            while cursor.doc() != END {
                if !segment.deleted.contains(cursor.doc()) {
                    let mut positions = Vec::new();
                    cursor.positions(&mut positions);
                    postings.push((segment.base + cursor.doc(), positions));
                }
                cursor.advance();
            }
        }
        Ok(postings)
    }

    /// A document's terms, less stop words, with their frequencies, in order of first appearance.
    pub fn vector(&self, doc: DocId) -> Result<Vec<(Term, u32)>> {
        let (at, doc) = self.locate(doc)?;
        let segment = &self.segments()[at];
        segment.vector(doc)?.into_iter().map(|(ordinal, tf)| Ok((segment.term_at(ordinal)?.0, tf))).collect()
    }

    /// Every term of a zone, stop words included, in order.
    pub fn terms(&self, zone: Zone) -> Result<Vec<TermStats>> {
        let mut terms: Vec<TermStats> = Vec::new();
        for segment in self.segments() {
            for stop in [false, true] {
                segment.each_term(zone, stop, |_, term, info| {
                    let (df, cf) = segment.live_frequencies(&info)?;
                    terms.extend((df > 0).then_some(TermStats { term, df, cf }));
                    Ok(())
                })?;
            }
        }
        terms.sort_by(|a, b| a.term.cmp(&b.term));
        terms.dedup_by(|next, kept| {
            let same = next.term == kept.term;
            if same {
                (kept.df, kept.cf) = (kept.df + next.df, kept.cf.saturating_add(next.cf));
            }
            same
        });
        Ok(terms)
    }

    /// The unstemmed words that start with `prefix` and are `wanted`, each with its document frequency.
    pub fn words(
        &self,
        zone: Zone,
        prefix: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<String, u64>> {
        let mut words = BTreeMap::new();
        for segment in self.segments() {
            segment.file.words()?.each(&zone.key(prefix, false), |entry| {
                let word = segment.file.sound(std::str::from_utf8(&entry.key[1..]).ok())?;
                if wanted(word) {
                    let stored: u32 = segment.file.sound({ entry.value }.number())?;
                    let dead = segment.dead_words(self.analyzer())?.get(&entry.key).copied().unwrap_or(0);
                    if stored > dead {
                        *words.entry(word.to_owned()).or_default() += u64::from(stored - dead);
                    }
                }
                Ok(())
            })?;
        }
        Ok(words)
    }
}

impl Segment {
    /// Visits a zone's stop words, or its other terms, in order, each with its ordinal.
    pub fn each_term(
        &self,
        zone: Zone,
        stop: bool,
        mut visit: impl FnMut(u32, Term, TermInfo) -> Result<()>,
    ) -> Result<()> {
        self.file.terms()?.each(&zone.key("", stop), |entry| {
            let (term, info) = self.file.sound(term_of_key(&entry.key).zip(TermInfo::decode(entry.value)))?;
            visit(entry.ordinal, term, info)
        })
    }
}
