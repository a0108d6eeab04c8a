//! What is stored beside the journal: the crawls' plans, and where the last one stands.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{VERSION, damaged, too_new};
use crate::crawl::options::Options;
use crate::crawl::store::{Attachments, Store};
use crate::error::Result;

const PLANS: &str = "crawl-plans";
const CHECKPOINT: &str = "crawl-checkpoint";

/// What a crawl set out to do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The digest of its seeds.
    pub seeds: u64,
    pub roots: BTreeSet<String>,
    /// Where the seeds' redirects have widened the scope to. Unlike roots, they unlock nothing.
    pub landings: BTreeSet<String>,
    pub options: Options,
}

/// The crawls of one index, the latest last. They change seldom, so they are kept apart.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plans(pub Vec<Plan>);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Checkpoint {
    /// How much of its limit the latest crawl has used, if it has not come to its end.
    pub unfinished: Option<u64>,
    /// Written by a crawl that then went on, so later requests may be unknown.
    pub running: bool,
    /// Hosts that were resting, and until when, in milliseconds since 1970.
    pub rests: BTreeMap<String, u64>,
    /// Origins that were given up for the time being, and why.
    pub parked: BTreeMap<String, String>,
}

impl Plans {
    pub(crate) fn load(saved: &dyn Attachments) -> Result<Self> {
        load(saved, PLANS)
    }

    pub(crate) fn save(&self, store: &mut dyn Store) -> Result<()> {
        save(store, PLANS, self)
    }
}

impl Checkpoint {
    pub(crate) fn load(saved: &dyn Attachments) -> Result<Self> {
        load(saved, CHECKPOINT)
    }

    pub(crate) fn save(&self, store: &mut dyn Store) -> Result<()> {
        save(store, CHECKPOINT, self)
    }
}

/// The options of the latest crawl, if there has been one.
pub(crate) fn stored_options(saved: &dyn Attachments) -> Result<Option<Options>> {
    Ok(Plans::load(saved)?.0.pop().map(|plan| plan.options))
}

/// Each file is a version byte, and then JSON.
fn load<T: DeserializeOwned + Default>(saved: &dyn Attachments, name: &str) -> Result<T> {
    let mut bytes = Vec::new();
    saved.open(name)?.read_to_end(&mut bytes).map_err(|cause| damaged(name, cause))?;
    match bytes.split_first() {
        None => Ok(T::default()),
        Some((&VERSION, json)) => serde_json::from_slice(json).map_err(|cause| damaged(name, cause)),
        Some((&version, _)) => Err(too_new(name, version)),
    }
}

fn save(store: &mut dyn Store, name: &str, value: &impl Serialize) -> Result<()> {
    let mut bytes = vec![VERSION];
    serde_json::to_writer(&mut bytes, value).map_err(|cause| damaged(name, cause))?;
    store.put(name, bytes)
}
