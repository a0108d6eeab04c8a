//! Tables as spreadsheets save them: any common delimiter, perhaps with a title above the header.

use std::cmp::Reverse;

use serde_json::{Map, Value};

use super::cells::{Row, Rows};
use super::columns::is_known;
use super::{Fault, Record, Records, excerpt};
use crate::ingest::textfile::TextReader;

/// In order of preference: a tab is never there by chance, and a comma often is.
const DELIMITERS: [char; 4] = ['\t', ';', ',', '|'];

/// Stands for the delimiter of a table of one column: no line holds it.
const NO_DELIMITER: char = '\n';

/// How many rows are looked at to find the layout, and how many of them may come before the header.
const SAMPLE_ROWS: usize = 100;
const MAX_PREAMBLE: usize = 8;

const MAX_COLUMNS: usize = 16_384;

/// Whether the first row of a table names its columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Header {
    #[default]
    Detect,
    Present,
    Absent,
}

/// How a table is written.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::ingest) struct Layout {
    pub delimiter: char,
    pub names: Vec<String>,
    /// The rows from this line on are data.
    first_line: u64,
    /// The line of a title above the header.
    title_line: Option<u64>,
    /// Tabs and line ends in cells are written `\t` and `\n`, as wiq, jq and PostgreSQL do.
    has_escapes: bool,
}

impl Layout {
    /// Works out the layout from the start of a file.
    pub fn of(start: &str, header: Header) -> Self {
        Self::with_delimiter(start, header, None)
    }

    /// As [`Layout::of`], but a `.tsv` whose first line has no delimiter is one column, whatever commas follow.
    pub fn of_file(start: &str, header: Header, extension: &str) -> Self {
        let guess = Self::of(start, header);
        let is_one_column = extension == "tsv"
            && !start.contains('\t')
            && start.trim_start().lines().next().is_some_and(|first| !first.contains(DELIMITERS))
            && (guess.names.len() == 1 || !guess.names.iter().any(|name| is_known(name)));
        if is_one_column { Self::with_delimiter(start, header, Some('\t')) } else { guess }
    }

    fn with_delimiter(start: &str, header: Header, known: Option<char>) -> Self {
        // Excel's own way of naming the delimiter.
        let first = start.lines().next().unwrap_or_default().trim_matches([' ', '"']);
        let declared = first.strip_prefix("sep=").and_then(|rest| rest.chars().next());
        let sample = |delimiter| -> Vec<Row> {
            let lines = (1..).zip(start.lines()).skip(usize::from(declared.is_some()));
            let rows = Rows::new(lines.map(|(number, line)| Ok((number, line.to_owned()))), delimiter);
            rows.flatten().filter(|row| row.width() > 0).take(SAMPLE_ROWS).collect()
        };
        let delimiter = declared.or(known).unwrap_or_else(|| likeliest_delimiter(sample));
        let rows = sample(delimiter);
        let preamble = if header == Header::Absent { 0 } else { preamble(&rows) };
        let title_line = rows.first().filter(|_| preamble > 0).map(|row| row.line);
        let has_escapes = delimiter == '\t' && start.lines().all(|line| unescaped(line).is_some());
        let Some(top) = rows.get(preamble) else {
            return Self { delimiter, names: Vec::new(), first_line: 1, title_line, has_escapes };
        };
        let (names, first_line) = match (header, top.cells.as_slice()) {
            (Header::Absent, cells) => (distinct_names(&vec![String::new(); cells.len()]), top.line),
            (Header::Detect, [id, text]) if is_id_and_text(id, text, &rows[preamble + 1..]) => {
                (vec!["id".into(), "text".into()], top.line)
            }
            (_, cells) => {
                let used = rows[preamble..].iter().map(Row::width).max().unwrap_or(0).min(cells.len());
                (distinct_names(&cells[..used]), top.line + 1)
            }
        };
        Self { delimiter, names, first_line, title_line, has_escapes }
    }

    /// What the user should know of how the file was read. It reads on from the file's name.
    pub fn remark(&self) -> Option<String> {
        self.title_line
            .map(|line| format!("has a title above its header, from line {line}, which is left out"))
    }

