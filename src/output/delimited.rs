//! TSV and CSV.

use super::grid::Grid;
use super::paint::{Line, inert};
use super::{Device, Sink};
use crate::error::Result;
use crate::interp::Value;
use crate::syntax::numbers;

pub(super) struct Dialect {
    separator: char,
    push: fn(&mut String, &str),
}

pub(super) const TSV: Dialect = Dialect { separator: '\t', push: push_tsv };
pub(super) const CSV: Dialect = Dialect { separator: ',', push: push_csv };

pub(super) fn write(
    dialect: &Dialect,
    value: &Value,
    header: bool,
    device: Device,
    sink: Sink,
) -> Result<()> {
    let Some(grid) = Grid::of(value) else {
        let bare = match value {
            Value::String(text) if dialect.separator == ',' && is_formula(text) => format!("'{text}"),
            Value::String(text) if device.is_terminal || device.color => Line::of(text).paint(device.color),
            _ => value.to_text()?.into_owned(),
        };
        return sink(&(bare + "\n"));
    };
    let mut line = String::new();
    let mut write_row = |cells: &[Value]| {
        line.clear();
        for (column, cell) in cells.iter().enumerate() {
            line.extend((column > 0).then_some(dialect.separator));
            (dialect.push)(&mut line, &cell.to_text()?);
        }
        // Readers of CSV skip a blank line, and the row would be lost.
        line += if line.is_empty() && dialect.separator == ',' { "\"\"\n" } else { "\n" };
        if device.is_terminal { sink(&inert(&line)) } else { sink(&line) }
    };
    if let Some(names) = grid.header.as_ref().filter(|names| header && !names.is_empty()) {
        write_row(&names.iter().map(|name| Value::from(&**name)).collect::<Vec<_>>())?;
    }
    grid.rows(usize::MAX, write_row)
}

/// Escapes as jq and PostgreSQL do, so that a row is always one line and a tab always ends a cell.
pub(crate) fn push_tsv(line: &mut String, text: &str) {
    // 0xc2 starts every control character outside ASCII.
    if !text.bytes().any(|byte| byte < b' ' || matches!(byte, b'\\' | 0x7f | 0xc2)) {
        return line.push_str(text);
    }
    for c in text.chars() {
        match c {
            '\t' | '\n' | '\r' | '\\' => line.extend(c.escape_default()),
            _ if c.is_control() => line.push_str(&format!("\\x{:02x}", u32::from(c))),
            _ => line.push(c),
        }
    }
}

/// Quotes by RFC 4180, and puts an apostrophe before what a spreadsheet would run as a formula.
pub(crate) fn push_csv(line: &mut String, text: &str) {
    // Some spreadsheets split at semicolons and tabs too.
    let quote = if text.contains([',', '"', '\n', '\r', ';', '\t']) { "\"" } else { "" };
    line.extend([quote, if is_formula(text) { "'" } else { "" }, &text.replace('"', "\"\""), quote]);
}

fn is_formula(text: &str) -> bool {
    let start = text.trim_start();
    start.starts_with(['=', '+', '-', '@']) && start.len() > 1 && numbers::plain(start).is_none()
}
