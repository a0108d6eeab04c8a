//! Gathering lines until they make whole statements.

use std::sync::Arc;

use crate::error::Source;
use crate::syntax::Parse;

/// Up to this size the text is simply parsed again after every line.
const SHORT: usize = 4096;

/// More brackets than any statement may have open, so there is no end worth waiting for.
const HOPELESS: isize = 200;

pub(super) struct Pending {
    name: &'static str,
    first_line: usize,
    text: String,
    /// A rough count of the open brackets, which spares a long list from being parsed once per line.
    open_brackets: isize,
    quote: Option<char>,
    ends_in_pipe: bool,
}

impl Pending {
    pub fn new(name: &'static str, first_line: usize) -> Self {
        Self { name, first_line, text: String::new(), open_brackets: 0, quote: None, ends_in_pipe: false }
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
        *self = Self::new(self.name, self.first_line + self.text.matches('\n').count());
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
        let goes_on =
            (1..HOPELESS).contains(&self.open_brackets) || self.quote == Some('"') || self.ends_in_pipe;
        parse.unfinished |= parse.script.is_err() && goes_on;
        Some((source, parse))
    }

    fn count_brackets(&mut self, line: &str) {
        let (mut characters, mut previous) = (line.trim_start().chars().peekable(), '\n');
        while let Some(c) = characters.next() {
            match (self.quote, c) {
                (Some('"'), '\\') => drop(characters.next()),
                (Some(quote), _) => self.quote = (c != quote).then_some(quote),
                (None, '"') => self.quote = Some(c),
                (None, '\'') if !previous.is_alphanumeric() && characters.clone().any(|c| c == '\'') => {
                    self.quote = Some(c)
                }
                (None, '#')
                    if previous == '\n'
                        || (previous == ' ' && characters.peek().is_none_or(|c| *c == ' ')) =>
                {
                    break;
                }
                (None, '(' | '[' | '{') => self.open_brackets += 1,
                (None, ')' | ']' | '}') => self.open_brackets -= 1,
                _ => {}
            }
            previous = c;
            self.ends_in_pipe = c == '|' || self.ends_in_pipe && c.is_whitespace();
        }
    }
}
