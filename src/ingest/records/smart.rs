//! The SMART format of Cranfield, CISI, CACM and Medline: `.I 7` starts a record, and `.T` or `.W` a field.

use serde_json::{Map, Value};

use super::{Fault, Record, Records, excerpt, unpadded};
use crate::ingest::input::{self, MAX_RECORD};
use crate::ingest::textfile::TextReader;

/// Each marker and its column. `.X` is a table of citations, and is passed over.
const FIELDS: [(u8, &str); 8] = [
    (b'T', "title"),
    (b'W', "text"),
    (b'A', "author"),
    (b'B', "source"),
    (b'K', "keywords"),
    (b'C', "categories"),
    (b'N', "note"),
    (b'X', ""),
];
const TEXT: usize = 1;

/// Whether a record starts within the first few lines, and a field follows it.
pub(in crate::ingest) fn recognizes(start: &str) -> bool {
    let lines: Vec<&str> = start.lines().filter(|line| !line.trim().is_empty()).take(6).collect();
    lines.windows(2).any(|pair| matches!((marker(pair[0]), marker(pair[1])), (Some((b'I', _)), Some(_))))
}

/// The letter of a line's marker, and what follows it.
fn marker(line: &str) -> Option<(u8, &str)> {
    let &[b'.', letter, ..] = line.as_bytes() else { return None };
    let rest = line.get(2..).filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))?.trim();
    let is_marker =
        if letter == b'I' { !rest.contains(' ') } else { FIELDS.iter().any(|field| field.0 == letter) };
    is_marker.then_some((letter, rest))
}

pub(in crate::ingest) fn records(text: &mut TextReader) -> Records<'_> {
    let mut lines = super::lines(text);
    let mut open: Option<Draft> = None;
    let mut has_strays = false;
    Box::new(std::iter::from_fn(move || {
        for line in lines.by_ref() {
            let (number, line) = match line {
                Ok(line) => line,
                Err(fault) => {
                    open = None;
                    has_strays = true;
                    return Some(Err(fault));
                }
            };
            match (marker(&line), &mut open) {
                (Some((b'I', id)), _) => {
                    if let Some(done) = open.replace(Draft::new(number, id)) {
                        return Some(done.finish());
                    }
                }
                (marker, Some(draft)) => draft.add(marker, &line),
                (_, None) if has_strays || line.trim().is_empty() => {}
                (_, None) => {
                    has_strays = true;
                    return Some(Err(Fault::new(
                        number,
                        format!("{} stands before any `.I`", excerpt(&line)),
                    )));
                }
            }
        }
        open.take().map(Draft::finish)
    }))
}

struct Draft {
    line: u64,
    id: String,
    fields: [Option<String>; FIELDS.len()],
    current: usize,
    size: usize,
}

impl Draft {
    fn new(line: u64, id: &str) -> Self {
        Self { line, id: unpadded(id).to_owned(), fields: Default::default(), current: TEXT, size: 0 }
    }

    fn add(&mut self, marker: Option<(u8, &str)>, line: &str) {
        let field = marker.and_then(|(letter, _)| FIELDS.iter().position(|field| field.0 == letter));
        // In the text, the marker of a field that has been read already is a slip: the text goes on.
        if let Some(field) = field.filter(|&field| self.current != TEXT || self.fields[field].is_none()) {
            self.current = field;
        }
        let content = marker.map_or(line.trim(), |(_, rest)| rest);
        let value = self.fields[self.current].get_or_insert_default();
        self.size += content.len() + 1;
        if !content.is_empty() && self.size <= MAX_RECORD {
            value.extend((!value.is_empty()).then_some(if self.current == TEXT { '\n' } else { ' ' }));
            value.push_str(content);
        }
    }

    fn finish(mut self) -> Result<Record, Fault> {
        if self.id.is_empty() {
            return Err(Fault::new(self.line, "`.I` has no id after it"));
        }
        if self.size > MAX_RECORD {
            return Err(Fault::reading(self.line, &input::too_large("the record")));
        }
        self.fields[TEXT].get_or_insert_default();
        let mut record = Map::from_iter([("id".to_owned(), Value::from(self.id))]);
        for ((_, name), value) in
            FIELDS.into_iter().zip(self.fields).filter(|((_, name), _)| !name.is_empty())
        {
            record.extend(value.map(|value| (name.to_owned(), value.into())));
        }
        Ok(Record { line: self.line, value: record.into() })
    }
}
