//! What the columns of a table mean: known by their names, and typed by their cells.

use foldhash::HashMap;
use serde_json::{Map, Number, Value};

pub(in crate::ingest) const ID: &[&str] = &["id", "_id", "docno", "docid", "doc_id", "corpus_id"];
pub(in crate::ingest) const TITLE: &[&str] = &["title"];
pub(in crate::ingest) const TEXT: &[&str] = &["text", "contents", "body"];
pub(in crate::ingest) const TOPIC: &[&str] = &["topic", "qid", "query_id", "topic_id"];

/// How people write that a number is missing.
const MISSING: &[&str] = &["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"];

/// Names match in any case, and `Doc ID` is `doc_id`.
pub(in crate::ingest) fn same_name(a: &str, b: &str) -> bool {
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

/// Which columns of a table of strings are numbers or booleans: those where every cell is.
#[derive(Default)]
pub(in crate::ingest) struct Types(HashMap<String, Evidence>);

#[derive(Default)]
struct Evidence {
    other_than_number: bool,
    other_than_comma_number: bool,
    other_than_boolean: bool,
    /// `1,5` can only be a decimal, where `1,500` may be a thousand and a half.
    has_decimal_comma: bool,
}

impl Types {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Map<String, Value>>) -> Self {
        let mut types = Self::default();
        rows.into_iter().for_each(|row| types.observe(row));
        types
    }

    pub fn observe(&mut self, fields: &Map<String, Value>) {
        for (name, cell) in fields {
            let Some(cell) = cell.as_str().map(str::trim).filter(|cell| !MISSING.contains(cell)) else {
                continue;
            };
            let seen = match self.0.get_mut(name) {
                Some(seen) => seen,
                None if is_among(name, ID) || is_among(name, TOPIC) => continue,
                None => self.0.entry(name.clone()).or_default(),
            };
            seen.other_than_number = seen.other_than_number || number(cell).is_none();
            seen.other_than_comma_number = seen.other_than_comma_number || comma_number(cell).is_none();
            seen.other_than_boolean = seen.other_than_boolean || boolean(cell).is_none();
            seen.has_decimal_comma |= !seen.other_than_comma_number
                && cell.split_once(',').is_some_and(|(whole, part)| part.len() != 3 || whole == "0");
        }
    }

    pub fn convert(&self, fields: &mut Map<String, Value>) {
        for (name, cell) in fields {
            let (Some(seen), Some(text)) = (self.0.get(name), cell.as_str().map(str::trim)) else { continue };
            if !seen.other_than_number {
                *cell = number(text).into();
            } else if !seen.other_than_comma_number && seen.has_decimal_comma {
                *cell = comma_number(text).into();
            } else if !seen.other_than_boolean {
                *cell = boolean(text).into();
            }
        }
    }
}

fn boolean(cell: &str) -> Option<bool> {
    [true, false].into_iter().find(|&value| cell.eq_ignore_ascii_case(if value { "true" } else { "false" }))
}

fn comma_number(cell: &str) -> Option<Number> {
    if cell.len() > 32 || cell.contains('.') { None } else { number(&cell.replace(',', ".")) }
}

/// The number in a cell, unless reading it so would lose a digit, as of `007` or a 20-digit code.
fn number(cell: &str) -> Option<Number> {
    let unsigned = cell.strip_prefix('-').unwrap_or(cell);
    if matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..]) {
        return None;
    }
    if let Ok(whole) = cell.parse::<i64>() {
        return (whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS).then(|| whole.into());
    }
    let value: f64 = cell.parse().ok()?;
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    let written = digits(cell);
    let kept = digits(&format!("{value:.*e}", written.len().clamp(1, 17) - 1));
    Number::from_f64(value).filter(|_| written == kept && unsigned.contains(['.', 'e', 'E']))
}
