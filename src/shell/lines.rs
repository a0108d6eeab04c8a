//! Gathering lines until they make whole statements.

use std::sync::Arc;

use crate::error::Source;
use crate::query;
use crate::syntax::Parse;

/// Up to this size the text is simply parsed again after every line.
const SHORT: usize = 4096;

/// More brackets than any statement may have open, so there is no end worth waiting for.
const HOPELESS: isize = 200;

pub(super) struct Pending {
    name: &'static str,
    first_line: usize,
    text: String,
    /// The input goes on after a failed statement.
    outlasts_faults: bool,
    /// A rough count of the open brackets, which spares a long list from being parsed once per line.
    open_brackets: isize,
    quote: Option<char>,
    ends_in_pipe: bool,
}

impl Pending {
    pub fn new(name: &'static str, first_line: usize, outlasts_faults: bool) -> Self {
        Self {
            name,
            first_line,
            outlasts_faults,
            text: String::new(),
            open_brackets: 0,
            quote: None,
            ends_in_pipe: false,
        }
    }

    /// Adds a line, and gives what the lines so far amount to unless they need more.
    pub fn push(
        &mut self,
        line: &str,
        parse: impl FnOnce(&Arc<Source>) -> Parse,
    ) -> Option<(Arc<Source>, Parse)> {
        self.text.extend([line, "\n"]);
        self.count_brackets(line);
        if self.text.len() > SHORT
            && self.text.len() > line.len() + 1
            && (self.open_brackets > 0 || self.quote.is_some())
        {
            return None;
        }
        let (source, parse) = self.finish(parse).filter(|(_, parse)| !parse.unfinished)?;
        *self = Self::new(self.name, self.first_line + self.text.matches('\n').count(), self.outlasts_faults);
        Some((source, parse))
    }

    /// What the lines so far amount to, if there are any, given that no more will come.
    pub fn finish(&self, parse: impl FnOnce(&Arc<Source>) -> Parse) -> Option<(Arc<Source>, Parse)> {
        if self.text.is_empty() {
            return None;
        }
        let source =
            Arc::new(Source { name: self.name.into(), text: self.text.clone(), first_line: self.first_line });
        let mut parse = parse(&source);
        // The parser stops at a fault. The lines that belong with it must not then run by themselves.
        parse.unfinished |= parse.script.is_err() && self.outlasts_faults && self.seems_to_go_on();
        Some((source, parse))
    }

    /// A stray bracket in one faulty line, as in `fnd :(`, must not swallow the statements after it.
    fn seems_to_go_on(&self) -> bool {
        let text = self.text.trim();
        let has_word = |words: &[&str]| {
            text.split_whitespace().any(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
        };
        let is_laid_out = text.contains('\n')
            || text.ends_with(" (")
            || text.ends_with(" [")
            || text.contains('{') && has_word(&["{", "if", "for", "def", "try", "run"]);
        is_laid_out && (1..HOPELESS).contains(&self.open_brackets)
            || self.quote == Some('"')
            || self.ends_in_pipe
    }

    fn count_brackets(&mut self, line: &str) {
        let (mut characters, mut previous) = (line.trim_start().chars().peekable(), '\n');
        while let Some(c) = characters.next() {
            let c = if query::is_quote(c) { '"' } else { c };
            match (self.quote, c) {
                (Some('"'), '\\') => drop(characters.next()),
                (Some(quote), _) => self.quote = (c != quote).then_some(quote),
                (None, '"') => self.quote = Some(c),
                (None, '\'') if !previous.is_alphanumeric() && characters.clone().any(|c| c == '\'') => {
                    self.quote = Some(c)
                }
                (None, '#')
                    if previous == '\n'
                        || (previous.is_whitespace()
                            && characters.peek().is_none_or(|c| c.is_whitespace())) =>
                {
                    break;
                }
                (None, '(' | '[' | '{') => self.open_brackets += 1,
                (None, ')' | ']' | '}') => self.open_brackets -= 1,
                _ => {}
            }
            self.ends_in_pipe = c == '|' && previous != '|' || self.ends_in_pipe && c.is_whitespace();
            previous = c;
        }
    }
}
