//! The lazy table of documents: rows are found when they are needed, and cells when they are read.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use roaring::RoaringBitmap;

use super::collections::{List, Table};
use super::value::Value;
use crate::error::Result;
use crate::index::{DocId, Snapshot};
use crate::syntax::Name;

/// Documents in order of merit, found on demand.
pub(crate) trait Ranking {
    /// The best `k`, best first. `usize::MAX` asks for all.
    fn top(&self, k: usize) -> Result<Vec<(DocId, f64)>>;

    /// Every document that `top` could give. Worth overriding where that needs no scores.
    fn matches(&self) -> Result<Arc<RoaringBitmap>> {
        Ok(Arc::new(self.top(usize::MAX)?.into_iter().map(|(doc, _)| doc).collect()))
    }
}

/// A ranking that is known already.
impl Ranking for Vec<(DocId, f64)> {
    fn top(&self, k: usize) -> Result<Self> {
        Ok(self.iter().take(k).copied().collect())
    }
}

/// What a row is made from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    pub doc: DocId,
    /// From 1, in the table's first order.
    pub rank: u32,
    /// Zero in a set.
    pub score: f64,
}

pub(crate) type Cell = Rc<dyn Fn(&Hit) -> Result<Value>>;

#[derive(Clone)]
enum Origin {
    Set(Arc<RoaringBitmap>),
    Ranking(Rc<dyn Ranking>),
}

/// A table with a row for each of some documents. It holds its snapshot, so it outlives changes to the index.
#[derive(Clone)]
pub(crate) struct Documents {
    snapshot: Arc<Snapshot>,
    origin: Origin,
    /// All the rows, once they have been needed.
    hits: OnceCell<Rc<[Hit]>>,
    /// A ranking's documents, likewise.
    docs: OnceCell<Arc<RoaringBitmap>>,
    columns: Vec<(Name, Cell)>,
    /// How deep the computed cells may nest.
    depth: u16,
}

impl Documents {
    /// `id title`, in load order.
    pub fn set(snapshot: Arc<Snapshot>, docs: impl Into<Arc<RoaringBitmap>>) -> Self {
        Self::of(snapshot, Origin::Set(docs.into()))
    }

    /// `id title score`, best first.
    pub fn scored(snapshot: Arc<Snapshot>, ranking: impl Ranking + 'static) -> Self {
        Self::of(snapshot, Origin::Ranking(Rc::new(ranking))).with_column("score", |hit| Ok(hit.score.into()))
    }

    /// `rank id title score`, best first.
    pub fn ranked(snapshot: Arc<Snapshot>, ranking: impl Ranking + 'static) -> Self {
        let mut documents = Self::scored(snapshot, ranking);
        documents.columns.insert(0, ("rank".into(), Rc::new(|hit| Ok(hit.rank.into()))));
        documents
    }

    /// Adds a last column, computed only for the rows that are read.
    pub fn with_column(mut self, name: &str, cell: impl Fn(&Hit) -> Result<Value> + 'static) -> Self {
        self.columns.push((name.into(), Rc::new(cell)));
        self
    }

    pub fn without_column(mut self, name: &str) -> Self {
        self.columns.retain(|(known, _)| **known != *name);
        self
    }

    fn of(snapshot: Arc<Snapshot>, origin: Origin) -> Self {
        let (ids, titles) = (snapshot.clone(), snapshot.clone());
        Self { snapshot, origin, hits: OnceCell::new(), docs: OnceCell::new(), columns: Vec::new(), depth: 2 }
            .with_column("id", move |hit| Ok(ids.id(hit.doc)?.into()))
            .with_column("title", move |hit| Ok(titles.title(hit.doc)?.into()))
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    pub fn columns(&self) -> &[(Name, Cell)] {
        &self.columns
    }

    /// The documents, by their numbers in this table's snapshot.
    pub fn docs(&self) -> Result<Arc<RoaringBitmap>> {
        match &self.origin {
            Origin::Set(docs) => Ok(docs.clone()),
            Origin::Ranking(_) if let Some(docs) = self.docs.get() => Ok(docs.clone()),
            Origin::Ranking(ranking) => ranking.matches().map(|docs| self.docs.get_or_init(|| docs).clone()),
        }
    }

    pub fn count(&self) -> Result<usize> {
        self.hits.get().map_or_else(|| Ok(self.docs()?.len() as usize), |hits| Ok(hits.len()))
    }

    /// The first `k` rows, without finding the rest.
    pub fn first_hits(&self, k: usize) -> Result<Vec<Hit>> {
        let hit = |((doc, score), rank)| Hit { doc, rank, score };
        Ok(match (self.hits.get(), &self.origin) {
            (Some(hits), _) => hits.iter().take(k).copied().collect(),
            (None, Origin::Set(docs)) => {
                docs.iter().take(k).map(|doc| (doc, 0.0)).zip(1..).map(hit).collect()
            }
            (None, Origin::Ranking(_)) if k == 0 => Vec::new(),
            (None, Origin::Ranking(ranking)) => ranking.top(k)?.into_iter().zip(1..).map(hit).collect(),
        })
    }

    pub fn hits(&self) -> Result<Rc<[Hit]>> {
        if let Some(hits) = self.hits.get() {
            return Ok(hits.clone());
        }
        let hits = self.first_hits(usize::MAX)?.into();
        Ok(self.hits.get_or_init(|| hits).clone())
    }

    /// The same columns for these rows.
    pub fn with_hits(&self, hits: Vec<Hit>) -> Self {
        let docs = Arc::new(hits.iter().map(|hit| hit.doc).collect());
        Self { origin: Origin::Set(docs), hits: Rc::<[Hit]>::from(hits).into(), ..self.clone() }
    }

    /// The same rows with these columns, whose cells nest at most `depth` deeper than plain ones.
    pub(super) fn with_columns(&self, columns: Vec<(Name, Cell)>, depth: u16) -> Self {
        Self { columns, depth: self.depth.max(depth.saturating_add(2)), ..self.clone() }
    }

    pub fn cells(&self, hit: &Hit) -> Result<Vec<Value>> {
        self.columns.iter().map(|(_, cell)| cell(hit)).collect()
    }

    /// The row at `position`, if there is one.
    pub fn record(&self, position: usize) -> Result<Option<Value>> {
        let hit = if position == 0 { self.first_hits(1)?.pop() } else { self.hits()?.get(position).copied() };
        Ok(self.table_of(hit.as_slice())?.first().cloned())
    }

    pub(super) fn has_id(&self, id: &str) -> Result<bool> {
        self.snapshot.lookup(id)?.map_or(Ok(false), |doc| Ok(self.docs()?.contains(doc)))
    }

    pub(super) fn to_list(&self) -> Result<List> {
        self.table_of(&self.hits()?)
    }

    /// These rows, with every cell computed.
    pub fn table_of(&self, hits: &[Hit]) -> Result<List> {
        let mut table = Table::new(self.columns.iter().map(|(name, _)| name.clone()));
        for hit in hits {
            table.push(self.cells(hit)?);
        }
        Ok(table.into())
    }

    pub(super) fn depth(&self) -> u16 {
        self.depth
    }
}

impl fmt::Debug for Documents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.columns.iter().map(|(name, _)| name)).finish()
    }
}
