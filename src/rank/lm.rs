//! Query likelihood: the logarithm of the chance that a document's language model writes the query.
//!
//! With Dirichlet smoothing, P(t|d) = (tf + μ P(t|C)) / (length + μ). Its logarithm splits into a part for
//! a document without the word, which is the baseline, and ln(1 + tf / (μ P(t|C))) for having it.

use super::Working;
use super::formula::{Formula, Weights};
use super::request::Word;
use crate::error::Result;
use crate::index::{DocId, Impact, Segment, Snapshot};

pub(super) struct Dirichlet {
    mu: f64,
    collection_length: f64,
    query_length: f64,
    /// Σ ln(μ P(t|C)) over the query.
    background: f64,
}

impl Dirichlet {
    pub fn new(snapshot: &Snapshot, mu: f64, words: &[Word]) -> Result<Self> {
        let totals = snapshot.totals()?;
        // Lengths leave stop words out, so a query of those is measured against all tokens.
        let total = if words.iter().any(|word| word.term.stop) { totals.tokens } else { totals.length };
        let collection_length = total.max(1) as f64;
        let background = words.iter().map(|word| word.weight * (mu * word.cf / collection_length).ln()).sum();
        Ok(Self {
            mu,
            collection_length,
            query_length: words.iter().map(|word| word.weight).sum(),
            background,
        })
    }
}

impl Formula for Dirichlet {
    /// Its length.
    type Document = u32;

    fn documents(&self, segment: &Segment) -> Result<impl Fn(u32) -> u32> {
        segment.lengths().map(|lengths| move |doc| lengths.get(doc))
    }

    fn weights(&self, word: &Word) -> Weights {
        Weights { query: word.weight, rarity: self.collection_length / (self.mu * word.cf) }
    }

    fn weigh(&self, rarity: f64, tf: f64, _: u32) -> f64 {
        (tf * rarity).ln_1p()
    }

    fn bound(&self, rarity: f64, impact: Impact) -> f64 {
        self.weigh(rarity, impact.tf.into(), impact.length)
    }

    fn baseline(&self, length: u32) -> f64 {
        self.background - self.query_length * (f64::from(length) + self.mu).ln()
    }

    fn highest_baseline(&self) -> f64 {
        self.baseline(0)
    }

    fn working(&self, snapshot: &Snapshot, doc: DocId, words: &[(&Word, f64)]) -> Result<Working> {
        let length = f64::from(snapshot.stats(doc)?.length);
        let row = |&(word, tf): &(&Word, f64)| {
            let in_collection = word.cf / self.collection_length;
            let in_document = (tf + self.mu * in_collection) / (length + self.mu);
            let product = word.weight * in_document.ln();
            (word.term.text.clone(), vec![word.weight, word.cf, in_collection, tf, in_document, product])
        };
        Ok(Working {
            formula: "product = q_tf × ln p_document; p_collection = cf / collection_length; \
                      p_document = (tf + mu × p_collection) / (length + mu)"
                .into(),
            constants: vec![
                ("mu", self.mu),
                ("length", length),
                ("collection_length", self.collection_length),
            ],
            columns: &["q_tf", "cf", "p_collection", "tf", "p_document", "product"],
            rows: words.iter().map(row).collect(),
            adjustments: Vec::new(),
        })
    }
}
