//! The "URL seen" test, with 14 bytes stored for each.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Event, Filter};
use crate::crawl::frontier::Level;
use crate::crawl::job::Depth;

/// Growing a table briefly needs both its sizes at once, so it is split in many.
const SHARDS: usize = 64;

/// Where a URL stands, as far as the crawl needs to know when it meets it again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    /// Queued by an earlier crawl, and not taken up by this one.
    Dormant,
    Queued,
    Filtered(Filter),
    Checked,
    /// Blocked or failed, for a reason that may pass.
    Setback,
    Indexed,
    Redirect,
    Duplicate,
    Sitemap,
    /// Fetched, with nothing to keep.
    Spent,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sighting {
    pub state: State,
    pub depth: Depth,
    pub level: Level,
    pub inlinks: u8,
}

/// URLs are known by a 64-bit hash. Among ten million, two collide in one crawl out of 370,000.
pub(crate) struct Seen {
    shards: Vec<HashMap<[u16; 4], Sighting>>,
    queued: u64,
    too_deep: u64,
}

impl State {
    /// Where an event leaves a URL, if it moves it.
    pub(crate) fn after(event: &Event) -> Option<Self> {
        Some(match event {
            Event::Closer | Event::Retagged(_) => return None,
            Event::Queued { .. } => Self::Queued,
            Event::Filtered { by, .. } => Self::Filtered(*by),
            Event::Checked { .. } => Self::Checked,
            Event::Blocked { .. } | Event::Failed { lasting: false, .. } => Self::Setback,
            Event::Indexed { .. } => Self::Indexed,
            Event::Redirect { .. } => Self::Redirect,
            Event::Duplicate { .. } => Self::Duplicate,
            Event::Sitemap { .. } => Self::Sitemap,
            Event::Skipped { .. } | Event::Failed { lasting: true, .. } => Self::Spent,
        })
    }
}

impl Seen {
    pub(crate) fn new() -> Self {
        Self { shards: vec![HashMap::default(); SHARDS], queued: 0, too_deep: 0 }
    }

    pub(crate) fn get(&self, url: &str) -> Option<Sighting> {
        let (shard, key) = locate(url);
        self.shards[shard].get(&key).copied()
    }

    pub(crate) fn state(&self, url: &str) -> Option<State> {
        self.get(url).map(|sighting| sighting.state)
    }

    /// Gives where the URL stood before.
    pub(crate) fn set(&mut self, url: &str, sighting: Sighting) -> Option<State> {
        let (shard, key) = locate(url);
        let before = self.shards[shard].insert(key, sighting).map(|before| before.state);
        let counts =
            [(State::Queued, &mut self.queued), (State::Filtered(Filter::Depth), &mut self.too_deep)];
        for (state, count) in counts {
            *count = *count + u64::from(sighting.state == state) - u64::from(before == Some(state));
        }
        before
    }

    /// Takes note of an event, and gives where the URL stood before it.
    pub(crate) fn apply(&mut self, url: &str, depth: Depth, event: &Event) -> Option<State> {
        let state = State::after(event).or_else(|| self.state(url))?;
        let (level, inlinks) = match *event {
            Event::Queued { level, inlinks, .. } => (level, inlinks),
            _ => (0, 0),
        };
        self.set(url, Sighting { state, depth, level, inlinks })
    }

    /// Marks all that is queued as dormant.
    pub(crate) fn suspend(&mut self) {
        let sightings = self.shards.iter_mut().flat_map(HashMap::values_mut);
        sightings.filter(|seen| seen.state == State::Queued).for_each(|seen| seen.state = State::Dormant);
        self.queued = 0;
    }

    pub(crate) fn queued(&self) -> u64 {
        self.queued
    }

    pub(crate) fn dormant(&self) -> u64 {
        self.shards.iter().flat_map(HashMap::values).filter(|seen| seen.state == State::Dormant).count()
            as u64
    }

    pub(crate) fn too_deep(&self) -> u64 {
        self.too_deep
    }
}

/// The key is four short words, since a `u64` would pad each entry to 16 bytes.
fn locate(url: &str) -> (usize, [u16; 4]) {
    let hash = xxh3_64(url.as_bytes());
    (hash as usize % SHARDS, [0, 16, 32, 48].map(|shift| (hash >> shift) as u16))
}
