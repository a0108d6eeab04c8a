//! The vector space model: the dot product of two tf-idf vectors, weighted by a SMART scheme.

use std::sync::Arc;

use super::Working;
use super::formula::{Formula, Weights};
use super::request::{Request, Word, characters};
use super::smart::{Base, Normalization, Rarity, Scheme, Spread, Triple};
use crate::error::Result;
use crate::index::{DocId, DocStats, Impact, Segment, Snapshot, Zone};
use crate::text::Term;

/// The working of a document with no more terms than this also lists those that the query lacks, so that
/// its norm can be checked by hand.
const SHORT_DOCUMENT: u32 = 12;

pub(super) struct Cosine {
    scheme: Scheme,
    base: Base,
    documents: f64,
    query_divisor: f64,
    divisors: Divisors,
    /// The most that a document's weight for a word can be, after division.
    ceiling: f64,
}

/// What each document's weights are divided by.
enum Divisors {
    One,
    /// `lnc` holds no idf, so the index stores what its norms are made of.
    Stored,
    ByDocument(Arc<Vec<f64>>),
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    spread: Spread,
    divisor: f64,
}

impl Cosine {
    /// Gives each word the weight of its count under the query's triple.
    pub fn weigh_counts(scheme: Scheme, base: Base, words: &mut [Word]) {
        let spread = Spread::of(words.iter().map(|word| word.count));
        words
            .iter_mut()
            .for_each(|word| word.weight = scheme.query.frequency.weigh(word.count, spread, base));
    }

    pub fn new(snapshot: &Snapshot, scheme: Scheme, base: Base, request: &Request) -> Result<Self> {
        let (documents, Scheme { document, query }) = (snapshot.len() as f64, scheme);
        let weight = |word: &Word| word.weight * query.rarity.weigh(word.df, documents, base);
        let weights: Vec<f64> = request.words.iter().map(weight).collect();
        let query_divisor = query.normalization.divisor(&weights, snapshot, || Ok(request.characters))?;
        let divisors = match document {
            Triple { normalization: Normalization::None, .. } => Divisors::One,
            Triple::LNC => Divisors::Stored,
            _ => Divisors::ByDocument(
                snapshot
                    .cached(&format!("norms {document} {base:?}"), || divisors(snapshot, document, base))?,
            ),
        };
        // A stop word is no part of the norm, so its weight can exceed it.
        let is_unit =
            document.normalization == Normalization::Cosine && !request.words.iter().any(|it| it.term.stop);
        let ceiling = if is_unit { 1.0 } else { f64::MAX };
        Ok(Self { scheme, base, documents, query_divisor, divisors, ceiling })
    }

    fn shape(&self, doc: DocId, stats: &DocStats) -> Shape {
        let divisor = match &self.divisors {
            Divisors::One => 1.0,
            Divisors::Stored => stats.lnc_norm(self.base.ln()).max(1.0),
            Divisors::ByDocument(divisors) => divisors[doc as usize],
        };
        Shape { spread: Spread::of_document(stats), divisor }
    }
}

impl Formula for Cosine {
    type Document = Shape;

    fn documents(&self, segment: &Segment) -> Result<impl Fn(u32) -> Shape> {
        segment.stats().map(|stats| move |doc| self.shape(segment.base() + doc, &stats.get(doc)))
    }

    fn weights(&self, word: &Word) -> Weights {
        let rarity = |side: Triple| side.rarity.weigh(word.df, self.documents, self.base);
        let query = word.weight * rarity(self.scheme.query) / self.query_divisor;
        Weights { query, rarity: rarity(self.scheme.document) }
    }

    fn weigh(&self, rarity: f64, tf: f64, shape: Shape) -> f64 {
        self.scheme.document.frequency.weigh(tf, shape.spread, self.base) * rarity / shape.divisor
    }

    fn bound(&self, _: f64, _: Impact) -> f64 {
        self.ceiling
    }

