//! The parts of a document that can be weighted apart.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::occurrences::{Pattern, occurrences};
use crate::error::Result;
use crate::index::{DocId, Snapshot, Zone};
use crate::text::Term;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Title,
    Heading,
    /// The text outside the title and the headings.
    Body,
    Url,
    Anchor,
}

impl Field {
    pub const ALL: [Self; 5] = [Self::Title, Self::Heading, Self::Body, Self::Url, Self::Anchor];

    pub fn name(self) -> &'static str {
        ["title", "heading", "body", "url", "anchor"][self as usize]
    }
}

/// A number for each field.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct ByField([f64; Field::ALL.len()]);

impl ByField {
    /// The textbook's weights: a document is its text, and all of that counts alike.
    pub const PLAIN: Self = Self([1.0, 1.0, 1.0, 0.0, 0.0]);

    pub fn with(mut self, changes: &[(Field, f64)]) -> Self {
        changes.iter().for_each(|&(field, number)| self[field] = number);
        self
    }

    pub fn dot(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}

impl Index<Field> for ByField {
    type Output = f64;

    fn index(&self, field: Field) -> &f64 {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for ByField {
    fn index_mut(&mut self, field: Field) -> &mut f64 {
        &mut self.0[field as usize]
    }
}

/// An index seen through weights on its fields.
#[derive(Clone)]
pub(super) struct Fields {
    pub snapshot: Arc<Snapshot>,
    pub weights: ByField,
    /// The side index that holds [`Field::Anchor`], if that has any weight.
    pub anchors: Option<Arc<Snapshot>>,
}

/// Where a word or a phrase is.
pub(super) struct Counts {
    /// How many documents have it in their text, whatever the weights.
    pub df: usize,
    /// In load order, the documents that have it in a field with some weight.
    pub by_document: Vec<(DocId, ByField)>,
}

impl Fields {
    pub fn count(&self, pattern: &Pattern) -> Result<Counts> {
        let text = occurrences(&self.snapshot, Zone::Text, pattern)?;
        let (df, mut by_document) = (text.len(), merge(Vec::new(), Field::Body, text));
        for (field, zone) in [(Field::Title, Zone::Title), (Field::Heading, Zone::Heading)] {
            if df > 0 && self.weights != ByField::PLAIN {
                by_document = merge(by_document, field, occurrences(&self.snapshot, zone, pattern)?);
            }
        }
        for (field, index, zone) in self.outside_text() {
            by_document = merge(by_document, field, occurrences(index, zone, pattern)?);
        }
        by_document.retain_mut(|(_, counts)| {
            counts[Field::Body] =
                (counts[Field::Body] - counts[Field::Title] - counts[Field::Heading]).max(0.0);
            counts.dot(&self.weights) > 0.0
        });
        Ok(Counts { df, by_document })
    }

    /// The weighted frequency of `term` in each document that has it, in load order.
    pub fn frequencies(&self, term: &Term) -> Result<Vec<(DocId, f64)>> {
        let counts = self.count(&[(term, 0)])?.by_document.into_iter();
        Ok(counts.map(|(doc, counts)| (doc, counts.dot(&self.weights))).collect())
    }

    /// The document and collection frequencies to go by for a term that no text has.
    pub fn frequencies_outside_text(&self, term: &Term) -> Result<(u64, u64)> {
        let most = |most: (u64, u64), (_, index, zone): (_, &Snapshot, _)| {
            Ok(most.max(index.frequencies(zone, term)?))
        };
        self.outside_text().try_fold((0, 0), most)
    }

    fn outside_text(&self) -> impl Iterator<Item = (Field, &Snapshot, Zone)> {
        let url = (self.weights[Field::Url] > 0.0).then_some((Field::Url, &*self.snapshot, Zone::Url));
        url.into_iter().chain(self.anchors.as_deref().map(|anchors| (Field::Anchor, anchors, Zone::Text)))
    }
}

/// Enters one field's counts among those of the others. Both lists are in load order.
fn merge(known: Vec<(DocId, ByField)>, field: Field, counts: Vec<(DocId, u32)>) -> Vec<(DocId, ByField)> {
    if counts.is_empty() {
        return known;
    }
    let mut merged = Vec::with_capacity(known.len().max(counts.len()));
    let mut known = known.into_iter().peekable();
    for (doc, count) in counts {
        merged.extend(std::iter::from_fn(|| known.next_if(|&(earlier, _)| earlier < doc)));
        let (_, mut fields) = known.next_if(|&(same, _)| same == doc).unwrap_or_default();
        fields[field] = count.into();
        merged.push((doc, fields));
    }
    merged.extend(known);
    merged
}
