//! A query as ranking sees it: words, never syntax.

use indexmap::IndexMap;

use crate::error::Result;
use crate::index::{DocId, Snapshot, TermInfo, Zone};
use crate::text::{Term, Token};

#[derive(Clone)]
pub(crate) struct Request {
    /// Distinct, in order of first appearance.
    pub(super) words: Vec<Word>,
    /// The query as it was written, stop words included.
    pub(super) tokens: Vec<Token>,
    pub(super) characters: usize,
}

/// A term of the query, and what the index knows of it.
#[derive(Clone)]
pub(super) struct Word {
    pub term: Term,
    /// How often the query has it.
    pub count: f64,
    /// What the model makes of `count`, and feedback of that.
    pub weight: f64,
    pub df: f64,
    pub cf: f64,
    /// Its entry in each segment's dictionary.
    pub entries: Vec<Option<TermInfo>>,
}

impl Request {
    pub fn of_text(snapshot: &Snapshot, text: &str) -> Result<Self> {
        let tokens = snapshot.analyzer().analyze(text);
        let mut counts = IndexMap::<&Term, f64, foldhash::fast::FixedState>::default();
        for token in ranked_tokens(&tokens) {
            *counts.entry(&token.term).or_default() += 1.0;
        }
        let words = counts.into_iter().map(|(term, count)| Word::look_up(snapshot, term.clone(), count));
        Ok(Self { words: words.collect::<Result<_>>()?, tokens, characters: text.chars().count() })
    }

    /// A document's own words, as a query for others like it.
    pub fn of_document(snapshot: &Snapshot, doc: DocId) -> Result<Self> {
        let words =
            snapshot.vector(doc)?.into_iter().map(|(term, tf)| Word::look_up(snapshot, term, tf.into()));
        Ok(Self {
            words: words.collect::<Result<_>>()?,
            tokens: Vec::new(),
            characters: characters(snapshot, doc)?,
        })
    }

    /// How the query first spelt each of `terms`, in lower case.
    pub(super) fn spellings(&self, terms: Vec<Term>) -> Vec<String> {
        let mut wanted: foldhash::HashSet<Term> = terms.into_iter().collect();
        let firsts = self.tokens.iter().filter(|token| wanted.remove(&token.term));
        firsts.map(|token| token.normalized.clone()).collect()
    }
}

impl Word {
    pub fn look_up(snapshot: &Snapshot, term: Term, count: f64) -> Result<Self> {
        let (mut df, mut cf, mut entries) = (0, 0, Vec::with_capacity(snapshot.segments().len()));
        for segment in snapshot.segments() {
            let entry = segment.term_info(Zone::Text, &term)?;
            let (documents, times) = entry.map_or(Ok((0, 0)), |entry| segment.live_frequencies(&entry))?;
            (df, cf) = (df + documents, cf + times);
            entries.push(entry);
        }
        Ok(Self { term, count, weight: count, df: df as f64, cf: cf as f64, entries })
    }
}

/// The length of a document's title and body.
pub(super) fn characters(snapshot: &Snapshot, doc: DocId) -> Result<usize> {
    Ok(snapshot.title(doc)?.chars().count() + snapshot.body(doc)?.text.chars().count())
}

/// The tokens that are no stop words, or all of them if that leaves none.
pub(super) fn ranked_tokens(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let only_stop_words = tokens.iter().all(|token| token.term.stop);
    tokens.iter().filter(move |token| token.term.stop == only_stop_words)
}
