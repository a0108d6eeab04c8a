//! The format for people: the first rows, aligned and fitted to the terminal.

use super::grid::{Grid, is_numeric, readable};
use super::paint::Line;
use super::{Device, Sink};
use crate::error::Result;
use crate::interp::{Record, Style, Value, as_integer};

const GAP: usize = 2;
/// A column is left out before it is squeezed narrower than this.
const NARROWEST: usize = 8;

pub(super) fn write(value: &Value, rows: usize, device: Device, sink: Sink) -> Result<()> {
    let layout = Layout { width: device.width.unwrap_or(usize::MAX), rows, wraps: false };
    layout.lines(value)?.into_iter().try_for_each(|line| sink(&(line.trimmed().paint(device.color) + "\n")))
}

#[derive(Clone, Copy)]
struct Layout {
    width: usize,
    rows: usize,
    /// Whether a long cell takes more lines, as opposed to being cut.
    wraps: bool,
}

struct Column {
    /// The header, if the table has one, and then a cell for each row.
    cells: Vec<Line>,
    width: usize,
    /// The narrowest that it may become. A number is never cut, but its header may be wrapped.
    least: usize,
    is_numeric: bool,
    /// Its share of the room when there is too little.
    weight: usize,
}

impl Layout {
    fn lines(self, value: &Value) -> Result<Vec<Line>> {
        match (value, Grid::of(value)) {
            (Value::Record(page), _) if page.has_sections() => self.sections(page),
            (Value::Record(record), _) => self.fields(record),
            (_, Some(grid)) => self.table(&grid),
            (Value::Null, _) => Ok(vec![Line::new("null", Some(Style::Dim))]),
            _ => Ok(cell(value, None)?.wrapped(if self.wraps { self.width } else { usize::MAX })),
        }
    }

    fn sections(self, page: &Record) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        for (title, section) in page.iter().filter(|(_, section)| !section.is_null()) {
            lines.extend((!lines.is_empty()).then(Line::default));
            lines.push(Line::new(&title.replace('_', " "), Some(Style::Heading)));
            lines.extend(Self { rows: usize::MAX, wraps: true, ..self }.lines(section)?);
        }
        Ok(lines)
    }

    /// A field to a line, or to several.
    fn fields(self, record: &Record) -> Result<Vec<Line>> {
        let label = |name: &str| Line::new(name, Some(Style::Heading)).flattened().cut(self.width / 2);
        let indent = record.names().iter().map(|name| label(name).width()).max().unwrap_or(0) + GAP;
        let inner = Self { width: self.width.saturating_sub(indent).max(NARROWEST), ..self };
        let mut lines = Vec::new();
        for (name, value) in record.iter() {
            let body = match value {
                Value::Null | Value::Record(_) | Value::Documents(_) => inner.lines(value)?,
                Value::List(list) if list.is_table() => inner.lines(value)?,
                _ => inner.first_lines(cell(value, decimals([value], 6))?.wrapped(inner.width)),
            };
            let mut lead = label(name);
            for part in if body.is_empty() { vec![Line::default()] } else { body } {
                lead.pad(indent - lead.width());
                lead.push(&part);
                lines.push(std::mem::take(&mut lead));
            }
        }
        Ok(lines)
    }

    fn first_lines(self, mut lines: Vec<Line>) -> Vec<Line> {
        if let Some(more @ 2..) = lines.len().checked_sub(self.rows) {
            lines.truncate(self.rows);
            lines.push(Line::new(&format!("… {more} more lines"), Some(Style::Dim)));
        }
        lines
    }

    fn table(self, grid: &Grid) -> Result<Vec<Line>> {
        let rows = grid.collect(self.rows)?;
        if rows.is_empty() {
            return Ok(vec![Line::new("no rows", Some(Style::Dim))]);
        }
        let mut columns =
            (0..rows[0].len()).map(|at| Column::of(grid, &rows, at)).collect::<Result<Vec<_>>>()?;
        // Beside the other columns, too little of a snippet would be left to read.
        let ends_in_snippet = grid
            .header
            .as_deref()
            .is_some_and(|names| matches!(names, [_, .., last] if &**last == "snippet"));
        let snippets =
            if ends_in_snippet && total_width(&columns) > self.width { columns.pop() } else { None };
        let hidden_columns = self.fit(&mut columns);

        let mut lines = Vec::new();
        for row in 0..rows.len() + usize::from(grid.header.is_some()) {
            lines.extend(
                Self { wraps: self.wraps || (row == 0 && grid.header.is_some()), ..self }.row(&columns, row),
            );
            if row == 0 && grid.header.is_some() {
                let rules: Vec<String> = columns.iter().map(|column| "─".repeat(column.width)).collect();
                lines.push(Line::new(&rules.join(&" ".repeat(GAP)), Some(Style::Dim)));
            } else if let Some(snippet) =
                snippets.as_ref().map(|it| &it.cells[row]).filter(|it| it.width() > 0)
            {
                let indent = (columns[0].width + GAP).min(NARROWEST);
                let mut line = Line::default();
                line.pad(indent);
                line.push(&snippet.clone().or_style(Style::Dim).cut(self.width.saturating_sub(indent)));
                lines.push(line);
            }
        }
        let total = if rows.len() < self.rows { rows.len() } else { grid.count()? };
        lines.extend(footer(total - rows.len(), total, hidden_columns).map(|line| line.cut(self.width)));
        Ok(lines)
    }

    /// Narrows the widest columns, and then drops the last ones, until the rest fit. Gives the number dropped.
    fn fit(self, columns: &mut Vec<Column>) -> usize {
        let least = |column: &Column| column.least;
        let mut needed = 0;
        let fits = |column: &&Column| {
            needed += least(column) + GAP;
            needed - GAP <= self.width
        };
        let dropped = columns.len().saturating_sub(columns.iter().take_while(fits).count().max(1));
        columns.truncate(columns.len() - dropped);
        columns.iter_mut().for_each(|column| column.width = column.width.min(self.width));
        for _ in self.width..total_width(columns) {
            let squeezable = columns.iter_mut().filter(|column| column.width > least(column));
            let Some(widest) = squeezable.max_by_key(|column| 6 * column.width / column.weight) else {
                break;
            };
            widest.width -= 1;
        }
        dropped
    }

    fn row(self, columns: &[Column], row: usize) -> Vec<Line> {
        let fitted = |column: &Column| match column.cells[row].clone() {
            cell if self.wraps => cell.wrapped(column.width),
            cell => vec![cell.cut(column.width)],
        };
        let cells: Vec<Vec<Line>> = columns.iter().map(fitted).collect();
        let mut lines = vec![Line::default(); cells.iter().map(Vec::len).max().unwrap_or(0)];
        for (number, line) in lines.iter_mut().enumerate() {
            for (column, parts) in columns.iter().zip(&cells) {
                let part = parts.get(number).cloned().unwrap_or_default();
                let spare = column.width.saturating_sub(part.width());
                let before = if column.is_numeric { spare } else { 0 };
                line.pad(before);
                line.push(&part);
                line.pad(spare - before + GAP);
            }
        }
        lines
    }
}

