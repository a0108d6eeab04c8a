//! Values as text, in each format. A new format is a function here and a line in `write`.

mod delimited;
mod grid;
mod json;
mod markup;
mod paint;
mod table;
mod trec;

pub(crate) use delimited::{push_csv, push_tsv};
pub(crate) use json::push_string as push_json;
pub(crate) use paint::{Line, inert};

use crate::error::Result;
use crate::interp::{Format, Settings, Value};

/// Takes whole lines as they are made, so that a long table is never held as text.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

/// What the text is written to.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Device {
    /// Control characters would act on it, so they are made visible.
    pub is_terminal: bool,
    pub color: bool,
    pub width: Option<usize>,
}

pub(crate) fn write(value: &Value, settings: &Settings, device: Device, sink: Sink) -> Result<()> {
    let is_page = matches!(value, Value::Record(record) if record.has_sections());
    match (settings.format, value) {
        (Format::Json, _) => json::write(value, sink),
        (Format::Jsonl, _) => json::write_lines(value, sink),
        (Format::Markdown, _) => markup::write(&markup::MARKDOWN, value, sink),
        (Format::Latex, _) => markup::write(&markup::LATEX, value, sink),
        (Format::Table, _) => table::write(value, settings.rows, device, sink),
        // A page is for reading, and one row with tables in its cells is not.
        _ if is_page => table::write(value, usize::MAX, device, sink),
        (Format::Trec, Value::List(_) | Value::Documents(_) | Value::Record(_)) => trec::write(value, sink),
        (Format::Csv, _) => delimited::write(&delimited::CSV, value, settings.header, device, sink),
        (Format::Tsv | Format::Trec, _) => {
            delimited::write(&delimited::TSV, value, settings.header, device, sink)
        }
    }
}

/// All of `value` in `format`, as it would be in a file.
pub(crate) fn render(value: &Value, format: Format, header: bool) -> Result<String> {
    let mut text = String::new();
    let settings = Settings { header, rows: usize::MAX, ..Settings::new(format) };
    write(value, &settings, Device::default(), &mut |lines| {
        text += lines;
        Ok(())
    })?;
    Ok(text)
}
