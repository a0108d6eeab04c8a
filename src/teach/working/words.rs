//! What the analyzer and the dictionary made of each word of a query.

use std::sync::Arc;

use crate::error::Result;
use crate::index::Snapshot;
use crate::query::{Field, Query};
use crate::search::{Lexicon, Reading, Searcher, readings, zone_of};
use crate::teach::in_field;
use crate::text::Term;

/// One position of a word or phrase.
pub(crate) struct Word {
    /// As a query of its own.
    pub query: Query,
    pub field: Option<Field>,
    pub sense: Sense,
    /// What is looked up for it.
    pub terms: Vec<Term>,
}

pub(crate) enum Sense {
    Token {
        typed: String,
        normalized: String,
    },
    /// The index's words that fit a wildcard or an edit distance.
    Pattern(Vec<String>),
    /// It has no letters or digits.
    Skipped,
}

/// The words of `query`, which stands in `field`, in the order written and each once.
pub(crate) fn words(searcher: &Searcher, query: &Query, field: Option<Field>) -> Result<Vec<Word>> {
    let mut words = Vec::new();
    collect(searcher, query, field, &mut words)?;
    Ok(words)
}

/// The index that holds a field's words.
pub(super) fn index_of(searcher: &Searcher, field: Option<Field>) -> Result<Arc<Snapshot>> {
    match field {
        Some(Field::Anchor) => searcher.derived.anchors(searcher.snapshot),
        _ => Ok(Arc::clone(searcher.snapshot)),
    }
}

fn collect(searcher: &Searcher, query: &Query, field: Option<Field>, words: &mut Vec<Word>) -> Result<()> {
    let analyzer = searcher.snapshot.analyzer();
    let readings = match (query, field) {
        (Query::Field(field, inner), _) => return collect(searcher, inner, Some(*field), words),
        (Query::Words(_) | Query::Fuzzy { .. }, Some(Field::Site | Field::Cluster)) => return Ok(()),
        (Query::Words(text), _) => readings(analyzer, text, None),
        (Query::Fuzzy { word, distance }, _) => readings(analyzer, word, Some(*distance)),
        _ => {
            return query.children().into_iter().try_for_each(|inner| collect(searcher, inner, field, words));
        }
    };
    if readings.is_empty() {
        words.push(Word { query: query.clone(), field, sense: Sense::Skipped, terms: Vec::new() });
    }
    let (lexicon, zone) = (Lexicon::of(&index_of(searcher, field)?)?, zone_of(field));
    for reading in &readings {
        let query = in_field(field, alone(reading));
        if words.iter().all(|known| known.query != query) {
            let sense = match reading {
                Reading::Token(token) => {
                    Sense::Token { typed: (*token).to_owned(), normalized: analyzer.normalize(token) }
                }
                _ => Sense::Pattern(lexicon.words(zone, reading)?),
            };
            words.push(Word { query, field, sense, terms: lexicon.terms(zone, reading)? });
        }
    }
    Ok(())
}

fn alone(reading: &Reading) -> Query {
    match reading {
        Reading::Token(token) => Query::literal(token),
        Reading::Wildcard(pattern) => Query::Words(pattern.as_str().to_owned()),
        Reading::Fuzzy(word, distance) => Query::Fuzzy { word: word.clone(), distance: *distance },
    }
}
