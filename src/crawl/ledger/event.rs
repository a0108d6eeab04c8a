//! The things that can happen to a URL.

use serde::{Deserialize, Serialize};

use crate::crawl::contents::Digest;
use crate::crawl::frontier::Level;
use crate::crawl::job::{Depth, Role};
use crate::ingest::Meta;
use crate::text::counted;

/// A line of the journal: a URL, its depth, the time in milliseconds since 1970, and what happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry(pub String, pub Depth, pub u64, pub Event);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Queued {
        role: Role,
        hops: u8,
        level: Level,
        inlinks: u8,
    },
    /// After it was fetched, a shorter way to it was found. Its outcome stands.
    Closer,
    /// A refresh found the same page under other validators. Its outcome stands.
    Retagged(Validators),
    /// It was not requested.
    Filtered {
        by: Filter,
        reason: String,
    },
    Blocked {
        reason: String,
    },
    Indexed {
        status: u16,
        digest: Digest,
        canonical: Option<String>,
    },
    /// `digest` is the original's.
    Duplicate {
        status: u16,
        of: String,
        digest: Digest,
        similarity: Option<f64>,
    },
    Redirect {
        status: u16,
        to: String,
    },
    /// It was fetched, and is no page to index.
    Skipped {
        status: u16,
        reason: String,
    },
    Sitemap {
        status: u16,
        urls: usize,
    },
    /// It is outside the scope, and exists.
    Checked {
        status: u16,
    },
    /// `lasting` failures are not tried again by later crawls.
    Failed {
        status: Option<u16>,
        reason: String,
        lasting: bool,
    },
}

/// What lets a server answer that a page has not changed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl From<Meta> for Validators {
    fn from(Meta { etag, last_modified, .. }: Meta) -> Self {
        Self { etag, last_modified }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Filter {
    Scope,
    Depth,
    Trap,
    Nofollow,
    Malformed,
}

/// What became of a URL, as `fetches` puts it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Outcome {
    Indexed,
    Failed,
    Blocked,
    Skipped,
    Duplicate,
    Redirect,
    OutOfScope,
    Queued,
}

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Indexed => "indexed",
            Self::Failed => "failed",
            Self::Blocked => "blocked",
            Self::Skipped => "skipped",
            Self::Duplicate => "duplicate",
            Self::Redirect => "redirect",
            Self::OutOfScope => "out_of_scope",
            Self::Queued => "queued",
        }
    }
}

impl Event {
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        Some(match self {
            Self::Closer | Self::Retagged(_) => return None,
            Self::Queued { .. } => Outcome::Queued,
            Self::Filtered { by: Filter::Scope, .. } | Self::Checked { .. } => Outcome::OutOfScope,
            Self::Filtered { .. } | Self::Skipped { .. } | Self::Sitemap { .. } => Outcome::Skipped,
            Self::Blocked { .. } => Outcome::Blocked,
            Self::Indexed { .. } => Outcome::Indexed,
            Self::Duplicate { .. } => Outcome::Duplicate,
            Self::Redirect { .. } => Outcome::Redirect,
            Self::Failed { .. } => Outcome::Failed,
        })
    }

    pub(crate) fn status(&self) -> Option<u16> {
        match *self {
            Self::Queued { .. }
            | Self::Closer
            | Self::Retagged(_)
            | Self::Filtered { .. }
            | Self::Blocked { .. } => None,
            Self::Failed { status, .. } => status,
            Self::Indexed { status, .. }
            | Self::Duplicate { status, .. }
            | Self::Redirect { status, .. }
            | Self::Skipped { status, .. }
            | Self::Sitemap { status, .. }
            | Self::Checked { status } => Some(status),
        }
    }

    pub(crate) fn reason(&self) -> String {
        match self {
            Self::Queued { .. } => "it waits for its turn".into(),
            Self::Closer | Self::Retagged(_) | Self::Indexed { .. } => "its content is new".into(),
            Self::Duplicate { of, similarity: None, .. } => format!("it is the same as {of}"),
            Self::Duplicate { of, similarity: Some(share), .. } => {
                format!("it is {:.0}% like {of}", share * 100.0)
            }
            Self::Redirect { to, .. } => format!("it leads to {to}"),
            Self::Sitemap { urls, .. } => format!("it is a sitemap, which lists {}", counted(*urls, "URL")),
            Self::Checked { .. } => "it leaves the scope, and was only checked".into(),
            Self::Filtered { reason, .. }
            | Self::Blocked { reason }
            | Self::Skipped { reason, .. }
            | Self::Failed { reason, .. } => reason.clone(),
        }
    }

    /// The URL that this one is another name for.
    pub(crate) fn alias(&self) -> Option<&str> {
        match self {
            Self::Duplicate { of: other, .. } | Self::Redirect { to: other, .. } => Some(other),
            _ => None,
        }
    }
}