impl Column {
    fn of(grid: &Grid, rows: &[Vec<Value>], at: usize) -> Result<Self> {
        let name = grid.header.as_ref().map(|names| &*names[at]);
        let decimals = decimals(rows.iter().map(|cells| &cells[at]), 4);
        let header = name.map(|name| Ok(Line::new(name, Some(Style::Heading))));
        let cells = header.into_iter().chain(rows.iter().map(|cells| cell(&cells[at], decimals)));
        let cells = cells.map(|cell| cell.map(Line::flattened)).collect::<Result<Vec<_>>>()?;
        let width = cells.iter().map(Line::width).max().unwrap_or(0);
        // An id is there to be copied into the next command.
        let weight = if name == Some("id") { 3 } else { 2 };
        let is_numeric = is_numeric(rows, at);
        let figures = cells.iter().skip(name.is_some().into()).map(Line::width).filter(|_| is_numeric).max();
        Ok(Self { least: width.min(NARROWEST).max(figures.unwrap_or(0)), cells, width, is_numeric, weight })
    }
}

fn total_width(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.width + GAP).sum::<usize>().saturating_sub(GAP)
}

fn footer(more_rows: usize, total: usize, more_columns: usize) -> Option<Line> {
    let plural = |count| if count == 1 { "" } else { "s" };
    let rows = (more_rows > 0).then(|| {
        format!("{more_rows} more row{}, {total} in all (`set rows N` shows more)", plural(more_rows))
    });
    let columns = (more_columns > 0).then(|| format!("{more_columns} more column{}", plural(more_columns)));
    let parts: Vec<String> = columns.into_iter().chain(rows).collect();
    (!parts.is_empty()).then(|| Line::new(&format!("… {}", parts.join("; ")), Some(Style::Dim)))
}

/// The decimals that show the largest of these numbers to `digits` figures, or fewer if fewer are
/// exact. `None` if all are whole.
fn decimals<'a>(cells: impl IntoIterator<Item = &'a Value>, digits: usize) -> Option<usize> {
    let numbers = cells.into_iter().filter_map(Value::as_number);
    let fractions: Vec<f64> = numbers.filter(|number| number.fract() != 0.0).map(f64::abs).collect();
    let largest = fractions.iter().copied().reduce(f64::max)?;
    let most = digits + (-largest.log10()).floor().clamp(0.0, 4.0) as usize;
    let is_exact = |decimals: &usize| {
        fractions.iter().all(|number| format!("{number:.decimals$}").parse() == Ok(*number))
    };
    (1..most).find(is_exact).or(Some(most))
}

fn cell(value: &Value, decimals: Option<usize>) -> Result<Line> {
    let text = match (value, decimals) {
        (Value::String(text), _) => return Ok(Line::of(text)),
        (Value::Number(number), Some(decimals)) if as_integer(number.trunc()).is_some() => {
            let vanishes = *number != 0.0 && number.abs() < 0.5 * 0.1f64.powi(decimals as i32);
            if vanishes { format!("{number:.1e}") } else { format!("{:.decimals$}", number + 0.0) }
        }
        _ => readable(value)?,
    };
    Ok(Line::new(&text, None))
}