    fn working(&self, snapshot: &Snapshot, doc: DocId, words: &[(&Word, f64)]) -> Result<Working> {
        let stats = snapshot.stats(doc)?;
        let shape = self.shape(doc, &stats);
        let row = |word: &Word, tf: f64| {
            let Weights { query, rarity } = self.weights(word);
            let document = if tf > 0.0 { self.weigh(rarity, tf, shape) } else { 0.0 };
            let idf = shown_idf(&[self.scheme.query, self.scheme.document]).weigh(
                word.df,
                self.documents,
                self.base,
            );
            let query_cells = [word.count, word.df, idf, query * self.query_divisor, query];
            let document_cells = [tf, document * shape.divisor, document, query * document];
            (word.term.text.clone(), [&query_cells[..], &document_cells].concat())
        };
        let mut rows: Vec<_> = words.iter().map(|&(word, tf)| row(word, tf)).collect();
        if stats.distinct <= SHORT_DOCUMENT {
            for (term, tf) in snapshot.vector(doc)? {
                if words.iter().all(|(word, _)| word.term != term) {
                    rows.push(row(&Word::look_up(snapshot, term, 0.0)?, tf.into()));
                }
            }
        }
        let base = match self.base {
            Base::Ten => "10",
            Base::Two => "2",
            Base::E => "e",
        };
        Ok(Working {
            formula: format!(
                "product = q_normal × normal; q_normal = q_weight / q_norm; normal = weight / norm; \
                 weights by {} with logs to base {base}",
                self.scheme
            ),
            constants: vec![("N", self.documents), ("q_norm", self.query_divisor), ("norm", shape.divisor)],
            columns: &["q_tf", "df", "idf", "q_weight", "q_normal", "tf", "weight", "normal", "product"],
            rows,
            adjustments: Vec::new(),
        })
    }
}

/// The idf that a table shows: the first in use, or else the plain one.
fn shown_idf(triples: &[Triple]) -> Rarity {
    triples.iter().map(|triple| triple.rarity).find(|&rarity| rarity != Rarity::None).unwrap_or(Rarity::Idf)
}

/// One term of a document's vector.
pub(crate) struct Coordinate {
    pub term: Term,
    pub tf: u32,
    pub df: u64,
    pub idf: f64,
    pub weight: f64,
}

/// A document's terms, in order of first appearance.
pub(crate) fn document_vector(
    snapshot: &Snapshot,
    doc: DocId,
    triple: Triple,
    base: Base,
) -> Result<Vec<Coordinate>> {
    let (documents, spread) = (snapshot.len() as f64, Spread::of_document(&snapshot.stats(doc)?));
    let coordinate = |(term, tf): (Term, u32)| {
        let df = snapshot.df(Zone::Text, &term)?;
        let rarity = |rarity: Rarity| rarity.weigh(df.max(1) as f64, documents, base);
        let weight = triple.frequency.weigh(tf.into(), spread, base) * rarity(triple.rarity);
        Ok(Coordinate { term, tf, df, idf: rarity(shown_idf(&[triple])), weight })
    };
    let mut vector: Vec<_> = snapshot.vector(doc)?.into_iter().map(coordinate).collect::<Result<_>>()?;
    let weights: Vec<f64> = vector.iter().map(|coordinate| coordinate.weight).collect();
    let divisor = triple.normalization.divisor(&weights, snapshot, || characters(snapshot, doc))?;
    vector.iter_mut().for_each(|coordinate| coordinate.weight /= divisor);
    Ok(vector)
}

/// Every document's divisor, with each term looked up once a segment.
fn divisors(snapshot: &Snapshot, triple: Triple, base: Base) -> Result<Vec<f64>> {
    let (documents, mut divisors) = (snapshot.len() as f64, vec![1.0; snapshot.doc_limit() as usize]);
    for segment in snapshot.segments() {
        let mut rarities = vec![None; segment.ordinal_limit()?];
        for doc in snapshot.live().range(segment.base()..segment.base() + segment.size()) {
            let (spread, mut weights) = (Spread::of_document(&snapshot.stats(doc)?), Vec::new());
            for (ordinal, tf) in segment.vector(doc - segment.base())? {
                let rarity = match &mut rarities[ordinal as usize] {
                    Some(known) => *known,
                    unknown => {
                        let df = snapshot.df(Zone::Text, &segment.term_at(ordinal)?.0)?;
                        *unknown.insert(triple.rarity.weigh(df.max(1) as f64, documents, base))
                    }
                };
                weights.push(triple.frequency.weigh(tf.into(), spread, base) * rarity);
            }
            divisors[doc as usize] =
                triple.normalization.divisor(&weights, snapshot, || characters(snapshot, doc))?;
        }
    }
    Ok(divisors)
}
