//! Lines to rows of cells, as RFC 4180 has it.
//!
//! The csv crate takes a stray quote as the start of a cell that runs on over the rows after it,
//! and says nothing. Here such a quote costs at most its own row, which is named.

use std::collections::VecDeque;

use super::Fault;
use crate::ingest::input::MAX_RECORD;

type Line = Result<(u64, String), Fault>;

#[derive(Debug, Clone, PartialEq)]
pub(in crate::ingest) struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// How many cells there are up to the last that holds something.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub(in crate::ingest) struct Rows<L> {
    lines: L,
    /// Lines taken in search of a closing quote.
    ahead: VecDeque<Line>,
    delimiter: char,
    /// The first row that had several cells.
    first: Option<FirstRow>,
}

#[derive(Clone, Copy)]
struct FirstRow {
    width: usize,
    has_quotes: bool,
}

/// How the text after an opening quote goes on.
enum Quoted<'a> {
    /// The cell ends; this is the line after its delimiter, if it has one.
    Closed(Option<&'a str>),
    Open,
    /// A quote is neither doubled nor at the end of the cell.
    Stray,
}

impl<L: Iterator<Item = Line>> Rows<L> {
    pub fn new(lines: L, delimiter: char) -> Self {
        Self { lines, ahead: VecDeque::new(), delimiter, first: None }
    }

    fn split(&mut self, line: u64, first: &str) -> Result<Row, Fault> {
        let mut cells = Vec::new();
        let mut continued: String;
        let mut rest = Some(first);
        while let Some(text) = rest {
            if let Some(inside) = text.trim_start_matches(' ').strip_prefix('"') {
                let mut cell = String::new();
                match unquote(inside, self.delimiter, &mut cell) {
                    Quoted::Closed(_) if self.keeps_quotes_around(&cell) => {}
                    Quoted::Closed(after) => {
                        cells.push(cell);
                        rest = after;
                        continue;
                    }
                    Quoted::Open => match self.close_on_later_line(&mut cell) {
                        Some(after) => {
                            cells.push(cell);
                            let Some(after) = after else { break };
                            continued = after;
                            rest = Some(&continued);
                            continue;
                        }
                        // Most files with tabs quote nothing, so there a quote is just text.
                        None if self.delimiter == '\t' => {}
                        None => return Err(Fault::new(line, "a quote is opened and never closed")),
                    },
                    Quoted::Stray => {}
                }
            }
            let (cell, after) = text.split_once(self.delimiter).map_or((text, None), |(a, b)| (a, Some(b)));
            cells.push(cell.trim().to_owned());
            rest = after;
        }
        if self.first.is_none() && cells.len() > 1 {
            self.first = Some(FirstRow { width: cells.len(), has_quotes: first.contains('"') });
        }
        Ok(Row { line, cells })
    }

    /// Between tabs, quotes that no writer would have needed to add belong to the text.
    fn keeps_quotes_around(&self, cell: &str) -> bool {
        let are_needless = !cell.is_empty() && !cell.contains(['"', '\t', ',', ';']);
        self.delimiter == '\t' && are_needless && self.first.is_some_and(|first| !first.has_quotes)
    }

    /// Completes `cell` and gives what follows it. If it is never closed, no line is used up.
    fn close_on_later_line(&mut self, cell: &mut String) -> Option<Option<String>> {
        for taken in 0.. {
            if taken == self.ahead.len() {
                self.ahead.push_back(self.lines.next()?);
            }
            let (_, text) = self.ahead[taken].as_ref().ok()?;
            let cells_before_quote = text.split('"').next().map_or(0, |before| before.split('\t').count());
            let is_next_row =
                self.delimiter == '\t' && cells_before_quote >= self.first.map_or(2, |first| first.width);
            if cell.len() > MAX_RECORD / 8 || is_next_row {
                break;
            }
            cell.push('\n');
            match unquote(text, self.delimiter, cell) {
                Quoted::Open => {}
                Quoted::Stray => break,
                Quoted::Closed(after) => {
                    let after = after.map(str::to_owned);
                    self.ahead.drain(..=taken);
                    return Some(after);
                }
            }
        }
        None
    }
}

fn unquote<'a>(mut text: &'a str, delimiter: char, cell: &mut String) -> Quoted<'a> {
    while let Some((before, after)) = text.split_once('"') {
        cell.push_str(before);
        let Some(after_pair) = after.strip_prefix('"') else {
            let after = after.trim_start_matches(' ');
            return match after.strip_prefix(delimiter) {
                None if !after.trim().is_empty() => Quoted::Stray,
                next => Quoted::Closed(next),
            };
        };
        cell.push('"');
        text = after_pair;
    }
    cell.push_str(text);
    Quoted::Open
}

impl<L: Iterator<Item = Line>> Iterator for Rows<L> {
    type Item = Result<Row, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let line = self.ahead.pop_front().or_else(|| self.lines.next())?;
        Some(line.and_then(|(number, text)| self.split(number, &text)))
    }
}
