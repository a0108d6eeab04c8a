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
use crate::index::{DocId, DocStats, Segment};
use crate::text::{Term, Token};

const K1: f64 = 1.2;
/// How far a word's count is scaled by the length of the text, and by that of any other field.
const B_TEXT: f64 = 0.65;
const B_OTHER: f64 = 0.5;
/// The title and the labels also count on their own, since a word that fills a page leaves them no room
/// under BM25F's one ceiling.
const TITLE: f64 = 0.2;
const LABELS: f64 = 0.3;
/// What a pair and the phrase weigh, where a word weighs 1.
const PAIR: f64 = 0.15;
const PHRASE: f64 = 0.4;
/// A query of more tokens is no phrase that anyone wrote.
const LONGEST_PHRASE: usize = 32;
/// The most that exact labels add, as a share of the most that the words can score.
const EXACT_LABEL: f64 = 0.8;
/// How many results are smoothed, and the neighbours' share in the scores of a very long query.
const SMOOTHED: usize = 200;
const SMOOTHING: f64 = 0.55;

pub(super) struct Best {
    documents: f64,
    mean_lengths: ByField,
}

/// The words, the pairs and the phrase, each as terms with their distances from the first, and its weight.
type Features<'a> = IndexMap<Vec<(&'a Term, u32)>, f64, foldhash::fast::FixedState>;

/// One feature in one document.
struct Match {
    feature: usize,
    doc: DocId,
    idf: f64,
    /// Over all the fields, then in the two that also count on their own.
    tf: f64,
    title: f64,
    labels: f64,
}

impl Match {
    fn weight(&self) -> f64 {
        let saturate = |tf: f64| tf / (tf + K1);
        saturate(self.tf) + TITLE * saturate(self.title) + LABELS * saturate(self.labels)
    }
}

impl Best {
    pub fn weights() -> ByField {
        ByField::PLAIN.with(&[(Field::Title, 2.0), (Field::Heading, 3.0), (Field::Anchor, 4.0)])
    }

    pub fn new(fields: &Fields) -> Result<Self> {
        let (documents, totals) = (fields.snapshot.len() as f64, fields.snapshot.totals()?);
        let labels = fields.anchors.as_ref().map(|labels| labels.totals()).transpose()?.unwrap_or_default();
        let totals = [
            (Field::Body, totals.length),
            (Field::Title, totals.title_length),
            (Field::Heading, totals.heading_length),
            (Field::Anchor, labels.length),
        ];
        let means = totals.map(|(field, total)| (field, mean_length(total, documents)));
        Ok(Self { documents, mean_lengths: ByField::default().with(&means) })
    }

    fn scale_by_length(&self, counts: &mut ByField, stats: &DocStats, labels_length: u32) {
        for (field, length, b) in [
            (Field::Body, stats.length, B_TEXT),
            (Field::Title, stats.title_length, B_OTHER),
            (Field::Heading, stats.heading_length, B_OTHER),
            (Field::Anchor, labels_length, B_OTHER),
        ] {
            if counts[field] > 0.0 {
                counts[field] /= 1.0 - b + b * f64::from(length) / self.mean_lengths[field];
            }
        }
    }

    /// Calls `found` for each feature in each document that has it.
    fn each_match(&self, fields: &Fields, features: &Features, mut found: impl FnMut(Match)) -> Result<()> {
        let Fields { snapshot, weights, anchors } = fields;
        let stats: Vec<_> = snapshot.segments().iter().map(Segment::stats).collect::<Result<_>>()?;
        let labels = anchors.as_ref().and_then(|labels| labels.segments().first());
        let labels_lengths = labels.map(Segment::lengths).transpose()?;
        for (feature, pattern) in features.keys().enumerate() {
            let counts = fields.count(pattern)?;
            let idf = idf(counts.df.max(1) as f64, self.documents);
            for (doc, mut counts) in counts.by_document {
                // A long text has any word by chance, but hardly a phrase.
                if pattern.len() == 1 {
                    let (segment, number) = snapshot.locate(doc)?;
                    let labels_length = labels_lengths.map_or(0, |lengths| lengths.get(doc));
                    self.scale_by_length(&mut counts, &stats[segment].get(number), labels_length);
                }
                let title = if weights[Field::Title] > 0.0 { counts[Field::Title] } else { 0.0 };
                found(Match {
                    feature,
                    doc,
                    idf,
                    tf: counts.dot(weights),
                    title,
                    labels: counts[Field::Anchor],
                });
            }
        }
        Ok(())
    }

    /// The first step's scores, and what the second and the third add to some of them.
    fn steps(&self, fields: &Fields, request: &Request) -> Result<(Tally, [Vec<Scored>; 2])> {
        let (features, mut tally) = (features(request), Tally::new(fields.snapshot.doc_limit()));
        self.each_match(fields, &features, |it| {
            tally.add(it.doc, features[it.feature] * it.idf * it.weight())
        })?;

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
                let (Match { idf, tf, title, labels, .. }, own) = (&found, found.weight());
                rows.push((
                    spell(pattern),
                    vec![weight, *idf, *tf, *title, *labels, own, weight * idf * own],
                ));
            }
        })?;
        let (_, [mut smoothing, named]) = self.steps(fields, request)?;
        smoothing.sort_unstable_by_key(|&(doc, _)| doc);
        let adjustments = [("similar results", find(&smoothing, doc)), ("exact label", find(&named, doc))];
        Ok(Working {
            formula: format!(
                "product = q_weight × idf × weight; weight = s(tf) + {TITLE} × s(title) + {LABELS} × s(labels); \
                 s(x) = x / (x + {K1}); counts are scaled by length, and tf is weighted by field"
            ),
            constants: vec![("N", self.documents)],
            columns: &["q_weight", "idf", "tf", "title", "labels", "weight", "product"],
            rows,
            adjustments: adjustments.into_iter().filter_map(|(name, amount)| Some((name, amount?))).collect(),
        })
    }
}
