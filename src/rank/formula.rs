//! What the textbook models have in common: a score is a sum over the query's words.

use roaring::RoaringBitmap;

use super::fields::{ByField, Fields};
use super::ranker::Scorer;
use super::request::{Request, Word};
use super::top::{Tally, find};
use super::{Scored, Working, pruning};
use crate::error::Result;
use crate::index::{DocId, Impact, Segment, Snapshot};

/// With more words than this, adding up whole lists is quicker than keeping their cursors in step.
const MOST_WORDS_TO_PRUNE: usize = 24;

/// A document scores its [`Formula::baseline`], plus `query × weigh(rarity, tf, document)` for each word
/// of the query that it has.
pub(super) trait Formula {
    /// What it needs to know of a document.
    type Document: Copy;

    /// Reads that, by a document's number in the segment.
    fn documents(&self, segment: &Segment) -> Result<impl Fn(u32) -> Self::Document>;

    fn weights(&self, word: &Word) -> Weights;

    /// Never negative.
    fn weigh(&self, rarity: f64, tf: f64, document: Self::Document) -> f64;

    /// The most that `weigh` gives for no higher a frequency in no shorter a document.
    fn bound(&self, rarity: f64, impact: Impact) -> f64;

    fn baseline(&self, _document: Self::Document) -> f64 {
        0.0
    }

    fn highest_baseline(&self) -> f64 {
        0.0
    }

    /// `words` are those of the query, each with its frequency in the document.
    fn working(&self, snapshot: &Snapshot, doc: DocId, words: &[(&Word, f64)]) -> Result<Working>;
}

/// What a formula works out once for each word.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    /// Never negative.
    pub query: f64,
    /// Whatever `weigh` needs to know of the word.
    pub rarity: f64,
}

/// The words, the most promising first. Every sum is taken in this order, so that pruning changes no
/// score in its last digit, and no tie.
fn in_order<'a>(formula: &impl Formula, words: &'a [Word]) -> Vec<(&'a Word, Weights)> {
    let mut words: Vec<_> = words.iter().map(|word| (word, formula.weights(word))).collect();
    let promise =
        |weights: &Weights| weights.query * formula.bound(weights.rarity, Impact { tf: 1, length: 1 });
    words.sort_by(|(_, a), (_, b)| promise(b).total_cmp(&promise(a)));
    words
}

impl<F: Formula> Scorer for F {
    fn scores(&self, fields: &Fields, request: &Request) -> Result<Vec<Scored>> {
        let snapshot = &fields.snapshot;
        let readers: Vec<_> =
            snapshot.segments().iter().map(|it| self.documents(it)).collect::<Result<_>>()?;
        let document = |doc| snapshot.locate(doc).map(|(segment, doc)| readers[segment](doc));
        let mut tally = Tally::new(snapshot.doc_limit());
        for (word, weights) in in_order(self, &request.words) {
            for (doc, tf) in fields.frequencies(&word.term)? {
                tally.add(doc, weights.query * self.weigh(weights.rarity, tf, document(doc)?));
            }
        }
        tally.iter().map(|(doc, sum)| Ok((doc, sum + self.baseline(document(doc)?)))).collect()
    }

    fn pruned(
        &self,
        fields: &Fields,
        request: &Request,
        within: &RoaringBitmap,
        k: usize,
    ) -> Option<Result<Vec<Scored>>> {
        // The stored bounds know nothing of fields.
        let applies = fields.weights == ByField::PLAIN && request.words.len() <= MOST_WORDS_TO_PRUNE;
        applies.then(|| pruning::top(self, &fields.snapshot, &in_order(self, &request.words), within, k))
    }

    fn working(&self, fields: &Fields, request: &Request, doc: DocId) -> Result<Working> {
        let tf =
            |word: &Word| Ok::<_, crate::Error>(find(&fields.frequencies(&word.term)?, doc).unwrap_or(0.0));
        let words: Vec<_> = request.words.iter().map(|word| Ok((word, tf(word)?))).collect::<Result<_>>()?;
        Formula::working(self, &fields.snapshot, doc, &words)
    }
}
