//! How long work reports progress and learns that it should stop, without knowing of terminals.

use crate::error::{Error, Result};

/// What a progress figure counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Items(&'static str),
    Bytes,
}

/// A moment in a long task.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Progress<'a> {
    /// "crawling", "loading", …
    pub task: &'a str,
    pub done: u64,
    pub total: Option<u64>,
    pub unit: Unit,
    /// Anything else worth a glance, such as the queue's length.
    pub detail: &'a str,
}

/// The listener of long work. Every method is cheap enough to call once per document.
pub(crate) trait Monitor: Send + Sync {
    /// Shows or updates the progress display, which lasts until the statement ends.
    fn progress(&self, _progress: Progress<'_>) {}

    fn warn(&self, _message: &str) {}

    /// A line of a report, neither a result nor a warning.
    fn note(&self, _message: &str) {}

    fn interrupted(&self) -> bool {
        false
    }

    /// Fails once the user has asked to stop.
    fn proceed(&self) -> Result<()> {
        if self.interrupted() { Err(Error::interrupted()) } else { Ok(()) }
    }
}

/// A monitor that shows nothing and never stops the work.
pub(crate) struct Silent;

impl Monitor for Silent {}
