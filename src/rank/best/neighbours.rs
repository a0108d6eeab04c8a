//! The cluster hypothesis at work: documents that are alike tend to be relevant together, so a score that
//! stands apart from those of its neighbours is partly luck.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::index::{DocId, Snapshot, Zone};
use crate::rank::Scored;

const NEIGHBOURS: usize = 10;
/// Documents are compared by their heaviest terms only, which bounds the cost and loses next to nothing.
const SIGNATURE_TERMS: usize = 64;
/// The memory of earlier queries is dropped when it has this many documents, at about 1 KB each.
const MOST_REMEMBERED: usize = 50_000;

/// A term's hash, which is the same in every segment, and a weight.
type Weighted = (u64, f32);

/// For each of `results`, how far the mean score of its nearest neighbours among them lies above its own.
/// The mean is weighted by the square of their cosine.
pub(super) fn pulls(snapshot: &Snapshot, results: &[Scored]) -> Result<Vec<f64>> {
    let similarities = similarities(snapshot, results)?;
    let pull = |(row, &(_, own)): (&[f32], &Scored)| {
        let mut nearest: Vec<(usize, f32)> =
            row.iter().copied().enumerate().filter(|it| it.1 > 0.0).collect();
        if nearest.len() > NEIGHBOURS {
            nearest.select_nth_unstable_by(NEIGHBOURS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            nearest.truncate(NEIGHBOURS);
        }
        nearest.sort_unstable_by_key(|&(other, _)| other);
        let (mut pull, mut total) = (0.0, 0.0);
        for (other, cosine) in nearest {
            let weight = f64::from(cosine).powi(2);
            (pull, total) = (pull + weight * (results[other].1 - own), total + weight);
        }
        if total > 0.0 { pull / total } else { 0.0 }
    };
    Ok(similarities.chunks(results.len().max(1)).zip(results).map(pull).collect())
}

/// The square matrix of cosines, with zeros on its diagonal.
fn similarities(snapshot: &Snapshot, results: &[Scored]) -> Result<Vec<f32>> {
    let memory: Arc<Mutex<Signatures>> = snapshot.cached("signatures", || Ok(Mutex::default()))?;
    let mut memory = memory.lock().unwrap_or_else(PoisonError::into_inner);
    let mut entries = Vec::with_capacity(results.len() * SIGNATURE_TERMS);
    for (&(doc, _), row) in results.iter().zip(0_u32..) {
        entries.extend(memory.of(snapshot, doc)?.iter().map(|&(term, weight)| (term, row, weight)));
    }
    drop(memory);
    entries.sort_unstable_by_key(|&(term, ..)| term);
    let size = results.len();
    let mut matrix = vec![0.0; size * size];
    for holders in entries.chunk_by(|a, b| a.0 == b.0).filter(|holders| holders.len() > 1) {
        for &(_, row, weight) in holders {
            let row = &mut matrix[row as usize * size..][..size];
            holders.iter().for_each(|&(_, column, other)| row[column as usize] += weight * other);
        }
    }
    matrix.iter_mut().step_by(size + 1).for_each(|own| *own = 0.0);
    Ok(matrix)
}

/// Documents' heaviest terms by `ltc`, as unit vectors.
#[derive(Default)]
struct Signatures {
    by_document: HashMap<DocId, Box<[Weighted]>>,
    /// Each term's idf, by segment and ordinal.
    terms: HashMap<(usize, u32), Weighted>,
}

impl Signatures {
    fn of(&mut self, snapshot: &Snapshot, doc: DocId) -> Result<&[Weighted]> {
        if !self.by_document.contains_key(&doc) {
            if self.by_document.len() >= MOST_REMEMBERED {
                *self = Self::default();
            }
            let signature = self.make(snapshot, doc)?;
            self.by_document.insert(doc, signature);
        }
        Ok(&self.by_document[&doc])
    }

    fn make(&mut self, snapshot: &Snapshot, doc: DocId) -> Result<Box<[Weighted]>> {
        let (segment, number) = snapshot.locate(doc)?;
        let mut vector = Vec::new();
        for (ordinal, tf) in snapshot.segments()[segment].vector(number)? {
            let (term, idf) = self.term(snapshot, segment, ordinal)?;
            vector.push((term, (1.0 + (tf as f32).ln()) * idf));
        }
        let heavier = |a: &Weighted, b: &Weighted| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if vector.len() > SIGNATURE_TERMS {
            vector.select_nth_unstable_by(SIGNATURE_TERMS, heavier);
            vector.truncate(SIGNATURE_TERMS);
        }
        let norm = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        Ok(vector.into_iter().filter(|it| it.1 > 0.0).map(|(term, weight)| (term, weight / norm)).collect())
    }

    fn term(&mut self, snapshot: &Snapshot, segment: usize, ordinal: u32) -> Result<Weighted> {
        if let Some(&known) = self.terms.get(&(segment, ordinal)) {
            return Ok(known);
        }
        let (term, _) = snapshot.segments()[segment].term_at(ordinal)?;
        let idf = (snapshot.len() as f32 / snapshot.df(Zone::Text, &term)?.max(1) as f32).ln();
        Ok(*self.terms.entry((segment, ordinal)).or_insert((xxh3_64(term.text.as_bytes()), idf)))
    }
}
