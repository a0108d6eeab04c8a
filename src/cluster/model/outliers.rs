//! Which pages belong to no cluster: those too far from the nearest, and those foreign to all.

use serde::{Deserialize, Serialize};

use super::{Cluster, Comparison, Model, Sums};
use crate::cluster::features::{Bag, Basis};

/// A smaller cluster says too little about its spread to reject a page by distance.
const MIN_PAGES: f64 = 10.0;
/// The least standard deviation, as a share of the centre's length. Identical pages have none at all.
const MIN_DEVIATION: f64 = 0.15;
/// From this size on, a feature of a single page is not known to its cluster. So a stray page that was
/// there at the fit cannot vouch for itself.
const MANY_PAGES: f64 = 20.0;
/// The share of pairs on which a page and a template may disagree.
const MAX_MISMATCH: f64 = 0.5;
/// The share of a text's terms that may be new. Most words are rare, so many always are.
const MAX_NEW_TERMS: f64 = 0.8;

/// The mean and variance of a cluster's distances, kept by Welford's method.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Spread {
    count: f64,
    mean: f64,
    squared_deviations: f64,
}

impl Spread {
    pub fn record(&mut self, distance: f64) {
        let step = distance - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squared_deviations += step * (distance - self.mean);
    }

    fn deviation(&self) -> f64 {
        (self.squared_deviations / self.count).sqrt()
    }
}

impl Cluster {
    /// Whether a feature with these sums is part of what the cluster's pages are made of.
    pub(super) fn knows(&self, feature: Sums) -> bool {
        feature.present > 1.0 || self.pages < MANY_PAGES
    }

    fn is_too_far(&self, distance: f64, deviations: f64) -> bool {
        let floor = MIN_DEVIATION * self.squares.plain.sqrt() / self.pages;
        self.pages >= MIN_PAGES
            && distance > self.spread.mean + deviations * self.spread.deviation().max(floor)
    }
}

impl Comparison {
    /// Whether the page brings pairs of its own, and with those it lacks they are most of all the pairs.
    fn is_mismatch(&self, pairs: usize) -> bool {
        self.unknown > 0
            && (self.unknown as f64 + self.missing) > MAX_MISMATCH * (pairs as f64 + self.missing)
    }
}

impl Model {
    pub(super) fn rejects(&self, page: &Bag, comparisons: &[Comparison], nearest: usize) -> bool {
        self.settings.outliers.is_some_and(|deviations| {
            self.clusters[nearest].is_too_far(comparisons[nearest].distance, deviations)
                || self.is_foreign(page, comparisons)
        })
    }

    fn is_foreign(&self, page: &Bag, comparisons: &[Comparison]) -> bool {
        match self.settings.basis {
            Basis::Structure => comparisons.iter().all(|comparison| comparison.is_mismatch(page.len())),
            Basis::Text => {
                let new = page.iter().filter(|&&(position, _)| position as usize >= self.vocabulary.count());
                new.count() as f64 > MAX_NEW_TERMS * page.len() as f64
            }
        }
    }
}
