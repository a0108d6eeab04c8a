//! Which columns of a table of strings are numbers or booleans: those where every cell is.

use foldhash::HashMap;
use serde_json::{Map, Number, Value};

use super::columns::{ID, TOPIC, is_among};

/// How people write that a number is missing.
const MISSING: &[&str] = &["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"];

/// A way to read all the cells of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reading {
    Number,
    /// As in `1,234.5`.
    DecimalPoint,
    /// As in `1.234,5`.
    DecimalComma,
    Boolean,
}

impl Reading {
    const ALL: [Self; 4] = [Self::Number, Self::DecimalPoint, Self::DecimalComma, Self::Boolean];

    fn of(self, cell: &str) -> Option<Value> {
        match self {
            Self::Number => number(cell).map(Value::Number),
            Self::DecimalPoint => grouped_number(cell, '.', ',').map(Value::Number),
            Self::DecimalComma => grouped_number(cell, ',', '.').map(Value::Number),
            Self::Boolean if cell.eq_ignore_ascii_case("true") => Some(true.into()),
            Self::Boolean => cell.eq_ignore_ascii_case("false").then_some(false.into()),
        }
    }
}

#[derive(Default)]
pub(in crate::ingest) struct Types {
    columns: HashMap<String, Column>,
    /// The file is from where `1.500` may well be fifteen hundred.
    dots_may_group: bool,
}

struct Column {
    /// Those that have fitted every cell.
    readings: Vec<Reading>,
    has_comma: bool,
    has_dot: bool,
}

impl Column {
    /// `1,500` fits two readings, and `10.100.200.250` is likelier an address: both stay text.
    fn reading(&self, dots_may_group: bool) -> Option<Reading> {
        match self.readings[..] {
            [Reading::Number, .., Reading::DecimalComma] if dots_may_group && self.has_dot => None,
            [Reading::Number, ..] => Some(Reading::Number),
            [Reading::DecimalComma] if !self.has_comma => None,
            [only] => Some(only),
            _ => None,
        }
    }
}

impl Types {
    /// For cells that this delimiter parts. Spreadsheets use `;` where the decimal mark is a comma.
    pub fn between(delimiter: char) -> Self {
        Self { dots_may_group: delimiter == ';', ..Self::default() }
    }

    pub fn of<'a>(mut self, rows: impl IntoIterator<Item = &'a Map<String, Value>>) -> Self {
        rows.into_iter().for_each(|row| self.observe(row));
        self
    }

    pub fn observe(&mut self, fields: &Map<String, Value>) {
        for (name, cell) in fields {
            let Some(cell) = cell.as_str().map(str::trim).filter(|cell| !MISSING.contains(cell)) else {
                continue;
            };
            let column = match self.columns.get_mut(name) {
                Some(column) => column,
                None => {
                    let is_id = is_among(name, ID) || is_among(name, TOPIC);
                    let readings = if is_id { Vec::new() } else { Reading::ALL.to_vec() };
                    self.columns.entry(name.clone()).or_insert(Column {
                        readings,
                        has_comma: false,
                        has_dot: false,
                    })
                }
            };
            column.readings.retain(|reading| reading.of(cell).is_some());
            column.has_comma |= !column.readings.is_empty() && cell.contains(',');
            column.has_dot |= !column.readings.is_empty() && cell.contains('.');
        }
    }

    pub fn convert(&self, fields: &mut Map<String, Value>) {
        for (name, cell) in fields {
            if let (Some(reading), Some(text)) =
                (self.columns.get(name).and_then(|column| column.reading(self.dots_may_group)), cell.as_str())
            {
                *cell = reading.of(text.trim()).unwrap_or_default();
            }
        }
    }
}

/// A number whose thousands may be parted by `separator` or by blanks.
fn grouped_number(cell: &str, decimal_mark: char, separator: char) -> Option<Number> {
    let (whole, fraction) = cell.split_once(decimal_mark).unwrap_or((cell, ""));
    let groups: Vec<&str> = whole.split([separator, ' ', '\u{A0}', '\u{202F}']).collect();
    let first = groups[0].trim_start_matches('-');
    let is_grouped_well =
        (1..=3).contains(&first.len()) && first != "0" && groups[1..].iter().all(|group| group.len() == 3);
    let plain =
        if whole.len() == cell.len() { groups.concat() } else { format!("{}.{fraction}", groups.concat()) };
    number(&plain).filter(|_| groups.len() == 1 || is_grouped_well)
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
