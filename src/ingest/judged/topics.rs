//! The queries of a test collection.

use std::path::Path;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::ingest::records::columns::{self, TOPIC, as_id};
use crate::ingest::records::csv::{Header, Layout};
use crate::ingest::records::{self, Fault, Record, Records, excerpt, json, smart, trec};
use crate::ingest::textfile::{self, TextReader};
use crate::monitor::Monitor;

const ID: &[&str] = &["id", "_id", "qid", "query_id", "topic_id", "number", "num", "topic"];
const TEXT: &[&str] = &["text", "query", "question", "contents", "body"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Topic {
    pub id: String,
    pub text: String,
    /// TREC's longer statements of the need.
    pub description: Option<String>,
    pub narrative: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbering {
    AsWritten,
    /// From 1 in the order of the file, as Cranfield's judgements number its queries.
    Position,
}

pub(crate) fn topics(path: &Path, numbering: Numbering, monitor: &dyn Monitor) -> Result<Vec<Topic>> {
    let mut text = textfile::open(path)?;
    let mut lines_of_ids = foldhash::HashMap::default();
    let topics = (1_u64..).zip(records(&mut text)).map(|(position, record)| {
        let Record { line, value } = record?;
        let mut topic = topic(&value).ok_or_else(|| Fault::new(line, "the topic has no text"))?;
        if numbering == Numbering::Position || topic.id.is_empty() && lines_of_ids.is_empty() {
            topic.id = position.to_string();
        } else if topic.id.is_empty() {
            return Err(Fault::new(line, "the topic has no id"));
        } else if let Some(earlier) = lines_of_ids.insert(topic.id.clone(), line) {
            return Err(Fault::new(line, format!("topic {} is also on line {earlier}", excerpt(&topic.id))));
        }
        Ok(topic)
    });
    let topics = records::gather(topics, path, monitor)?;
    if topics.is_empty() {
        return Err(Error::input(format!("{} holds no topics", path.display())));
    }
    Ok(topics)
}

fn records(text: &mut TextReader) -> Records<'_> {
    let start = text.start();
    if smart::recognizes(start) {
        return smart::records(text);
    }
    if trec::has_topics(start) {
        return trec::topics(text);
    }
    if start.trim_start().starts_with(['{', '[']) {
        return json::records(text);
    }
    let layout = Layout::of(start, Header::Present);
    let has = |names| layout.names.iter().any(|name| columns::is_among(name, names));
    if has(TEXT) || has(&["title"]) && (has(ID) || has(TOPIC)) {
        return layout.records(text);
    }
    let separator = separator(start);
    let lines = records::filled_lines(text).map(move |record| {
        let Record { line, value } = record?;
        let (Some(separator), Some(written)) = (separator, value.as_str()) else {
            return Ok(Record { line, value });
        };
        let (id, text) = split_id(written, separator).ok_or_else(|| {
            Fault::new(line, format!("expected an id and a query, found {}", excerpt(written)))
        })?;
        Ok(Record { line, value: json!({ "id": id, "text": unquoted(text) }) })
    });
    Box::new(lines)
}

/// What parts the id from the query on most lines, if they have ids.
fn separator(start: &str) -> Option<char> {
    let lines: Vec<&str> = start.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    ['\t', ';', ',', ':', ' '].into_iter().find(|&separator| {
        lines.iter().filter(|line| split_id(line, separator).is_some()).count() * 2 > lines.len()
    })
}

/// Before a tab stands any id. Before other separators it needs a digit, or it is just the first word.
fn split_id(line: &str, separator: char) -> Option<(&str, &str)> {
    let (id, text) = line.split_once(separator)?;
    let id = id.trim().trim_matches('"');
    let is_id = separator == '\t' || !id.contains([' ', '\t']) && id.contains(|c: char| c.is_ascii_digit());
    is_id.then(|| (id.trim_end_matches('.'), text.trim_matches([separator, ' '])))
}

/// A spreadsheet quotes a cell that holds a delimiter, and doubles the quotes inside.
fn unquoted(text: &str) -> String {
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inside.filter(|inside| !inside.replace("\"\"", "").contains('"')) {
        Some(inside) => inside.replace("\"\"", "\""),
        None => text.to_owned(),
    }
}

/// The id is left empty if there is none.
fn topic(value: &Value) -> Option<Topic> {
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let Value::Object(fields) = value else {
        return Some(Topic { text: one_line(value.as_str()?), ..Topic::default() });
    };
    let get = |names: &[&str]| columns::find(fields, names).and_then(|key| as_id(&fields[key]));
    let description = get(&["description"]);
    let words: Vec<String> = [get(&["title"]), get(TEXT)].into_iter().flatten().collect();
    let text = if words.is_empty() { description.clone()? } else { words.join(" ") };
    Some(Topic {
        id: get(ID).unwrap_or_default(),
        text: one_line(&text),
        description,
        narrative: get(&["narrative"]),
    })
}
