//! A segment as one commit sees it: its file, its tombstones, and its place among the others.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use roaring::RoaringBitmap;

use super::DocId;
use super::inverter::zones;
use super::postings::{Cursor, END, TermInfo};
use super::record::{self, Part};
use super::segment_file::SegmentFile;
use super::stats::{Lengths, StatsColumn, Totals};
use super::zone::{Zone, term_of_key};
use crate::error::Result;
use crate::ingest::Document;
use crate::text::{Analyzer, Term};

/// Its documents are numbered from 0; adding [`Segment::base`] gives a [`DocId`].
pub(crate) struct Segment {
    pub(super) file: Arc<SegmentFile>,
    pub(super) deleted: RoaringBitmap,
    pub(super) base: DocId,
    dead_words: OnceLock<HashMap<Vec<u8>, u32>>,
}

impl Segment {
    pub(super) fn new(file: Arc<SegmentFile>, deleted: RoaringBitmap, base: DocId) -> Self {
        Self { file, deleted, base, dead_words: OnceLock::new() }
    }

    pub fn base(&self) -> DocId {
        self.base
    }

    /// How many documents it has, deleted ones included.
    pub fn size(&self) -> u32 {
        self.file.root.documents
    }

    pub(super) fn delete(&mut self, doc: u32) {
        self.deleted.insert(doc);
        self.dead_words.take();
    }

    pub(super) fn live_docs(&self) -> impl Iterator<Item = u32> {
        (0..self.size()).filter(|&doc| !self.deleted.contains(doc))
    }

    pub(super) fn live_count(&self) -> u64 {
        u64::from(self.size()) - self.deleted.len()
    }

    /// The live document with this id.
    pub(super) fn lookup(&self, id: &str) -> Result<Option<u32>> {
        Ok(self.file.number_of(id)?.filter(|&doc| !self.deleted.contains(doc)))
    }

    pub fn term_info(&self, zone: Zone, term: &Term) -> Result<Option<TermInfo>> {
        self.file.term_info(&zone.key(&term.text, term.stop))
    }

    /// The term with an ordinal that [`Segment::vector`] gave.
    pub fn term_at(&self, ordinal: u32) -> Result<(Term, TermInfo)> {
        let entry = self.file.terms()?.nth(ordinal)?;
        self.file.sound(term_of_key(&entry.key).zip(TermInfo::decode(entry.value)))
    }

    /// No term's ordinal reaches this.
    pub fn ordinal_limit(&self) -> Result<usize> {
        Ok(self.file.terms()?.ordinal_limit())
    }

    /// The ordinals and frequencies of a document's terms, less stop words, in order of first appearance.
    pub fn vector(&self, doc: u32) -> Result<Vec<(u32, u32)>> {
        let (mut ordinals, mut frequencies) = (Vec::new(), Vec::new());
        self.file.vector(doc, &mut ordinals, &mut frequencies)?;
        let limit = self.ordinal_limit()?;
        self.file.sound(ordinals.iter().all(|&ordinal| (ordinal as usize) < limit).then_some(()))?;
        Ok(ordinals.into_iter().zip(frequencies).collect())
    }

    /// A cursor that is not asked for positions.
    pub fn cursor(&self, info: &TermInfo) -> Result<Cursor<'_>> {
        self.file.cursor(info, false)
    }

    pub fn cursor_with_positions(&self, info: &TermInfo) -> Result<Cursor<'_>> {
        self.file.cursor(info, true)
    }

    /// A term's document and collection frequencies among the live documents.
    pub fn live_frequencies(&self, info: &TermInfo) -> Result<(u64, u64)> {
        let (mut df, mut cf) = (u64::from(info.df), info.cf);
        if self.deleted.is_empty() {
            return Ok((df, cf));
        }
        let (mut cursor, mut deleted) = (self.cursor(info)?, self.deleted.iter());
        while cursor.doc() != END {
            deleted.advance_to(cursor.doc());
            let Some(doc) = deleted.next() else { break };
            if cursor.seek(doc) == doc {
                (df, cf) = (df.saturating_sub(1), cf.saturating_sub(cursor.tf().into()));
            }
        }
        Ok((df, cf))
    }

    pub fn stats(&self) -> Result<StatsColumn<'_>> {
        self.file.stats()
    }

    pub fn lengths(&self) -> Result<Lengths<'_>> {
        self.file.lengths()
    }

    pub(super) fn live_totals(&self) -> Result<Totals> {
        self.deleted.iter().try_fold(self.file.root.totals, |totals, doc| {
            Ok(totals.combine(Totals::of(&self.file.stats_of(doc)?), u64::saturating_sub))
        })
    }

    /// A document with only what is analysed.
    fn analysed_parts(&self, doc: u32) -> Result<Document> {
        let (title, url) = self.file.head(doc)?;
        let body = self.file.part(doc, Part::Body, record::body)?;
        Ok(Document {
            id: self.file.id(doc)?.to_owned(),
            url: url.map(str::to_owned),
            title: title.to_owned(),
            text: body.text,
            headings: body.headings,
            meta: self.file.part(doc, Part::Meta, record::meta)?,
            ..Document::default()
        })
    }

    pub(super) fn document(&self, doc: u32) -> Result<Document> {
        Ok(Document {
            links: self.file.part(doc, Part::Links, record::links)?,
            fragments: self.file.part(doc, Part::Fragments, record::fragments)?,
            tags: self.file.part(doc, Part::Tags, record::tags)?,
            html: self.file.html(doc)?,
            ..self.analysed_parts(doc)?
        })
    }

    /// For each unstemmed word, how many deleted documents hold it. Words have no postings, so this
    /// reads those documents again; without it a deleted word would still widen a wildcard.
    pub(super) fn dead_words(&self, analyzer: &Analyzer) -> Result<&HashMap<Vec<u8>, u32>> {
        if let Some(known) = self.dead_words.get() {
            return Ok(known);
        }
        let mut counts = HashMap::default();
        for doc in &self.deleted {
            for (zone, texts) in zones(&self.analysed_parts(doc)?) {
                let tokens: HashSet<&str> =
                    texts.iter().flat_map(|text| analyzer.tokens(text).map(|span| &text[span])).collect();
                let keys: HashSet<_> =
                    tokens.iter().map(|token| zone.key(&analyzer.normalize(token), false)).collect();
                keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
            }
        }
        Ok(self.dead_words.get_or_init(|| counts))
    }
}
