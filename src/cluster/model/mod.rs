//! The online model: running sums for each cluster, from which its centre follows.
//!
//! A page has two vectors. The weighted one, with idf, picks its cluster. The plain one, without, says
//! how far from that cluster it is: idf would make one new tag look like another site.

mod outliers;
#[cfg(test)]
mod tests;
mod traits;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use self::outliers::Spread;
use super::features::{Bag, Corpus, Features, Vocabulary};
use super::fit::Settings;
use super::points::least;
use super::weighting::{Metric, Vector, squared_length};

/// Where a page belongs.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Classification {
    /// Its cluster, numbered from 0, or `None` for an outlier.
    pub cluster: Option<usize>,
    /// How far it is from the centre of the cluster that suits it best: 0 for a page that is exactly
    /// typical, and at most √2.
    pub distance: f64,
}

/// Clusters that can take further pages without the earlier ones.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Model {
    settings: Settings,
    vocabulary: Vocabulary,
    /// By position, frozen at the fit, because the sums were made with it.
    idf: Vec<f64>,
    /// That of a feature which came later: the highest.
    new_idf: f64,
    /// By position, the clusters that hold the feature, each with its sums for it.
    holders: Vec<Vec<(usize, Sums)>>,
    clusters: Vec<Cluster>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Cluster {
    pages: f64,
    /// The squared lengths of the three sums of its pages' vectors.
    squares: Sums,
    spread: Spread,
}

/// A number for each way of seeing a page: weighted, plain, and as 1 for each feature that it has.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "[f64; 3]", into = "[f64; 3]")]
struct Sums {
    weighted: f64,
    plain: f64,
    present: f64,
}

impl From<[f64; 3]> for Sums {
    fn from([weighted, plain, present]: [f64; 3]) -> Self {
        Self { weighted, plain, present }
    }
}

impl From<Sums> for [f64; 3] {
    fn from(sums: Sums) -> Self {
        [sums.weighted, sums.plain, sums.present]
    }
}

/// A page beside one cluster.
#[derive(Debug, Clone, Copy, Default)]
struct Comparison {
    /// What k-means would make least.
    cost: f64,
    distance: f64,
    /// How many of the page's features the cluster does not know.
    unknown: usize,
    /// How many of the cluster's features the page lacks, each counted by the square of its share there.
    missing: f64,
}

impl Model {
    /// A model with the corpus's features and no clusters yet.
    pub(super) fn new(corpus: &Corpus, settings: Settings) -> Self {
        let idf = |df| settings.weighting.idf(df, corpus.collection_size);
        Self {
            settings,
            vocabulary: corpus.vocabulary.clone(),
            idf: corpus.df.iter().copied().map(idf).collect(),
            new_idf: idf(1),
            holders: vec![Vec::new(); corpus.vocabulary.count()],
            clusters: Vec::new(),
        }
    }

