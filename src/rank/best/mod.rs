//! The default model, for abstracts and web sites alike. Three steps:
//!
//! 1. BM25F over the query's words, its adjacent pairs, and all of it as a phrase.
//! 2. Each of the first results moves towards the scores of the results most like it.
//! 3. A page gains if its title has every word of the query, or if one of its labels is exactly the query.
//!
//! The second serves a query that describes a subject, and the third one that names a page.

mod labels;
mod neighbours;

use indexmap::IndexMap;
use roaring::MultiOps;

pub(crate) use labels::Labels;

use super::bm25::{idf, mean_length};
use super::fields::{ByField, Field, Fields};
use super::ranker::Scorer;
use super::request::{Request, Word, ranked_tokens};
use super::top::{Tally, Top, find};
use super::{Scored, Working};
use crate::error::Result;
use crate::index::{DocId, DocStats, Segment, Snapshot, Zone};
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
/// What a title of just the query's words weighs.
const WHOLE_TITLE: f64 = 0.8;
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

/// A reason to change some scores, and by how much, in load order.
type Addition = (&'static str, Vec<Scored>);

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

    /// The first step's scores, and what the later ones add to them.
    fn steps(&self, fields: &Fields, request: &Request) -> Result<(Tally, [Addition; 3])> {
        let (features, mut tally) = (features(request), Tally::new(fields.snapshot.doc_limit()));
        self.each_match(fields, &features, |it| {
            tally.add(it.doc, features[it.feature] * it.idf * it.weight())
        })?;
        let written: Vec<&Word> = request.words.iter().filter(|word| word.count > 0.0).collect();
        let additions = [
            ("similar results", smoothing(&fields.snapshot, &tally, written.len())?),
            ("every word in the title", self.whole_titles(fields, &written)?),
            ("exact label", self.exact_labels(fields, request)?),
        ];
        Ok((tally, additions))
    }

    /// Titles reorder a name ("Iter in std::vec" for `vec::Iter`), so that no phrase finds it. Having all
    /// its words counts as a term of its own, by the share of the title that they make up.
    fn whole_titles(&self, fields: &Fields, words: &[&Word]) -> Result<Vec<Scored>> {
        if words.len() < 2 || fields.weights[Field::Title] == 0.0 {
            return Ok(Vec::new());
        }
        let snapshot = &fields.snapshot;
        let titles = words.iter().map(|word| snapshot.docs(Zone::Title, &word.term)).intersection()?;
        let worth = WHOLE_TITLE * idf(titles.len() as f64, self.documents);
        let share = |length: u32| (words.len() as f64 / f64::from(length)).min(1.0);
        titles.iter().map(|doc| Ok((doc, worth * share(snapshot.stats(doc)?.title_length)))).collect()
    }

    fn exact_labels(&self, fields: &Fields, request: &Request) -> Result<Vec<Scored>> {
        let is_a_name = !request.words.is_empty() && (1..=LONGEST_PHRASE).contains(&request.tokens.len());
        let Some(labels) = fields.anchors.as_ref().filter(|_| is_a_name) else { return Ok(Vec::new()) };
        let ceiling: f64 = request.words.iter().map(|word| word.weight * idf(word.df, self.documents)).sum();
        let bonus = |times: f64| EXACT_LABEL * ceiling * times / (times + 1.0);
        let named = labels::exactly(labels, &request.tokens)?;
        Ok(named.into_iter().map(|(doc, times)| (doc, bonus(times.into()))).collect())
    }
}

/// One word describes no subject, and among a few results even the nearest are not near. So the
/// neighbours' share grows with the number of each.
fn smoothing(snapshot: &Snapshot, scores: &Tally, words: usize) -> Result<Vec<Scored>> {
    let (first, words) = (Top::of(if words > 1 { SMOOTHED } else { 0 }, scores.iter()), words as f64);
    let share = SMOOTHING * (words - 1.0) / (words + 3.0) * first.len() as f64 / SMOOTHED as f64;
    let pulls = neighbours::pulls(snapshot, &first)?;
    let mut changes: Vec<Scored> =
        first.iter().zip(pulls).map(|(&(doc, _), pull)| (doc, share * pull)).collect();
    changes.sort_unstable_by_key(|&(doc, _)| doc);
    Ok(changes)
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
        additions
            .into_iter()
            .flat_map(|(_, amounts)| amounts)
            .for_each(|(doc, amount)| tally.add(doc, amount));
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
        let additions = self.steps(fields, request)?.1.into_iter();
        Ok(Working {
            formula: format!(
                "product = q_weight × idf × weight; weight = s(tf) + {TITLE} × s(title) + {LABELS} × s(labels); \
                 s(x) = x / (x + {K1}); counts are scaled by length, and tf is weighted by field"
            ),
            constants: vec![("N", self.documents)],
            columns: &["q_weight", "idf", "tf", "title", "labels", "weight", "product"],
            rows,
            adjustments: additions.filter_map(|(name, amounts)| Some((name, find(&amounts, doc)?))).collect(),
        })
    }
}
