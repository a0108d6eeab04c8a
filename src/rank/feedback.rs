//! Pseudo-relevance feedback: the first results are taken to be relevant, and lend the query their words.

use std::collections::BTreeMap;

use super::cosine::document_vector;
use super::request::Word;
use super::smart::{Base, Rarity, Triple};
use super::{Scored, Scoring};
use crate::error::Result;
use crate::index::Snapshot;
use crate::text::Term;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Feedback {
    pub expansion: Expansion,
    /// How many of the first results to learn from, and how many terms to take.
    pub docs: usize,
    pub terms: usize,
    /// The share of the new query that comes from them, from 0 to 1.
    pub weight: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expansion {
    /// Lavrenko and Croft's relevance model, mixed with the query.
    Rm3,
    /// The query moves towards the centroid of the results' `ltc` vectors.
    Rocchio,
}

impl Feedback {
    /// Reweighs `words` and adds to them, given the first `results` that they had.
    pub(super) fn expand(
        &self,
        snapshot: &Snapshot,
        scoring: Scoring,
        results: &[Scored],
        words: &mut Vec<Word>,
    ) -> Result<()> {
        let lent = match self.expansion {
            Expansion::Rm3 => self.relevance_model(snapshot, scoring, results, words)?,
            Expansion::Rocchio => self.centroid(snapshot, scoring, results, words)?,
        };
        if lent.is_empty() {
            return Ok(());
        }
        words.iter_mut().for_each(|word| word.weight *= 1.0 - self.weight);
        let own = words.len();
        for (term, weight) in lent {
            let weight = self.weight * weight;
            match words[..own].iter_mut().find(|word| word.term == term) {
                Some(word) => word.weight += weight,
                None => words.push(Word { weight, ..Word::look_up(snapshot, term, 0.0)? }),
            }
        }
        words.retain(|word| word.weight > 0.0 && word.df > 0.0);
        Ok(())
    }

    /// The likeliest terms, with weights that sum to those of the query.
    fn relevance_model(
        &self,
        snapshot: &Snapshot,
        scoring: Scoring,
        results: &[Scored],
        words: &[Word],
    ) -> Result<Vec<(Term, f64)>> {
        let mut model = BTreeMap::new();
        for &(doc, score) in results {
            // The scores of `lm` are logarithms. Only ratios matter, so the first is taken as 1.
            let belief =
                if matches!(scoring, Scoring::Lm { .. }) { (score - results[0].1).exp() } else { score };
            let length = f64::from(snapshot.stats(doc)?.length.max(1));
            for (term, tf) in snapshot.vector(doc)? {
                *model.entry(term).or_default() += belief * f64::from(tf) / length;
            }
        }
        let lent = self.heaviest(model);
        let scale =
            words.iter().map(|word| word.weight).sum::<f64>() / lent.iter().map(|it| it.1).sum::<f64>();
        Ok(lent.into_iter().map(|(term, chance)| (term, chance * scale)).collect())
    }

    /// The centroid's heaviest terms, on the scale of the query's vector, less the idf that models add.
    fn centroid(
        &self,
        snapshot: &Snapshot,
        scoring: Scoring,
        results: &[Scored],
        words: &[Word],
    ) -> Result<Vec<(Term, f64)>> {
        let base = if let Scoring::Cosine { base, .. } = scoring { base } else { Base::E };
        let (mut centroid, mut idfs) = (BTreeMap::new(), BTreeMap::new());
        for &(doc, _) in results {
            for coordinate in document_vector(snapshot, doc, Triple::LTC, base)? {
                *centroid.entry(coordinate.term.clone()).or_default() +=
                    coordinate.weight / results.len() as f64;
                idfs.insert(coordinate.term, coordinate.idf);
            }
        }
        let weight = |word: &Word| word.weight * Rarity::Idf.weigh(word.df, snapshot.len() as f64, base);
        let norm = words.iter().map(|word| weight(word).powi(2)).sum::<f64>().sqrt();
        let norm = if norm > 0.0 { norm } else { 1.0 };
        let rescale = |(term, weight): (Term, f64)| {
            let idf = idfs[&term];
            (term, weight * norm / idf)
        };
        Ok(self.heaviest(centroid).into_iter().map(rescale).collect())
    }

    /// Equal weights go in alphabetical order.
    fn heaviest(&self, weights: BTreeMap<Term, f64>) -> Vec<(Term, f64)> {
        let mut terms: Vec<_> = weights.into_iter().filter(|&(_, weight)| weight > 0.0).collect();
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        terms.truncate(self.terms);
        terms
    }
}
