//! The journal, read as the latest word on each URL.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Checkpoint, Entry, Event, Journal, Outcome};
use crate::crawl::frontier::Level;
use crate::crawl::job::{Depth, UrlParts};
use crate::crawl::store::Attachments;
use crate::error::Result;

/// Aliases are followed this far. Only a loop is longer.
const MAX_CHAIN: usize = 64;

/// Every URL met, in the order of meeting.
pub(crate) struct History {
    urls: IndexMap<String, (Depth, u64, Event), foldhash::fast::RandomState>,
    checkpoint: Checkpoint,
}

/// What became of one URL.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fetch<'a> {
    pub url: &'a str,
    pub host: &'a str,
    pub outcome: Outcome,
    pub status: Option<u16>,
    pub reason: String,
    pub depth: Depth,
    pub time: Option<jiff::Timestamp>,
    /// Its front queue, while it waits.
    pub level: Option<Level>,
}

impl History {
    pub(crate) fn load(saved: &dyn Attachments) -> Result<Self> {
        let mut urls = IndexMap::<String, (Depth, u64, Event), _>::default();
        let mut entries = Journal::replay(saved)?;
        while let Some(Entry(url, depth, time, event)) = entries.next()? {
            match (event, urls.get_mut(&url)) {
                (Event::Closer | Event::Retagged(_), Some(latest)) => latest.0 = depth,
                (event, _) => drop(urls.insert(url, (depth, time, event))),
            }
        }
        Ok(Self { urls, checkpoint: Checkpoint::load(saved)? })
    }

    /// For each redirect or duplicate, the URL that it comes down to. It reads no more than it must.
    pub(crate) fn aliases(saved: &dyn Attachments) -> Result<HashMap<String, String>> {
        let mut steps = HashMap::new();
        let mut entries = Journal::replay(saved)?;
        while let Some(Entry(url, _, _, event)) = entries.next()? {
            match event.alias() {
                Some(other) => drop(steps.insert(url, other.to_owned())),
                None if event.outcome().is_some() => drop(steps.remove(&url)),
                None => {}
            }
        }
        let end = |url| std::iter::successors(Some(url), |url| steps.get(*url)).take(MAX_CHAIN).last();
        Ok(steps.keys().filter_map(|url| Some((url.clone(), end(url)?.clone()))).collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Fetch<'_>> {
        self.urls.keys().filter_map(|url| self.get(url))
    }

    pub(crate) fn status(&self, url: &str) -> Option<u16> {
        self.urls.get(url)?.2.status()
    }

    pub(crate) fn get(&self, url: &str) -> Option<Fetch<'_>> {
        let (url, (depth, time, event)) = self.urls.get_key_value(url)?;
        let parts = UrlParts::of(url);
        let level = if let Event::Queued { level, .. } = *event { Some(level) } else { None };
        let parked = level.and_then(|_| self.checkpoint.parked.get(parts.origin));
        Some(Fetch {
            url,
            host: parts.host,
            outcome: event.outcome()?,
            status: event.status(),
            reason: parked.cloned().unwrap_or_else(|| event.reason()),
            depth: *depth,
            time: i64::try_from(*time).ok().and_then(|time| jiff::Timestamp::from_millisecond(time).ok()),
            level,
        })
    }
}
