//! Commands that rank documents, and that measure rankings.

mod eval;
pub(super) mod experiment;
mod links;
pub(super) mod mismatch;
mod rank;
mod run;
mod vectors;

use std::sync::Arc;

pub(super) use links::surfer_options;
pub(super) use rank::ranker;
pub(super) use vectors::{BASE, TRIPLE, weighting};

use crate::error::Result;
use crate::index::Snapshot;
use crate::interp::{Call, Command};

pub(super) const COMMANDS: &[Command] = &[
    rank::RANK,
    vectors::SIMILAR,
    vectors::VECTOR,
    links::PAGERANK,
    links::HITS,
    run::RUN,
    eval::EVAL,
    eval::COMPARE,
];

/// An empty index ranks nothing, which is worth a warning and is no error.
fn snapshot_or_warn(call: &Call) -> Result<Arc<Snapshot>> {
    let engine = call.engine()?;
    engine.searchable().or_else(|empty| {
        call.warn(&empty.to_string());
        engine.snapshot()
    })
}
