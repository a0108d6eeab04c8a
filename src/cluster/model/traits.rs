//! The features that set each cluster apart.

use std::cmp::Ordering;

use super::{Model, Sums};
use crate::cluster::features::Basis;

/// A pair or term that is more usual in a cluster than outside it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Trait {
    pub name: String,
    /// The share of the cluster's pages that have it.
    pub inside: f64,
    /// The share of the other clusters' pages that have it.
    pub outside: f64,
}

/// How telling a feature is; the fields are compared in order.
#[derive(Default, PartialEq, PartialOrd)]
struct Merit {
    /// The share inside less the share outside, in steps of 5%.
    share_gap: i32,
    /// A class says more to a reader than a bare tag does.
    has_class: bool,
    /// The mean weight inside less the mean weight outside.
    weight_gap: f64,
}

impl Model {
    /// For each cluster, at most `count` features, the most telling first.
    pub fn traits(&self, count: usize) -> Vec<Vec<Trait>> {
        let pages: f64 = self.clusters.iter().map(|cluster| cluster.pages).sum();
        let mut candidates: Vec<Vec<_>> = self.clusters.iter().map(|_| Vec::new()).collect();
        for (name, holders) in self.vocabulary.names().zip(&self.holders) {
            for &(cluster, own) in holders {
                let size = self.clusters[cluster].pages;
                let inside_and_outside = |sum: fn(Sums) -> f64| {
                    let all: f64 = holders.iter().map(|&(_, sums)| sum(sums)).sum();
                    (sum(own) / size, (all - sum(own)) / (pages - size).max(1.0))
                };
                let (inside, outside) = inside_and_outside(|sums| sums.present);
                let weights = inside_and_outside(|sums| sums.weighted);
                let mut merit = Merit { weight_gap: weights.0 - weights.1, ..Merit::default() };
                if self.settings.basis == Basis::Structure {
                    merit.share_gap = ((inside - outside) * 20.0).round() as i32;
                    merit.has_class = name.contains('.');
                }
                // A bare number tells a reader nothing.
                if (merit.share_gap > 0 || merit.weight_gap > 0.0) && name.contains(char::is_alphabetic) {
                    candidates[cluster].push((merit, name, inside, outside));
                }
            }
        }
        let best = candidates.into_iter().map(|mut features| {
            features.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal));
            let best = features.into_iter().take(count);
            best.map(|(_, name, inside, outside)| Trait { name: name.to_owned(), inside, outside }).collect()
        });
        best.collect()
    }
}
