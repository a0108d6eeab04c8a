//! One query under one method, ready to give as many results as are wanted.

use std::cell::OnceCell;
use std::sync::Arc;

use roaring::RoaringBitmap;

use super::best::Best;
use super::bm25::{Bm25, idf};
use super::cosine::Cosine;
use super::fields::{ByField, Field, Fields};
use super::lm::Dirichlet;
use super::request::Request;
use super::snippet::{Highlighter, Snippet};
use super::top::{Top, find};
use super::{Method, Scored, Scoring, Web, Working};
use crate::error::Result;
use crate::index::{DocId, Snapshot};

/// A model, set up for one request.
pub(super) trait Scorer {
    /// Every live document that matches, in load order.
    fn scores(&self, fields: &Fields, request: &Request) -> Result<Vec<Scored>>;

    /// The best `k` of those `within`, if they can be found without scoring them all.
    fn pruned(
        &self,
        _: &Fields,
        _: &Request,
        _within: &RoaringBitmap,
        _k: usize,
    ) -> Option<Result<Vec<Scored>>> {
        None
    }

    fn working(&self, fields: &Fields, request: &Request, doc: DocId) -> Result<Working>;
}

pub(crate) struct Ranker {
    fields: Fields,
    /// Without its unknown words.
    request: Request,
    unknown: Vec<String>,
    scorer: Box<dyn Scorer>,
    prior: Option<Prior>,
    within: Arc<RoaringBitmap>,
    scores: OnceCell<Vec<Scored>>,
    highlighter: OnceCell<Highlighter>,
}

/// What PageRank adds to a score.
struct Prior {
    weight: f64,
    documents: f64,
    pagerank: Arc<Vec<f64>>,
}

impl Prior {
    fn of(&self, doc: DocId) -> f64 {
        self.weight * (self.documents * self.pagerank.get(doc as usize).unwrap_or(&0.0)).ln_1p()
    }
}

impl Ranker {
    pub fn new(
        snapshot: &Arc<Snapshot>,
        web: &dyn Web,
        mut request: Request,
        method: &Method,
    ) -> Result<Self> {
        let fields = fields(snapshot, web, method)?;
        let unknown = drop_unknown_words(&mut request, &fields)?;
        if let Scoring::Cosine { scheme, base } = method.scoring {
            Cosine::weigh_counts(scheme, base, &mut request.words);
        }
        let mut ranker = Self {
            scorer: scorer(&fields, method.scoring, &request)?,
            fields,
            request,
            unknown,
            prior: None,
            within: snapshot.live().clone(),
            scores: OnceCell::new(),
            highlighter: OnceCell::new(),
        };
        if let Some(feedback) = method.feedback {
            let first = ranker.top(feedback.docs)?;
            feedback.expand(snapshot, method.scoring, &first, &mut ranker.request.words)?;
            ranker.scorer = scorer(&ranker.fields, method.scoring, &ranker.request)?;
            ranker.scores.take();
        }
        if method.pagerank > 0.0 {
            let documents = snapshot.len() as f64;
            ranker.prior =
                Some(Prior { weight: method.pagerank, documents, pagerank: web.pagerank(snapshot)? });
        }
        Ok(ranker)
    }

    /// Leaves out all but these documents. It changes no score.
    pub fn within(self, docs: &RoaringBitmap) -> Self {
        Self { within: Arc::new(&*self.within & docs), ..self }
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.fields.snapshot
    }

    /// Whether any word of the query is in the index.
    pub fn has_words(&self) -> bool {
        !self.request.words.is_empty()
    }

    /// The words of the query that no document has, which take no part.
    pub fn unknown_words(&self) -> &[String] {
        &self.unknown
    }

    /// The best `k`, best first, with equal scores in load order.
    pub fn top(&self, k: usize) -> Result<Vec<Scored>> {
        if self.prior.is_none()
            && (k as u64) < self.within.len()
            && let Some(top) = self.scorer.pruned(&self.fields, &self.request, &self.within, k)
        {
            return top;
        }
        Ok(Top::of(k, self.all()?))
    }

    /// Every result, in load order.
    pub fn all(&self) -> Result<impl Iterator<Item = Scored>> {
        let scores = self.scores()?.iter().copied();
        Ok(scores.filter(|&(doc, _)| self.within.contains(doc)))
    }

    /// None for a document that does not match.
    pub fn score(&self, doc: DocId) -> Result<Option<f64>> {
        Ok(find(self.scores()?, doc))
    }

    pub fn working(&self, doc: DocId) -> Result<Working> {
        let mut working = self.scorer.working(&self.fields, &self.request, doc)?;
        working.adjustments.extend(self.prior.as_ref().map(|prior| ("PageRank", prior.of(doc))));
        Ok(working)
    }

    /// The passage of the body, or else the title, that shows the query's words best.
    pub fn snippet(&self, doc: DocId) -> Result<Snippet> {
        let snapshot = self.snapshot();
        let highlighter = self.highlighter.get_or_init(|| {
            let (words, documents) = (self.request.words.iter(), snapshot.len() as f64);
            Highlighter::new(words.map(|it| (it.term.clone(), it.weight * idf(it.df, documents))).collect())
        });
        let body = snapshot.body(doc)?.text;
        let text = if body.trim().is_empty() { snapshot.title(doc)? } else { &body };
        Ok(highlighter.snippet(snapshot.analyzer(), text))
    }

    fn scores(&self) -> Result<&[Scored]> {
        if let Some(scores) = self.scores.get() {
            return Ok(scores);
        }
        let mut scores = self.scorer.scores(&self.fields, &self.request)?;
        if let Some(prior) = &self.prior {
            scores.iter_mut().for_each(|(doc, score)| *score += prior.of(*doc));
        }
        Ok(self.scores.get_or_init(|| scores))
    }
}

fn scorer(fields: &Fields, scoring: Scoring, request: &Request) -> Result<Box<dyn Scorer>> {
    let snapshot = &fields.snapshot;
    Ok(match scoring {
        Scoring::Cosine { scheme, base } => Box::new(Cosine::new(snapshot, scheme, base, request)?),
        Scoring::Bm25 { k1, b } => Box::new(Bm25::new(snapshot, k1, b)?),
        Scoring::Lm { mu } => Box::new(Dirichlet::new(snapshot, mu, &request.words)?),
        Scoring::Best => Box::new(Best::new(fields)?),
    })
}

fn fields(snapshot: &Arc<Snapshot>, web: &dyn Web, method: &Method) -> Result<Fields> {
    let is_best = method.scoring == Scoring::Best;
    let weights = if is_best { Best::weights() } else { ByField::PLAIN }.with(&method.weights);
    let anchors = if weights[Field::Anchor] > 0.0 && snapshot.totals()?.links > 0 {
        Some(if is_best { web.labels(snapshot)? } else { web.anchors(snapshot)? })
    } else {
        None
    };
    Ok(Fields { snapshot: snapshot.clone(), weights, anchors })
}

/// Takes out the words that no weighted field of any document has, and gives their spellings.
fn drop_unknown_words(request: &mut Request, fields: &Fields) -> Result<Vec<String>> {
    for word in request.words.iter_mut().filter(|word| word.df == 0.0) {
        let (df, cf) = fields.frequencies_outside_text(&word.term)?;
        (word.df, word.cf) = (df as f64, cf as f64);
    }
    let unknown: Vec<_> = request.words.extract_if(.., |word| word.df == 0.0).map(|word| word.term).collect();
    Ok(request.spellings(unknown))
}
