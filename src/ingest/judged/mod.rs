//! The other files of a test collection: topics, judgements and runs, each known by its shape.

mod fields;
mod qrels;
mod run;
mod topics;

pub(crate) use super::records::columns::{ID, TOPIC, same_name};
pub(crate) use qrels::{RELEVANCE, qrels};
pub(crate) use run::run;
pub(crate) use topics::{Numbering, Topic, topics};
