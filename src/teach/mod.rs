//! What a course needs beside the engine: the logic of queries, their working, and lessons.

pub(crate) mod lesson;
pub(crate) mod logic;
pub(crate) mod working;

use crate::query::{Field, Query};

/// `query` as it would be written outside the field that holds it.
fn in_field(field: Option<Field>, query: Query) -> Query {
    match field {
        Some(field) => Query::Field(field, Box::new(query)),
        None => query,
    }
}
