//! Choosing k: the one whose clusters have the best silhouette on a sample.

use super::kmeans::{KMeans, Partition};
use super::points::{LANES, Means, Points, cluster_sizes, least};
use super::weighting::Metric;
use crate::error::Result;

const MAX_K: usize = 24;
const STARTS: usize = 4;
/// The search ends once this many values of k in a row have done no better.
const PATIENCE: usize = 8;

/// The k that was chosen, and the evidence.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Choice {
    pub k: usize,
    /// Each k that was tried, with its silhouette.
    pub silhouettes: Vec<(usize, f64)>,
    pub pages: usize,
}

impl Choice {
    /// Why this k, in a sentence.
    pub fn reason(&self) -> String {
        let Self { k, pages, .. } = self;
        let mut ranked = self.silhouettes.clone();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (Some((_, best)), Some((last, _)), 2..) = (ranked.first(), self.silhouettes.last(), k) else {
            return "k=auto chose 1: the pages are too much alike for any split to have a silhouette above 0"
                .into();
        };
        let rival = ranked.get(1).map(|(k, silhouette)| format!("; next is k={k} with {silhouette:.3}"));
        format!(
            "k=auto chose {k}: its silhouette on {pages} pages, {best:.3}, is the best of k=2 to {last}{}",
            rival.unwrap_or_default()
        )
    }
}

/// `resolution` is the distance, as a share of a typical vector's length, that is too small to matter.
pub(super) fn choose(kmeans: KMeans<'_>, resolution: f64, seed: u64) -> Result<Choice> {
    let points = kmeans.points;
    let pages = points.of_page.len();
    let mean_square = points.all.iter().map(|point| point.pages * point.square).sum::<f64>() / pages as f64;
    let floor = resolution * mean_square.sqrt();
    let distances = distances(points);

    let mut choice = Choice { k: 1, silhouettes: Vec::new(), pages };
    let mut best = 0.0;
    for k in 2..=MAX_K.min(points.all.len()) {
        if k > choice.k + PATIENCE {
            break;
        }
        let score = silhouette(points, &distances, &kmeans.best_of(STARTS, k, seed)?, floor);
        choice.silhouettes.push((k, score));
        if score > best {
            (choice.k, best) = (k, score);
        }
    }
    Ok(choice)
}

/// The distance between every two points.
fn distances(points: &Points) -> Vec<Vec<f64>> {
    let places: Vec<usize> = (0..points.all.len()).collect();
    let mut rows = vec![Vec::with_capacity(places.len()); places.len()];
    for others in places.chunks(LANES) {
        let others = Means::at(points, others);
        for (row, point) in rows.iter_mut().zip(&points.all) {
            let costs =
                others.products(point).map(|(dot, square)| Metric::Euclidean.cost(dot, point.square, square));
            row.extend(costs.map(f64::sqrt));
        }
    }
    rows
}

/// Rousseeuw's mean silhouette, with distances under `floor` raised to it.
///
/// Generated pages come in groups of exact copies. The plain silhouette is perfect when each group is a
/// cluster, and so it would count a template once for every combination of its optional parts.
fn silhouette(points: &Points, distances: &[Vec<f64>], partition: &Partition, floor: f64) -> f64 {
    let sizes = cluster_sizes(points, &partition.labels, partition.k);
    let mut total = 0.0;
    for ((point, row), &own) in points.all.iter().zip(distances).zip(&partition.labels) {
        if sizes[own] < 2.0 {
            continue;
        }
        let mut sums = vec![0.0; partition.k];
        for ((other, distance), &label) in points.all.iter().zip(row).zip(&partition.labels) {
            sums[label] += other.pages * distance.max(floor);
        }
        // The sum for its own cluster holds the page's distance to itself.
        let within = (sums[own] - floor) / (sizes[own] - 1.0);
        let others = (0..partition.k).filter(|&label| label != own).map(|label| sums[label] / sizes[label]);
        let between = least(others).1;
        total += point.pages * (between - within) / between.max(within);
    }
    total / points.of_page.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_silhouette_is_the_textbook_one_until_the_floor_is_reached() {
        // On a line: 1 1 3 | 9 11 | 30. By hand, (b - a) / b for each page, and 0 for the lone one.
        let points = Points::new([1.0, 1.0, 3.0, 9.0, 11.0, 30.0].into_iter().map(|x| vec![(0, x)]));
        let partition = Partition { labels: vec![0, 0, 1, 1, 2], k: 3, cost: 0.0 };
        let score = |floor| 6.0 * silhouette(&points, &distances(&points), &partition, floor);
        let by_hand = |a: [f64; 5]| -> f64 {
            a.iter().zip([9.0, 9.0, 7.0, 22.0 / 3.0, 28.0 / 3.0]).map(|(a, b)| (b - a) / b).sum()
        };
        assert!((score(0.0) - by_hand([1.0, 1.0, 2.0, 2.0, 2.0])).abs() < 1e-9);
        assert!((score(1.0) - by_hand([1.5, 1.5, 2.0, 2.0, 2.0])).abs() < 1e-9);
        assert!((score(3.0) - by_hand([3.0; 5])).abs() < 1e-9);
    }
}