    /// Each row as an object of strings, with null for an empty cell.
    pub fn records(self, text: &mut TextReader) -> Records<'_> {
        let rows = Rows::new(super::lines(text), self.delimiter);
        Box::new(rows.filter_map(move |row| match row {
            Ok(row) if row.line < self.first_line || row.width() == 0 => None,
            row => Some(row.and_then(|row| self.record(row))),
        }))
    }

    fn record(&self, row: Row) -> Result<Record, Fault> {
        let (width, expected) = (row.width(), self.names.len());
        if row.cells.len() == 1 && expected > 1 {
            return Err(Fault::new(row.line, format!("{} is no row of the table", excerpt(&row.cells[0]))));
        }
        if width > expected {
            let cause =
                format!("{width} cells under {expected} columns; quote a cell that holds the delimiter");
            return Err(Fault::new(row.line, cause));
        }
        let values = row.cells.into_iter().map(|cell| self.value(cell));
        let fields: Map<_, _> =
            self.names.iter().cloned().zip(values.chain(std::iter::repeat(Value::Null))).collect();
        Ok(Record { line: row.line, value: fields.into() })
    }

    fn value(&self, cell: String) -> Value {
        match cell.as_bytes() {
            [] => Value::Null,
            // The apostrophe only keeps a spreadsheet from taking text for a formula.
            [b'\'', b'=' | b'+' | b'-' | b'@', _, ..] if self.delimiter != '\t' => cell[1..].into(),
            _ if self.has_escapes && cell.contains('\\') => unescaped(&cell).unwrap_or(cell).into(),
            _ => cell.into(),
        }
    }
}

/// `None` if a backslash is no escape, as in a Windows path.
fn unescaped(text: &str) -> Option<String> {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let after_drive =
            matches!(before.as_bytes(), [b'A'..=b'Z', b':'] | [.., b' ' | b'\t', b'A'..=b'Z', b':']);
        let (character, length) = match after.bytes().next()? {
            b'\\' => ('\\', 1),
            _ if after_drive => return None,
            b't' => ('\t', 1),
            b'n' => ('\n', 1),
            b'r' => ('\r', 1),
            b'x' => (
                u8::from_str_radix(after.get(1..3)?, 16).map(char::from).ok().filter(|c| c.is_control())?,
                3,
            ),
            _ => return None,
        };
        plain.push_str(before);
        plain.push(character);
        rest = &after[length..];
    }
    Some(plain + rest)
}

/// The delimiter that splits the header, and gives the most rows as many cells as it.
fn likeliest_delimiter(sample: impl Fn(char) -> Vec<Row>) -> char {
    let fit = |delimiter| {
        let rows = sample(delimiter);
        let table = &rows[preamble(&rows)..];
        let header = table.first().filter(|header| header.cells.len() > 1)?;
        let agreeing = table.iter().filter(|row| row.cells.len() == header.cells.len()).count();
        Some((header.cells.iter().any(|cell| is_known(cell)), agreeing))
    };
    let fits = DELIMITERS.into_iter().filter_map(|delimiter| Some((fit(delimiter)?, delimiter)));
    fits.min_by_key(|&(fit, _)| Reverse(fit)).map_or(NO_DELIMITER, |(_, delimiter)| delimiter)
}

/// How many rows stand above the header: they are narrower than most of the table, and name no column.
fn preamble(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(Row::width).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let is_remark = |row: &Row| row.width() < usual && !row.cells.iter().any(|cell| is_known(cell));
    let remarks = rows.iter().take(MAX_PREAMBLE).take_while(|row| is_remark(row)).count();
    let could_be_header = |row: &Row| row.cells.iter().all(|cell| cell.parse::<f64>().is_err());
    let is_title = rows[..remarks].iter().all(|row| row.width() == 1);
    match rows.get(remarks) {
        Some(next) if is_title || could_be_header(next) => remarks,
        _ => 0,
    }
}

/// Collections such as MS MARCO are an id and a text on each line, with no header. A header such as
/// `k1,map` or `ISO3,name` is told by being unlike the rows below it.
fn is_id_and_text(id: &str, text: &str, below: &[Row]) -> bool {
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    let is_number = |cell: &str| cell.replace(',', ".").parse::<f64>().is_ok();
    let mostly = |place: usize, test: &dyn Fn(&str) -> bool| {
        below.iter().filter(|row| row.cells.get(place).is_some_and(|cell| test(cell))).count() * 2
            > below.len()
    };
    let is_unlike = mostly(0, &|cell| !has_digit(cell))
        || [id, text].iter().zip(0..).any(|(cell, place)| !is_number(cell) && mostly(place, &is_number));
    let stands_out = is_unlike && (!text.contains(' ') || below.len() > 1 && mostly(1, &is_number));
    has_digit(id) && !id.contains(' ') && !text.is_empty() && !is_known(text) && !stands_out
}

/// A blank name becomes `column3`, and a second `name` becomes `name_2`.
fn distinct_names(header: &[String]) -> Vec<String> {
    let mut uses = foldhash::HashMap::default();
    let names = (1..=MAX_COLUMNS).zip(header).map(|(place, name)| {
        let mut name = if name.trim().is_empty() { format!("column{place}") } else { name.trim().to_owned() };
        loop {
            let count: &mut u32 = uses.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name}_{count}");
        }
    });
    names.collect()
}
