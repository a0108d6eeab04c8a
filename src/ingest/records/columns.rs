//! The columns that are known by their names.

use serde_json::{Map, Value};

pub(crate) const ID: &[&str] = &["id", "_id", "docno", "docid", "doc_id", "corpus_id"];
pub(in crate::ingest) const TITLE: &[&str] = &["title"];
pub(in crate::ingest) const TEXT: &[&str] = &["text", "contents", "body"];
pub(crate) const TOPIC: &[&str] = &["topic", "qid", "query_id", "topic_id"];

/// Names match in any case, and `Doc ID` is `doc_id`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let fold = |c| if c == ' ' || c == '-' { '_' } else { c };
    a.chars().flat_map(char::to_lowercase).map(fold).eq(b.chars().flat_map(char::to_lowercase).map(fold))
}

pub(in crate::ingest) fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| same_name(name, known))
}

/// Whether a cell is likelier the name of a column than data.
pub(in crate::ingest) fn is_known(name: &str) -> bool {
    [ID, TITLE, TEXT, TOPIC, &["url", "html", "query"]].iter().any(|names| is_among(name, names))
}

/// The key of the first of `names` that has a value in `fields`, or else of the first that is there.
pub(in crate::ingest) fn find<'a>(fields: &'a Map<String, Value>, names: &[&str]) -> Option<&'a String> {
    let matches = |name: &&str| {
        fields.get_key_value(*name).or_else(|| fields.iter().find(|(key, _)| same_name(key, name)))
    };
    let mut present = names.iter().filter_map(matches);
    let first = present.next()?;
    Some(if first.1.is_null() {
        present.find(|(_, value)| !value.is_null()).unwrap_or(first).0
    } else {
        first.0
    })
}

/// A string or whole number as an id. A float may have lost digits already, so only a small one will do.
pub(in crate::ingest) fn as_id(value: &Value) -> Option<String> {
    match value {
        Value::String(id) => Some(id.trim().to_owned()).filter(|id| !id.is_empty()),
        Value::Number(id) if id.is_f64() => id.as_f64().filter(|id| id.abs() < 1e15).map(|id| id.to_string()),
        Value::Number(id) => Some(id.to_string()),
        // MongoDB's exports.
        Value::Object(wrapped) => wrapped.get("$oid")?.as_str().map(str::to_owned),
        _ => None,
    }
}
