//! What a crawl writes down, so that it can go on and can account for every URL.
//!
//! The journal is the one record of URLs: the frontier, the seen set and `fetches` are all read from it.

mod checkpoint;
mod event;
mod history;
mod journal;
mod seen;

pub(crate) use checkpoint::stored_options;
pub(super) use checkpoint::{Checkpoint, Plan, Plans};
pub(crate) use event::Outcome;
pub(super) use event::{Entry, Event, Filter, Validators};
pub(crate) use history::{Fetch, History};
pub(super) use journal::Journal;
pub(super) use seen::{Seen, Sighting, State};

use crate::error::{Error, ErrorKind};

/// The version of everything in this module that is stored.
const VERSION: u8 = 1;

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::of(ErrorKind::Damaged, format!("the stored crawl ({name}) cannot be read: {cause}"))
}

fn too_new(name: &str, version: u8) -> Error {
    Error::input(format!("the stored crawl ({name}) has format {version}, and this wiq reads {VERSION}"))
        .with_help("use a newer wiq")
}
