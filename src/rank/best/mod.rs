//! The default model, for abstracts and web sites alike. Three steps:
//!
//! 1. BM25F over the query's words, its adjacent pairs, and all of it as a phrase.
//! 2. Each of the first results moves towards the scores of the results most like it.
//! 3. A page gains by having exactly the query among its labels.
//!
//! The second serves a query that describes a subject, and the third one that names a page.

mod labels;
mod neighbours;

use indexmap::IndexMap;

pub(crate) use labels::Labels;

use super::bm25::{idf, mean_length};
use super::fields::{ByField, Field, Fields};
use super::ranker::Scorer;
use super::request::{Request, ranked_tokens};
use super::top::{Tally, Top, find};
use super::{Scored, Working};
use crate::error::Result;
use crate::index::{DocId, DocStats, Snapshot};
use crate::text::{Term, Token};

const K1: f64 = 1.2;
/// How far a word's count is scaled by the length of the text, and by that of the title or the headings.
const B_TEXT: f64 = 0.65;
const B_SHORT: f64 = 0.5;
/// What a pair and the phrase weigh, where a word weighs 1.
const PAIR: f64 = 0.15;
const PHRASE: f64 = 0.4;
/// A query of more tokens is no phrase that anyone wrote.
const LONGEST_PHRASE: usize = 32;
/// Labels also count on their own, since a word that fills a page leaves them no room under one ceiling.
const LABEL: f64 = 0.3;
const K_LABEL: f64 = 1.2;
/// The most that exact labels add, as a share of the most that the words can score.
const EXACT_LABEL: f64 = 0.8;
/// How many results are smoothed, and the neighbours' share in the scores of a very long query.
const SMOOTHED: usize = 200;
const SMOOTHING: f64 = 0.55;

pub(super) struct Best {
    documents: f64,
    mean_lengths: ByField,
}

/// A word, a pair or the phrase: terms with their distances from the first, and what it weighs.
type Features<'a> = IndexMap<Vec<(&'a Term, u32)>, f64, foldhash::fast::FixedState>;

impl Best {
    pub fn weights() -> ByField {
        ByField::PLAIN.with(&[(Field::Title, 3.0), (Field::Heading, 3.0), (Field::Anchor, 4.0)])
    }

    pub fn new(snapshot: &Snapshot) -> Result<Self> {
        let (documents, totals) = (snapshot.len() as f64, snapshot.totals()?);
        let totals = [
            (Field::Body, totals.length),
            (Field::Title, totals.title_length),
            (Field::Heading, totals.heading_length),
        ];
        let means = totals.map(|(field, total)| (field, mean_length(total, documents)));
        Ok(Self { documents, mean_lengths: ByField::default().with(&means) })
    }

    /// One frequency for all the fields. A long text is not likely to have a phrase by chance, so only
    /// single words are scaled by its length.
    fn frequency(&self, mut counts: ByField, weights: &ByField, stats: &DocStats, is_word: bool) -> f64 {
        for (field, length, b) in [
            (Field::Body, stats.length, if is_word { B_TEXT } else { 0.0 }),
            (Field::Title, stats.title_length, B_SHORT),
            (Field::Heading, stats.heading_length, B_SHORT),
        ] {
            if counts[field] > 0.0 {
                counts[field] /= 1.0 - b + b * f64::from(length) / self.mean_lengths[field];
            }
        }
        counts.dot(weights)
    }

    /// Calls `found` with each feature, its idf, and what it is worth in each document that has it.
    fn each_match(&self, fields: &Fields, features: &Features, mut found: impl FnMut(Match)) -> Result<()> {
        let snapshot = &fields.snapshot;
        let stats: Vec<_> = snapshot.segments().iter().map(|it| it.stats()).collect::<Result<_>>()?;
        for (feature, (pattern, weight)) in features.iter().enumerate() {
            let counts = fields.count(pattern)?;
            let idf = idf(counts.df.max(1) as f64, self.documents);
            for (doc, counts) in counts.by_document {
                let (segment, number) = snapshot.locate(doc)?;
                let tf =
                    self.frequency(counts, &fields.weights, &stats[segment].get(number), pattern.len() == 1);
                let labels = counts[Field::Anchor];
                let saturated = tf / (tf + K1) + LABEL * labels / (labels + K_LABEL);
                found(Match { feature, doc, idf, tf, labels, saturated, product: weight * idf * saturated });
            }
        }
        Ok(())
    }

