//! Commands for clustering, and `plot`.

mod agreement;
mod classify;
mod cluster;
mod duplicates;
mod plot;
mod structure;

use std::sync::Arc;

use roaring::RoaringBitmap;

use crate::error::Result;
use crate::index::Snapshot;
use crate::interp::{Call, Command};

pub(super) const COMMANDS: &[Command] = &[
    cluster::CLUSTER,
    cluster::UPDATE,
    classify::CLASSIFY,
    structure::STRUCTURE,
    agreement::AGREEMENT,
    duplicates::DUPLICATES,
    plot::PLOT,
];

/// The piped documents, or all of them.
fn chosen(call: &Call, snapshot: &Arc<Snapshot>) -> Result<Arc<RoaringBitmap>> {
    Ok(call.documents(snapshot)?.unwrap_or_else(|| Arc::clone(snapshot.live())))
}
