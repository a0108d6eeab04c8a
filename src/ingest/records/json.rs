//! JSON Lines, and JSON that is a list of records or several one after another. Both are streamed.

use std::io::{self, BufRead};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{Fault, Record, Records};
use crate::ingest::input::{self, MAX_RECORD};
use crate::ingest::textfile::TextReader;

const MAX_NESTING: usize = 64;

pub(in crate::ingest) fn records(text: &mut TextReader) -> Records<'_> {
    if has_one_value_a_line(text.start()) {
        lines(text)
    } else {
        Box::new(Values { text, line: 1, in_list: false })
    }
}

pub(in crate::ingest) fn lines(text: &mut TextReader) -> Records<'_> {
    let lines = super::lines(text).filter(|line| !matches!(line, Ok((_, line)) if line.trim().is_empty()));
    Box::new(
        lines.map(|line| line.and_then(|(number, line)| parse(number, line.trim_end_matches([',', ' '])))),
    )
}

fn has_one_value_a_line(start: &str) -> bool {
    let lines: Vec<&str> = start.lines().map(str::trim_end).filter(|line| !line.is_empty()).take(4).collect();
    let is_object = |line: &&str| line.starts_with('{') && line.ends_with('}');
    match lines.as_slice() {
        // Whatever is wrong with the first line, it should not take the others with it.
        [_, rest @ ..] if rest.len() > 1 && rest.iter().all(is_object) => true,
        [first, rest @ ..] if first.trim_start().starts_with('[') => first.ends_with(']') && !rest.is_empty(),
        [first, second, ..] => {
            first.ends_with('}') || !first.ends_with(['{', '[']) && second.starts_with('{')
        }
        _ => true,
    }
}

fn parse(line: u64, json: &str) -> Result<Record, Fault> {
    match serde_json::from_str(json).or_else(|cause| serde_json::from_str(&repaired(json)).map_err(|_| cause))
    {
        Ok(value) => record(line, value),
        Err(cause) if cause.is_eof() => Err(Fault::new(line, "the JSON is cut short")),
        Err(cause) => {
            let message = cause.to_string();
            let what = message.split(" at line ").next().unwrap_or_default();
            if what.starts_with("recursion limit") {
                return Err(too_deep(line));
            }
            let line = line + cause.line().saturating_sub(1) as u64;
            Err(Fault::new(line, format!("not valid JSON: {what} at column {}", cause.column())))
        }
    }
}

/// A value as a record, if it is shallow enough to be stored and read back.
pub(in crate::ingest) fn record(line: u64, value: Value) -> Result<Record, Fault> {
    if nesting(&value) > MAX_NESTING { Err(too_deep(line)) } else { Ok(Record { line, value }) }
}

fn too_deep(line: u64) -> Fault {
    Fault::new(line, format!("the record is nested more than {MAX_NESTING} deep"))
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

/// Python writes `NaN` for a missing number, and half a surrogate pair where it cut an emoji in two.
/// People leave a comma before a closing bracket.
fn repaired(json: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"?|NaN|-?Infinity|,\s*[}\]]"#).expect("a valid pattern")
    });
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\\\")
            .expect("a valid pattern")
    });
    let mend = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| "\u{FFFD}").to_owned();
    let repair = |token: &Captures| match &token[0] {
        string if string.starts_with('"') => ESCAPE.replace_all(string, mend).into_owned(),
        comma if comma.starts_with(',') => comma[1..].to_owned(),
        _ => "null".to_owned(),
    };
    TOKEN.replace_all(json, repair).into_owned()
}

/// Cuts a stream into values by its brackets alone, so that a fault inside one spares the others.
struct Values<'a> {
    text: &'a mut TextReader,
    line: u64,
    in_list: bool,
}

impl Values<'_> {
    /// Passes over what stands between values, and says whether one follows.
    fn find_value(&mut self) -> io::Result<bool> {
        while let Some(&byte) = self.text.fill_buf()?.first() {
            match byte {
                b'\n' => self.line += 1,
                b' ' | b'\t' | b',' => {}
                b'[' if !self.in_list => self.in_list = true,
                b']' if self.in_list => self.in_list = false,
                _ => return Ok(true),
            }
            self.text.consume(1);
        }
        if std::mem::take(&mut self.in_list) {
            return Err(io::Error::other("the JSON is cut short: its list is never closed"));
        }
        Ok(false)
    }

    fn take_value(&mut self) -> io::Result<Vec<u8>> {
        let (mut value, mut extent) = (Vec::new(), Extent::default());
        loop {
            let buffer = self.text.fill_buf()?;
            let end = buffer.iter().position(|&byte| !extent.takes(byte));
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            self.line += memchr::memchr_iter(b'\n', piece).count() as u64;
            if value.len() <= MAX_RECORD {
                value.extend_from_slice(piece);
            }
            let (length, is_exhausted) = (piece.len(), buffer.is_empty());
            self.text.consume(length);
            self.in_list &= !is_exhausted || extent.depth == 0;
            if end.is_some() || is_exhausted {
                return if value.len() > MAX_RECORD {
                    Err(input::too_large("the record"))
                } else {
                    Ok(value)
                };
            }
        }
    }
}

/// Follows a value, byte by byte, to its end.
#[derive(Default)]
struct Extent {
    depth: usize,
    has_begun: bool,
    has_ended: bool,
    in_string: bool,
    after_backslash: bool,
}

impl Extent {
    fn takes(&mut self, byte: u8) -> bool {
        if self.has_ended {
            return false;
        }
        match byte {
            _ if self.after_backslash => self.after_backslash = false,
            b'\\' if self.in_string => self.after_backslash = true,
            b'"' => self.in_string = !self.in_string,
            // No string holds a raw line end, so a missing quote does not turn the rest inside out.
            b'\n' if self.in_string => self.in_string = false,
            _ if self.in_string => {}
            b',' | b']' | b'\n' if self.depth == 0 && self.has_begun => return false,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                self.has_ended = self.depth == 0;
            }
            _ => {}
        }
        self.has_begun = true;
        true
    }
}

impl Iterator for Values<'_> {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let found = self.find_value();
        let line = self.line;
        match found.and_then(|found| found.then(|| self.take_value()).transpose()) {
            Ok(value) => Some(parse(line, &String::from_utf8_lossy(&value?))),
            Err(cause) => {
                self.in_list &= self.text.fill_buf().is_ok_and(|rest| !rest.is_empty());
                Some(Err(Fault::reading(line, &cause)))
            }
        }
    }
}
