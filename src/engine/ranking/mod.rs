//! Ranking through the engine.

mod links;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::Engine;
use crate::error::Result;
use crate::index::Snapshot;
use crate::rank::{Base, Method, Ranker, Request, Scheme, Scoring, Web};

/// A way to score documents, with the defaults of the `rank` command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// wiq's own, which also uses fields, phrases and anchor text.
    #[default]
    Best,
    /// Okapi BM25.
    Bm25,
    /// The cosine of `lnc.ltc` vectors.
    Cosine,
    /// Query likelihood with Dirichlet smoothing.
    Lm,
}

/// One result of [`Engine::rank`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// The document's id.
    pub id: String,
    /// Higher is better. Scores of different models or queries cannot be compared.
    pub score: f64,
}

impl Engine {
    /// The `k` documents that best answer some plain words, best first.
    pub fn rank(&self, model: Model, text: &str, k: usize) -> Result<Vec<Ranked>> {
        let scoring = match model {
            Model::Best => Scoring::Best,
            Model::Bm25 => Scoring::Bm25 { k1: 1.2, b: 0.75 },
            Model::Cosine => Scoring::Cosine { scheme: Scheme::default(), base: Base::default() },
            Model::Lm => Scoring::Lm { mu: 1000.0 },
        };
        let snapshot = self.snapshot()?;
        let ranker = self.ranker(&snapshot, Request::of_text(&snapshot, text)?, &scoring.into())?;
        let ranked = |(doc, score)| Ok(Ranked { id: snapshot.id(doc)?.to_owned(), score });
        ranker.top(k)?.into_iter().map(ranked).collect()
    }

    pub(crate) fn ranker(
        &self,
        snapshot: &Arc<Snapshot>,
        request: Request,
        method: &Method,
    ) -> Result<Ranker> {
        Ranker::new(snapshot, self, request, method)
    }
}

impl Web for Engine {
    fn pagerank(&self, snapshot: &Arc<Snapshot>) -> Result<Arc<Vec<f64>>> {
        self.pagerank_scores(snapshot)
    }

    fn anchors(&self, snapshot: &Arc<Snapshot>) -> Result<Arc<Snapshot>> {
        Engine::anchors(self, snapshot)
    }

    fn labels(&self, snapshot: &Arc<Snapshot>) -> Result<Arc<Snapshot>> {
        Engine::labels(self, snapshot)
    }
}
