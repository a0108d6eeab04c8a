//! Ranking: which documents answer some words best, and why. docs/ranking.md states every formula.
//!
//! A [`Ranker`] is one [`Request`] under one [`Method`]. The textbook models are each a `Formula`, a sum
//! over the query's words, which `pruning` can cut short. `best` is more than such a sum.

mod best;
mod bm25;
mod cosine;
mod feedback;
mod fields;
mod formula;
mod lm;
mod occurrences;
mod pruning;
mod ranker;
mod request;
mod smart;
mod snippet;
mod top;
mod working;

use std::sync::Arc;

pub(crate) use best::Labels;
pub(crate) use cosine::document_vector;
pub(crate) use feedback::{Expansion, Feedback};
pub(crate) use fields::Field;
pub(crate) use ranker::Ranker;
pub(crate) use request::Request;
pub(crate) use smart::{Base, Scheme, Triple};
pub(crate) use snippet::Snippet;
pub(crate) use working::Working;

use crate::error::Result;
use crate::index::{DocId, Snapshot};

pub(crate) type Scored = (DocId, f64);

/// A model with its parameters.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Scoring {
    Cosine {
        scheme: Scheme,
        base: Base,
    },
    Bm25 {
        k1: f64,
        b: f64,
    },
    /// Query likelihood with Dirichlet smoothing.
    Lm {
        mu: f64,
    },
    #[default]
    Best,
}

/// All that decides a score, besides the query and the index.
#[derive(Debug, Clone, Default)]
pub(crate) struct Method {
    pub scoring: Scoring,
    /// Changes to the model's own weights.
    pub weights: Vec<(Field, f64)>,
    pub feedback: Option<Feedback>,
    /// The weight of PageRank, which 0 leaves out.
    pub pagerank: f64,
}

impl From<Scoring> for Method {
    fn from(scoring: Scoring) -> Self {
        Self { scoring, ..Self::default() }
    }
}

/// What the links between documents tell. Each is costly, and is asked for only by a method that uses it.
pub(crate) trait Web {
    /// By document.
    fn pagerank(&self, snapshot: &Arc<Snapshot>) -> Result<Arc<Vec<f64>>>;

    /// An index of the text of the links to each document.
    fn anchors(&self, snapshot: &Arc<Snapshot>) -> Result<Arc<Snapshot>>;

    /// An index of [`Labels`].
    fn labels(&self, snapshot: &Arc<Snapshot>) -> Result<Arc<Snapshot>>;
}
