//! Strings, and the words that commands take as arguments.

use nom::character::complete::{anychar, char, one_of};
use nom::combinator::verify;

use super::ast::{Expr, ExprKind, Level, Literal};
use super::parser::{Expected, Parser, Role};
use super::signature::{Kind, Param};
use super::tokens::{self, DOUBLE_QUOTES, bare_text, function_name, quoted_text, single_quoted};
use crate::error::Result;

/// `path` with the home folder in place of a leading `~`.
pub(crate) fn expand_home(path: &str) -> String {
    let rest =
        path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator));
    match rest.and_then(|rest| Some((std::env::home_dir()?, rest))) {
        Some((home, rest)) => format!("{}{rest}", home.display()),
        None => path.to_owned(),
    }
}

impl Parser<'_> {
    pub(super) fn at_string(&self) -> bool {
        self.next_char().is_some_and(|c| c == '\'' || DOUBLE_QUOTES.contains(&c))
    }

    pub(super) fn string(&mut self) -> Result<ExprKind> {
        let start = self.at;
        if self.next_char() == Some('\'') {
            let text =
                self.eat_as(Role::String, single_quoted).map(|text| ExprKind::Literal(Literal::text(text)));
            let error = || self.fault(start..start + 1, "this `'` is not closed on its line");
            return text.ok_or_else(|| {
                error().with_help("text that starts with an apostrophe goes in double quotes")
            });
        }
        // Curly quotes inside straight ones are text.
        let closers: &[char] = if self.eat(anychar) == Some('"') { &['"'] } else { &DOUBLE_QUOTES };
        let quote = start..self.at;
        let (mut pieces, mut piece_start) = (Vec::new(), start);
        loop {
            let mut text = String::new();
            while let Some(more) = self.eat(|input| quoted_text(closers, input)) {
                text += more;
            }
            let closed = self.eat(verify(anychar, |c| closers.contains(c))).is_some();
            self.mark(piece_start..self.at, Role::String);
            let literal = ExprKind::Literal(Literal::text(text));
            if closed && pieces.is_empty() {
                return Ok(literal);
            }
            pieces.push(self.node(piece_start, literal));
            if closed {
                return Ok(ExprKind::Joined(pieces));
            }
            if self.rest().is_empty() {
                self.unfinished = true;
                return Err(self.fault(quote, "this quote is never closed"));
            }
            pieces.push(self.interpolation()?);
            piece_start = self.at;
        }
    }

    /// `${name}`, where fields, indexes and operators may follow the name; or `${expression}`.
    fn interpolation(&mut self) -> Result<Expr> {
        self.eat_as(Role::Variable, char('$'));
        self.bracketed('}', |parser| {
            let start = parser.at;
            let is_column = |name: &str| parser.setting.in_row && !parser.knows_variable(name);
            let is_variable = |name: &&str| parser.peek(function_name).is_none() && !is_column(name);
            let Some(name) = parser.peek(tokens::name).filter(is_variable) else {
                return parser.expression();
            };
            parser.eat_as(Role::Variable, tokens::name);
            let variable = parser.variable(start, name).map_err(|error| match parser.command(name) {
                Some(_) => error.with_help(format!("a command needs brackets here: `${{({name} …)}}`")),
                None => error,
            })?;
            let value = parser.accessed(parser.node(start, variable))?;
            parser.chain(value, Level::Any)
        })
    }

    /// One argument: a string, something in brackets, a function's value, a variable or bare text.
    pub(super) fn word(&mut self, param: &'static Param) -> Result<Expr> {
        self.expect(Expected::Value(param));
        let start = self.at;
        if self.at_stage_end() {
            return Err(self.missing(&param.describe()));
        }
        if matches!(param.kind, Kind::Expression) && self.at_expression() {
            return self.expression();
        }
        let is_call = self
            .peek(function_name)
            .is_some_and(|name| self.function(name).is_some() || self.definition(name).is_some());
        if is_call || self.at_string() || self.peek(one_of("([{")).is_some() {
            return self.operand().inspect_err(|_| self.expect(Expected::Value(param)));
        }
        let commas_end_it = matches!(param.kind, Kind::Column) || self.setting.in_list;
        let Some(name) = self.eat_as(Role::Variable, tokens::variable) else {
            return self.bare_word(commas_end_it);
        };
        let variable = match (self.variable(start, name)?, param.kind) {
            (ExprKind::Variable(name), Kind::Path | Kind::Seed) => {
                let steps = self.steps()?;
                self.node(start, ExprKind::PathVariable(name, steps))
            }
            (variable, _) => self.accessed(self.node(start, variable))?,
        };
        self.with_text_after(start, vec![variable], commas_end_it)
    }

    pub(super) fn bare_word(&mut self, commas_end_it: bool) -> Result<Expr> {
        self.with_text_after(self.at, Vec::new(), commas_end_it)
    }

    fn with_text_after(&mut self, start: usize, mut pieces: Vec<Expr>, commas_end_it: bool) -> Result<Expr> {
        loop {
            let text_start = self.at;
            match self.eat(|input| bare_text(commas_end_it, input)) {
                Some(text) if !text.is_empty() => {
                    pieces.push(self.node(text_start, ExprKind::Word(text.into())))
                }
                _ if self.rest().starts_with("${") => pieces.push(self.interpolation()?),
                _ => break,
            }
        }
        match <[Expr; 1]>::try_from(pieces) {
            Ok([only]) => Ok(only),
            Err(pieces) if pieces.is_empty() => Err(self.missing("a word")),
            Err(pieces) => Ok(self.node(start, ExprKind::Joined(pieces))),
        }
    }

    /// Where bare text and expressions may both stand, tells `$n + 1` from `$folder/name` and `3rd`.
    fn at_expression(&self) -> bool {
        let word = &self.text[self.next_word()];
        match word.strip_prefix('$') {
            Some(path) => {
                !path.starts_with('{')
                    && path.split('/').skip(1).all(|part| !part.starts_with(char::is_alphabetic))
            }
            None if word.starts_with(|c: char| c.is_ascii_digit()) => {
                self.peek(tokens::number).is_some_and(|digits| {
                    super::numbers::plain(digits).is_some()
                        && word[digits.len().min(word.len())..].chars().all(|c| c != ':')
                })
            }
            None => {
                self.at_string()
                    || self.peek(one_of("([{")).is_some()
                    || self.peek((char('-'), one_of("0123456789$("))).is_some()
                    || self.peek(tokens::name).is_some_and(|name| self.starts_operand(name))
            }
        }
    }
}