    /// Makes the clusters from their pages.
    pub(super) fn populate(&mut self, pages: &[Bag], labels: &[usize]) {
        self.clusters = vec![Cluster::default(); labels.iter().max().map_or(0, |last| last + 1)];
        for (page, &cluster) in pages.iter().zip(labels) {
            self.absorb(page, cluster);
        }
        for (page, &cluster) in pages.iter().zip(labels) {
            let distance = self.compare(page)[cluster].distance;
            self.clusters[cluster].spread.record(distance);
        }
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn k(&self) -> usize {
        self.clusters.len()
    }

    /// Renumbers the clusters from the largest to the smallest.
    pub fn sort_by_size(&mut self) {
        let mut order: Vec<usize> = (0..self.k()).collect();
        order.sort_by_key(|&cluster| Reverse(self.clusters[cluster].pages as u64));
        self.clusters = order.iter().map(|&old| self.clusters[old].clone()).collect();
        let mut renumbered = vec![0; order.len()];
        for (new, old) in order.into_iter().enumerate() {
            renumbered[old] = new;
        }
        for (cluster, _) in self.holders.iter_mut().flatten() {
            *cluster = renumbered[*cluster];
        }
    }

    /// `None` for a page with no features, which is at no distance from anything.
    pub fn classify(&self, page: &Features) -> Option<Classification> {
        if page.is_empty() {
            return None;
        }
        let bag = self.vocabulary.locate_page(page);
        let comparisons = self.compare(&bag);
        let (nearest, _) = least(comparisons.iter().map(|comparison| comparison.cost));
        let cluster = (!self.rejects(&bag, &comparisons, nearest)).then_some(nearest);
        Some(Classification { cluster, distance: comparisons[nearest].distance })
    }

    /// Moves the centre of the page's cluster toward it, and says whether it has one. An outlier changes nothing.
    pub fn learn(&mut self, page: &Features) -> bool {
        let Some(Classification { cluster: Some(cluster), distance }) = self.classify(page) else {
            return false;
        };
        let bag = self.vocabulary.admit_page(page);
        self.holders.resize(self.vocabulary.count(), Vec::new());
        self.absorb(&bag, cluster);
        self.clusters[cluster].spread.record(distance);
        true
    }

    /// The page's vector as k-means sees it, less the features that the model has never met.
    pub(super) fn vector(&self, page: &Features) -> Vector {
        let mut vector = self.weighted(&self.vocabulary.locate_page(page));
        vector.retain(|&(position, _)| (position as usize) < self.vocabulary.count());
        vector
    }

    pub(super) fn weighted(&self, page: &Bag) -> Vector {
        self.settings
            .weighting
            .vector(page, |position| self.idf.get(position).copied().unwrap_or(self.new_idf))
    }

    fn plain(&self, page: &Bag) -> Vector {
        self.settings.weighting.vector(page, |_| 1.0)
    }

    fn absorb(&mut self, page: &Bag, cluster: usize) {
        let (weighted, plain) = (self.weighted(page), self.plain(page));
        let Cluster { pages, squares, .. } = &mut self.clusters[cluster];
        *pages += 1.0;
        for ((position, weighted), (_, plain)) in weighted.into_iter().zip(plain) {
            let holders = &mut self.holders[position as usize];
            let place = holders.iter().position(|&(holder, _)| holder == cluster).unwrap_or_else(|| {
                holders.push((cluster, Sums::default()));
                holders.len() - 1
            });
            let sums = &mut holders[place].1;
            grow(&mut sums.weighted, &mut squares.weighted, weighted);
            grow(&mut sums.plain, &mut squares.plain, plain);
            grow(&mut sums.present, &mut squares.present, 1.0);
        }
    }

    /// The page beside each cluster, in one walk over its features.
    fn compare(&self, page: &Bag) -> Vec<Comparison> {
        let (weighted, plain) = (self.weighted(page), self.plain(page));
        let mut overlaps = vec![(Sums::default(), 0); self.k()];
        for (&(position, weighted), &(_, plain)) in weighted.iter().zip(&plain) {
            for &(cluster, sums) in self.holders.get(position as usize).into_iter().flatten() {
                let (products, known) = &mut overlaps[cluster];
                products.weighted += weighted * sums.weighted;
                products.plain += plain * sums.plain;
                products.present += sums.present * sums.present;
                *known += usize::from(self.clusters[cluster].knows(sums));
            }
        }
        let (weighted_square, plain_square) = (squared_length(&weighted), squared_length(&plain));
        let metric = self.settings.weighting.metric();
        let comparison = |(&Cluster { pages, squares, .. }, (products, known)): (&Cluster, (Sums, usize))| {
            let to_mean =
                |metric: Metric, dot, own, sum: f64| metric.cost(dot / pages, own, sum / pages.powi(2));
            let square = to_mean(Metric::Euclidean, products.plain, plain_square, squares.plain);
            Comparison {
                cost: to_mean(metric, products.weighted, weighted_square, squares.weighted),
                distance: if square < ROUNDING { 0.0 } else { square.sqrt() },
                unknown: page.len() - known,
                missing: (squares.present - products.present) / pages.powi(2),
            }
        };
        self.clusters.iter().zip(overlaps).map(comparison).collect()
    }
}

/// A squared distance under this is left over from subtracting equal sums, and its root would show.
const ROUNDING: f64 = 1e-12;

/// Adds to one coordinate of a vector, and keeps the vector's squared length true.
fn grow(coordinate: &mut f64, square: &mut f64, amount: f64) {
    *square += amount * (2.0 * *coordinate + amount);
    *coordinate += amount;
}
