//! Any list, table or record as rows of cells.

use crate::error::Result;
use crate::interp::{Documents, List, Value};
use crate::syntax::Name;

pub(super) struct Grid<'a> {
    /// `None` for a plain list, whose items are its rows.
    pub header: Option<Vec<Name>>,
    body: Body<'a>,
}

enum Body<'a> {
    Items(&'a [Value]),
    Documents(&'a Documents),
}

impl<'a> Grid<'a> {
    /// `None` for a lone value.
    pub fn of(value: &'a Value) -> Option<Self> {
        let (header, body) = match value {
            Value::List(list) => (List::columns(list).map(|names| names.to_vec()), Body::Items(list)),
            Value::Record(record) => {
                (Some(record.names().to_vec()), Body::Items(std::slice::from_ref(value)))
            }
            Value::Documents(documents) => {
                let names = documents.columns().iter().map(|(name, _)| name.clone());
                (Some(names.collect()), Body::Documents(documents))
            }
            _ => return None,
        };
        Some(Self { header, body })
    }

    pub fn count(&self) -> Result<usize> {
        match self.body {
            Body::Items(items) => Ok(items.len()),
            Body::Documents(documents) => documents.count(),
        }
    }

    /// Visits the first `limit` rows, computing no others.
    pub fn rows(&self, limit: usize, mut visit: impl FnMut(&[Value]) -> Result<()>) -> Result<()> {
        match self.body {
            Body::Documents(documents) => {
                documents.first_hits(limit)?.iter().try_for_each(|hit| visit(&documents.cells(hit)?))
            }
            Body::Items(items) => items.iter().take(limit).try_for_each(|item| match (item, &self.header) {
                (Value::Record(record), Some(names)) if record.names() == names => visit(record.values()),
                (Value::Record(record), Some(names)) => {
                    let cells = names.iter().map(|name| record.get(name).cloned().unwrap_or_default());
                    visit(&cells.collect::<Vec<_>>())
                }
                (Value::List(cells), _) => visit(cells),
                _ => visit(std::slice::from_ref(item)),
            }),
        }
    }

    /// The first `limit` rows, all of one length.
    pub fn collect(&self, limit: usize) -> Result<Vec<Vec<Value>>> {
        let mut rows = Vec::new();
        self.rows(limit, |cells| {
            rows.push(cells.to_vec());
            Ok(())
        })?;
        let longest = rows.iter().map(Vec::len).max().unwrap_or(0);
        rows.iter_mut().for_each(|cells| cells.resize(longest, Value::Null));
        Ok(rows)
    }
}

/// Whether a column holds numbers and nothing else but nulls, and so is set flush right.
pub(super) fn is_numeric(rows: &[Vec<Value>], column: usize) -> bool {
    let mut known = rows.iter().map(|cells| &cells[column]).filter(|cell| !cell.is_null()).peekable();
    known.peek().is_some() && known.all(|cell| matches!(cell, Value::Number(_)))
}

/// A cell for a person to read: a list of words is written as words, and not as JSON.
pub(super) fn readable(value: &Value) -> Result<String> {
    let words = if let Value::List(items) = value {
        items.iter().map(Value::as_word).collect()
    } else {
        None::<Vec<_>>
    };
    Ok(match words {
        Some(words) => words.join(", "),
        None => value.to_text()?.into_owned(),
    })
}
