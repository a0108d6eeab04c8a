//! The columns that any table of documents can name without showing them.

use std::rc::Rc;
use std::sync::Arc;

use super::documents::Cell;
use super::value::Value;
use crate::engine::Engine;
use crate::error::Result;
use crate::index::{DocId, Snapshot};
use crate::ingest::Meta;

pub(crate) const DOCUMENT_COLUMNS: &[&str] =
    &["id", "title", "url", "host", "length", "pagerank", "cluster", "text"];

/// The column `name`, if the index has one. `sample` is a document that is likely to have it.
pub(super) fn stored_column(
    name: &str,
    engine: &Engine,
    snapshot: &Arc<Snapshot>,
    sample: Option<DocId>,
) -> Result<Option<Cell>> {
    let cell = |read: fn(&Snapshot, DocId) -> Result<Value>| {
        let snapshot = snapshot.clone();
        Some(Rc::new(move |hit: &super::Hit| read(&snapshot, hit.doc)) as Cell)
    };
    let has_it = |doc| snapshot.meta(doc).map(|meta| field(&meta, name).is_some());
    // Where a collection has its own `length` or `cluster`, that is the one that its user means.
    let is_loaded = name != "pagerank" && sample.map_or(Ok(false), has_it)?;
    Ok(match name {
        _ if is_loaded => Some(loaded_column(name, snapshot)),
        "id" => cell(|snapshot, doc| Ok(snapshot.id(doc)?.into())),
        "title" => cell(|snapshot, doc| Ok(snapshot.title(doc)?.into())),
        "text" => cell(|snapshot, doc| Ok(snapshot.body(doc)?.text.into())),
        "url" => cell(|snapshot, doc| Ok(snapshot.url(doc)?.into())),
        "host" => cell(|snapshot, doc| {
            let url = snapshot.url(doc)?.and_then(|url| url::Url::parse(url).ok());
            Ok(url.as_ref().and_then(url::Url::host_str).into())
        }),
        "length" => cell(|snapshot, doc| Ok(snapshot.stats(doc)?.length.into())),
        "pagerank" => {
            let scores = engine.pagerank_scores(snapshot)?;
            Some(Rc::new(move |hit| Ok(scores.get(hit.doc as usize).copied().into())))
        }
        "cluster" => Some(cluster_column(engine, snapshot)?),
        _ => {
            let holder = snapshot.live().iter().map(has_it).find(|found| !matches!(found, Ok(false)));
            holder.transpose()?.map(|_| loaded_column(name, snapshot))
        }
    })
}

/// Where `name` is among `names`. Headers come in any letter case, but an exact match goes first.
pub(super) fn position_of<'a>(name: &str, mut names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    names
        .clone()
        .position(|known| known == name)
        .or_else(|| names.position(|known| known.eq_ignore_ascii_case(name)))
}

fn field<'a>(meta: &'a Meta, name: &str) -> Option<&'a serde_json::Value> {
    meta.columns.values().nth(position_of(name, meta.columns.keys().map(String::as_str))?)
}

/// By the present model, even in a table that was made before `cluster` ran.
fn cluster_column(engine: &Engine, snapshot: &Arc<Snapshot>) -> Result<Cell> {
    let (then, now) = (snapshot.clone(), engine.snapshot()?);
    let clusters = engine.cluster_assignments(&now)?.unwrap_or_default();
    Ok(Rc::new(move |hit| {
        let doc = if Arc::ptr_eq(&then, &now) { Some(hit.doc) } else { now.lookup(then.id(hit.doc)?)? };
        Ok(doc.and_then(|doc| *clusters.get(doc as usize)?).into())
    }))
}

fn loaded_column(name: &str, snapshot: &Arc<Snapshot>) -> Cell {
    let (name, snapshot) = (name.to_owned(), snapshot.clone());
    Rc::new(move |hit| Ok(field(&snapshot.meta(hit.doc)?, &name).into()))
}
