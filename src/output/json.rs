//! JSON and JSON Lines.

use super::Sink;
use super::grid::Grid;
use crate::error::Result;
use crate::interp::Value;
use crate::syntax::Name;

/// One line, handed over a row at a time.
pub(super) fn write(value: &Value, sink: Sink) -> Result<()> {
    if !matches!(value, Value::List(_) | Value::Documents(_)) {
        return write_lines(value, sink);
    }
    let mut before = "[";
    each_item(value, |item| sink(std::mem::replace(&mut before, ",")).and_then(|()| sink(item)))?;
    sink(if before == "[" { "[]\n" } else { "]\n" })
}

pub(super) fn write_lines(value: &Value, sink: Sink) -> Result<()> {
    each_item(value, |item| {
        item.push('\n');
        sink(item)
    })
}

/// Visits the JSON of each row or item, or of a lone value.
fn each_item(value: &Value, mut visit: impl FnMut(&mut String) -> Result<()>) -> Result<()> {
    let mut json = String::new();
    let mut emit = |push: &dyn Fn(&mut String) -> Result<()>| {
        json.clear();
        push(&mut json).and_then(|()| visit(&mut json))
    };
    match value {
        Value::List(items) => items.iter().try_for_each(|item| emit(&|json| push_value(json, item))),
        Value::Documents(_) if let Some(grid) = Grid::of(value) => {
            let names = grid.header.as_deref().unwrap_or_default();
            grid.rows(usize::MAX, |cells| emit(&|json| push_object(json, names, cells)))
        }
        _ => emit(&|json| push_value(json, value)),
    }
}

fn push_value(json: &mut String, value: &Value) -> Result<()> {
    match value {
        Value::Null => json.push_str("null"),
        Value::Bool(_) | Value::Number(_) => json.push_str(&value.to_text()?),
        Value::String(_) | Value::Query(_) => push_string(json, &value.to_text()?),
        Value::Record(record) => push_object(json, record.names(), record.values())?,
        Value::List(_) | Value::Documents(_) => {
            json.push('[');
            for (position, item) in value.to_list()?.iter().enumerate() {
                json.extend((position > 0).then_some(','));
                push_value(json, item)?;
            }
            json.push(']');
        }
    }
    Ok(())
}

fn push_object(json: &mut String, names: &[Name], values: &[Value]) -> Result<()> {
    json.push('{');
    for (position, (name, value)) in names.iter().zip(values).enumerate() {
        json.extend((position > 0).then_some(','));
        push_string(json, name);
        json.push(':');
        push_value(json, value)?;
    }
    json.push('}');
    Ok(())
}

/// Escapes more than JSON asks for: every character that a terminal acts on or that ends a line.
pub(crate) fn push_string(json: &mut String, text: &str) {
    json.push('"');
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'"' && byte != b'\\') {
        json.push_str(text);
    } else {
        for c in text.chars() {
            match c {
                '"' | '\\' | '\n' | '\r' | '\t' => json.extend(c.escape_default()),
                _ if c.is_control() || c == '\u{2028}' || c == '\u{2029}' => {
                    json.push_str(&format!("\\u{:04x}", u32::from(c)));
                }
                _ => json.push(c),
            }
        }
    }
    json.push('"');
}
