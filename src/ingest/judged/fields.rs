//! The lines of judgements and runs as fields, whether they are bare, under a header, or JSON.

use serde_json::Value;

use crate::ingest::records::cells::Rows;
use crate::ingest::records::columns::{self, ID, TOPIC, as_id};
use crate::ingest::records::csv::{Header, Layout};
use crate::ingest::records::{self, Fault, Record, json};
use crate::ingest::textfile::TextReader;

pub(super) enum Fields {
    /// As they stand on the line.
    Bare(Vec<String>),
    /// The topic, the document, and the columns asked for where there are such.
    Named { topic: String, id: String, values: [Option<String>; 2] },
}

type Lines<'a> = Box<dyn Iterator<Item = Result<(u64, Fields), Fault>> + 'a>;

/// `wanted` are the names that each of two more columns may have.
pub(super) fn read<'a>(text: &'a mut TextReader, wanted: [&'static [&str]; 2]) -> Lines<'a> {
    let start = text.start();
    let layout = Layout::of(start, Header::Present);
    let named = move |record: Result<Record, Fault>| record.and_then(|record| named(record, wanted));
    if start.trim_start().starts_with(['{', '[']) {
        return Box::new(json::records(text).map(named));
    }
    let has = |names| layout.names.iter().any(|name| columns::is_among(name, names));
    if has(ID) && (has(TOPIC) || has(&["query"])) {
        return Box::new(layout.records(text).map(named));
    }
    let delimiter = delimiter(start);
    let lines = records::lines(text).filter(|line| !matches!(line, Ok((_, line)) if is_remark(line)));
    match delimiter {
        Some(delimiter) => {
            let rows = Rows::new(lines, delimiter).filter(|row| !matches!(row, Ok(row) if row.width() == 0));
            Box::new(
                rows.map(|row| row.map(|row| (row.line, Fields::Bare(row.cells[..row.width()].to_vec())))),
            )
        }
        None => Box::new(lines.map(|line| {
            line.map(|(number, line)| {
                (number, Fields::Bare(line.split_whitespace().map(str::to_owned).collect()))
            })
        })),
    }
}

fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with('#')
}

/// What parts the fields, if not any run of blanks. With a delimiter, an id may hold blanks.
fn delimiter(start: &str) -> Option<char> {
    let sample: Vec<&str> = start.lines().filter(|line| !is_remark(line)).take(200).map(str::trim).collect();
    let delimits = |delimiter: char| {
        let has_topic_first = |line: &&&str| {
            line.split_once(delimiter).is_some_and(|(topic, _)| !topic.trim().contains([' ', '\t']))
        };
        sample.iter().filter(has_topic_first).count() * 2 > sample.len()
    };
    let mixes_blanks = |line: &&str| line.contains("\t\t") || line.contains("\t0 ") || line.contains("\tQ0 ");
    ['\t', ';', ',']
        .into_iter()
        .find(|&delimiter| delimits(delimiter))
        .filter(|_| !sample.iter().any(mixes_blanks))
}

fn named(Record { line, value }: Record, wanted: [&[&str]; 2]) -> Result<(u64, Fields), Fault> {
    let Value::Object(fields) = value else { return Err(Fault::new(line, "not a JSON object")) };
    let get = |names: &[&str]| columns::find(&fields, names).and_then(|key| as_id(&fields[key]));
    let topic =
        get(TOPIC).or_else(|| get(&["query"])).ok_or_else(|| Fault::new(line, "it names no topic"))?;
    let id = get(ID).ok_or_else(|| Fault::new(line, "it names no document"))?;
    let value = |names| {
        columns::find(&fields, names).map(|key| match &fields[key] {
            Value::Bool(flag) => u8::from(*flag).to_string(),
            other => as_id(other).unwrap_or_default(),
        })
    };
    Ok((line, Fields::Named { topic, id, values: wanted.map(value) }))
}

/// A number, perhaps with a spreadsheet's decimal comma.
pub(super) fn number(field: &str) -> Option<f64> {
    field.parse().or_else(|_| field.replace(',', ".").parse()).ok().filter(|number: &f64| number.is_finite())
}
