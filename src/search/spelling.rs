//! The index's words that are closest to one it does not have.

use std::cmp::Reverse;

use super::lexicon::{Reading, readings};
use crate::error::Result;
use crate::index::{Snapshot, Zone};
use crate::query::{Field, Query};
use crate::text::edit_distance_within;

/// Each costs a scan of the vocabulary.
const MOST_WORDS_CHECKED: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Suggestion {
    pub word: String,
    pub distance: u8,
    pub df: u64,
}

/// The words within `limit` edits, nearest first and then commonest first.
pub(crate) fn suggest(snapshot: &Snapshot, typed: &str, limit: u8) -> Result<Vec<Suggestion>> {
    let typed = snapshot.analyzer().normalize(typed);
    let distance = |word: &str| edit_distance_within(&typed, word, limit);
    let words = snapshot.words(Zone::Text, "", |word| distance(word).is_some())?;
    let suggestion = |(word, df): (String, u64)| Some(Suggestion { distance: distance(&word)?, word, df });
    let mut suggestions: Vec<Suggestion> = words.into_iter().filter_map(suggestion).collect();
    suggestions.sort_by_key(|suggestion| (suggestion.distance, Reverse(suggestion.df)));
    Ok(suggestions)
}

/// The first few words of a query that no document has, each with its likeliest correction.
pub(crate) fn misspellings(snapshot: &Snapshot, query: &Query) -> Result<Vec<(String, Option<String>)>> {
    let analyzer = snapshot.analyzer();
    let mut unknown: Vec<(String, Option<String>)> = Vec::new();
    for reading in sought_texts(query).into_iter().flat_map(|text| readings(analyzer, text, None)) {
        let Reading::Token(token) = reading else { continue };
        let word = analyzer.normalize(token);
        if unknown.iter().any(|(seen, _)| seen == token)
            || snapshot.df(Zone::Text, &analyzer.term(&word))? > 0
        {
            continue;
        }
        // Two swapped letters are the commonest slip, so here they count as one edit, not two.
        let slips = |near: &Suggestion| strsim::osa_distance(&word, &near.word);
        // A short word is two slips from many that have nothing to do with it.
        let most_slips = match word.chars().count() {
            ..3 => 0,
            3..7 => 1,
            _ => 2,
        };
        let near = suggest(snapshot, token, 2)?.into_iter().filter(|near| slips(near) <= most_slips);
        let best = near.min_by_key(|near| (slips(near), Reverse(near.df)));
        unknown.push((token.to_owned(), best.map(|best| best.word)));
        if unknown.len() == MOST_WORDS_CHECKED {
            break;
        }
    }
    Ok(unknown)
}

/// The words and phrases whose absence from the text could be why nothing matched.
fn sought_texts(query: &Query) -> Vec<&str> {
    match query {
        Query::Words(text) => vec![text],
        Query::Not(_) | Query::Field(Field::Anchor | Field::Url | Field::Site | Field::Cluster, _) => {
            Vec::new()
        }
        _ => query.children().into_iter().flat_map(sought_texts).collect(),
    }
}
