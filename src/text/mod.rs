//! Text analysis: one analyzer for documents and queries, so that the two always agree.

mod analyzer;
mod fold;
mod language;
mod plain_run;
pub(crate) mod shingles;
#[cfg(test)]
mod tests;
mod tokenize;
mod wildcard;
mod wording;

pub(crate) use analyzer::{Analyzer, Settings, Stemming, StopList, Term, Token};
pub(crate) use language::Language;
pub(crate) use tokenize::{pattern_tokens, tokens};
pub(crate) use wildcard::{Wildcard, edit_distance_within};
pub(crate) use wording::counted;
