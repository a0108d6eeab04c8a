//! Okapi BM25.

use super::Working;
use super::formula::{Formula, Weights};
use super::request::Word;
use crate::error::Result;
use crate::index::{DocId, Impact, Segment, Snapshot};

pub(super) struct Bm25 {
    k1: f64,
    b: f64,
    documents: f64,
    mean_length: f64,
    /// `k1 × (1 − b + b × length / mean_length)` is the first plus the second for each word of length.
    half_point: (f64, f64),
}

/// The Robertson–Spärck Jones weight, with 1 added inside the logarithm so that it is never negative.
pub(super) fn idf(df: f64, documents: f64) -> f64 {
    ((documents - df + 0.5) / (df + 0.5)).ln_1p()
}

/// The mean of some lengths, or 1 where they are all 0, so that it can divide.
pub(super) fn mean_length(total: u64, documents: f64) -> f64 {
    if total == 0 { 1.0 } else { total as f64 / documents }
}

impl Bm25 {
    pub fn new(snapshot: &Snapshot, k1: f64, b: f64) -> Result<Self> {
        let documents = snapshot.len() as f64;
        let mean_length = mean_length(snapshot.totals()?.length, documents);
        Ok(Self { k1, b, documents, mean_length, half_point: (k1 * (1.0 - b), k1 * b / mean_length) })
    }
}

impl Formula for Bm25 {
    /// Its length.
    type Document = u32;

    fn documents(&self, segment: &Segment) -> Result<impl Fn(u32) -> u32> {
        segment.lengths().map(|lengths| move |doc| lengths.get(doc))
    }

    fn weights(&self, word: &Word) -> Weights {
        Weights { query: word.weight * idf(word.df, self.documents) * (self.k1 + 1.0), rarity: 1.0 }
    }

    #[inline]
    fn weigh(&self, _: f64, tf: f64, length: u32) -> f64 {
        tf / (tf + self.half_point.0 + self.half_point.1 * f64::from(length))
    }

    #[inline]
    fn bound(&self, rarity: f64, impact: Impact) -> f64 {
        self.weigh(rarity, impact.tf.into(), impact.length)
    }

    fn working(&self, snapshot: &Snapshot, doc: DocId, words: &[(&Word, f64)]) -> Result<Working> {
        let length = snapshot.stats(doc)?.length;
        let row = |&(word, tf): &(&Word, f64)| {
            let idf = idf(word.df, self.documents);
            let weight = if tf > 0.0 { (self.k1 + 1.0) * self.weigh(1.0, tf, length) } else { 0.0 };
            (word.term.text.clone(), vec![word.weight, word.df, idf, tf, weight, word.weight * idf * weight])
        };
        Ok(Working {
            formula: "product = q_tf × idf × weight; idf = ln(1 + (N − df + 0.5) / (df + 0.5)); \
                      weight = tf × (k1 + 1) / (tf + k1 × (1 − b + b × length / mean_length))"
                .into(),
            constants: vec![
                ("N", self.documents),
                ("k1", self.k1),
                ("b", self.b),
                ("length", length.into()),
                ("mean_length", self.mean_length),
            ],
            columns: &["q_tf", "df", "idf", "tf", "weight", "product"],
            rows: words.iter().map(row).collect(),
            adjustments: Vec::new(),
        })
    }
}