    /// The first step's scores, and what the second and the third add to some of them.
    fn steps(&self, fields: &Fields, request: &Request) -> Result<(Tally, [Vec<Scored>; 2])> {
        let mut tally = Tally::new(fields.snapshot.doc_limit());
        self.each_match(fields, &features(request), |found| tally.add(found.doc, found.product))?;

        // One word describes no subject, and among a few results even the nearest are not near.
        let words = request.words.iter().filter(|word| word.count > 0.0).count() as f64;
        let first = Top::of(if words > 1.0 { SMOOTHED } else { 0 }, tally.iter());
        let share = SMOOTHING * (words - 1.0) / (words + 3.0) * first.len() as f64 / SMOOTHED as f64;
        let pulls = neighbours::pulls(&fields.snapshot, &first)?;
        let smoothing = first.iter().zip(pulls).map(|(&(doc, _), pull)| (doc, share * pull)).collect();

        let ceiling: f64 = request.words.iter().map(|word| word.weight * idf(word.df, self.documents)).sum();
        let named = match &fields.anchors {
            Some(labels) if request.tokens.len() <= LONGEST_PHRASE && ceiling > 0.0 => {
                labels::exactly(labels, &request.tokens)?
            }
            _ => Vec::new(),
        };
        let bonus =
            |(doc, times): (DocId, u32)| (doc, EXACT_LABEL * ceiling * (1.0 - 1.0 / f64::from(times + 1)));
        Ok((tally, [smoothing, named.into_iter().map(bonus).collect()]))
    }
}

/// One feature in one document.
struct Match {
    feature: usize,
    doc: DocId,
    idf: f64,
    tf: f64,
    labels: f64,
    saturated: f64,
    product: f64,
}

fn features(request: &Request) -> Features<'_> {
    let mut features: Features =
        request.words.iter().map(|word| (vec![(&word.term, 0)], word.weight)).collect();
    let content: Vec<&Token> = ranked_tokens(&request.tokens).collect();
    for pair in content.windows(2) {
        let pattern = vec![(&pair[0].term, 0), (&pair[1].term, pair[1].position - pair[0].position)];
        *features.entry(pattern).or_default() += PAIR;
    }
    if (2..=LONGEST_PHRASE).contains(&request.tokens.len()) {
        let phrase = request.tokens.iter().map(|token| (&token.term, token.position)).collect();
        *features.entry(phrase).or_default() += PHRASE;
    }
    features
}

/// A feature as a person would read it, with `_` for any word.
fn spell(pattern: &[(&Term, u32)]) -> String {
    let mut words = Vec::new();
    for (term, offset) in pattern {
        words.resize(*offset as usize, "_");
        words.push(&term.text);
    }
    if words.len() == 1 { words.concat() } else { format!("\"{}\"", words.join(" ")) }
}

impl Scorer for Best {
    fn scores(&self, fields: &Fields, request: &Request) -> Result<Vec<Scored>> {
        let (mut tally, additions) = self.steps(fields, request)?;
        additions.into_iter().flatten().for_each(|(doc, amount)| tally.add(doc, amount));
        Ok(tally.iter().collect())
    }

    fn working(&self, fields: &Fields, request: &Request, doc: DocId) -> Result<Working> {
        let (features, mut rows) = (features(request), Vec::new());
        self.each_match(fields, &features, |found| {
            if let Some((pattern, &weight)) = features.get_index(found.feature).filter(|_| found.doc == doc) {
                let Match { idf, tf, labels, saturated, product, .. } = found;
                rows.push((spell(pattern), vec![weight, idf, tf, labels, saturated, product]));
            }
        })?;
        let (_, [mut smoothing, named]) = self.steps(fields, request)?;
        smoothing.sort_unstable_by_key(|&(doc, _)| doc);
        let adjustments = [("similar results", find(&smoothing, doc)), ("exact label", find(&named, doc))];
        Ok(Working {
            formula: format!(
                "product = q_weight × idf × weight; weight = tf / (tf + {K1}) + {LABEL} × labels / (labels + \
                 {K_LABEL}); tf is weighted by field and scaled by length"
            ),
            constants: vec![("N", self.documents)],
            columns: &["q_weight", "idf", "tf", "labels", "weight", "product"],
            rows,
            adjustments: adjustments.into_iter().filter_map(|(name, amount)| Some((name, amount?))).collect(),
        })
    }
}
