//! Keeping the best of many scores.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::Scored;
use crate::index::DocId;

/// The best `k` documents so far. They must be offered in load order, which settles ties.
pub(super) struct Top {
    k: usize,
    /// With the worst on top.
    kept: BinaryHeap<Place>,
    threshold: f64,
}

impl Top {
    pub fn new(k: usize) -> Self {
        Self::above(f64::NEG_INFINITY, k)
    }

    /// Keeps only what beats `floor`.
    pub fn above(floor: f64, k: usize) -> Self {
        let threshold = if k == 0 { f64::INFINITY } else { floor };
        Self { k, kept: BinaryHeap::with_capacity(k.min(1024)), threshold }
    }

    /// The best `k` of `scores`, best first.
    pub fn of(k: usize, scores: impl Iterator<Item = Scored>) -> Vec<Scored> {
        let mut top = Self::new(k);
        scores.for_each(|(doc, score)| top.offer(doc, score));
        top.finish()
    }

    /// The score that a document must beat to get in.
    #[inline]
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    #[inline]
    pub fn offer(&mut self, doc: DocId, score: f64) {
        if score <= self.threshold {
            return;
        }
        if self.kept.len() < self.k {
            self.kept.push(Place { doc, score });
        } else if let Some(mut worst) = self.kept.peek_mut() {
            *worst = Place { doc, score };
        }
        if self.kept.len() == self.k {
            self.threshold = self.kept.peek().map_or(self.threshold, |worst| worst.score);
        }
    }

    /// Best first.
    pub fn finish(self) -> Vec<Scored> {
        let mut places = self.kept.into_vec();
        places.sort_unstable();
        places.into_iter().map(|place| (place.doc, place.score)).collect()
    }
}

/// Ordered as in a ranking: the lesser comes first.
#[derive(PartialEq)]
struct Place {
    doc: DocId,
    score: f64,
}

impl Eq for Place {}

impl Ord for Place {
    fn cmp(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then(self.doc.cmp(&other.doc))
    }
}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A sum for each document that has been given anything, if only a zero.
pub(super) struct Tally {
    sums: Vec<f64>,
    given: Vec<bool>,
}

impl Tally {
    pub fn new(doc_limit: DocId) -> Self {
        Self { sums: vec![0.0; doc_limit as usize], given: vec![false; doc_limit as usize] }
    }

    #[inline]
    pub fn add(&mut self, doc: DocId, amount: f64) {
        self.sums[doc as usize] += amount;
        self.given[doc as usize] = true;
    }

    /// In load order.
    pub fn iter(&self) -> impl Iterator<Item = Scored> {
        (0..).zip(&self.given).filter(|(_, given)| **given).map(|(doc, _)| (doc, self.sums[doc as usize]))
    }
}

/// What a list in load order holds for `doc`.
pub(super) fn find<T: Copy>(list: &[(DocId, T)], doc: DocId) -> Option<T> {
    list.binary_search_by_key(&doc, |&(doc, _)| doc).ok().map(|at| list[at].1)
}
