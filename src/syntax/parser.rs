//! The parser's state, and the steps that every rule takes. The rules are in the sibling files.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nom::Parser as Nom;
use nom::character::complete::char;

use super::ast::{Expr, ExprKind, Script, Span};
use super::names::{Declared, Environment};
use super::signature::{Param, Signature};
use super::tokens::{bare_text, blanks, keyword, rest_of_line};
use crate::error::{Error, Place, Result, Source};

/// The parser and the interpreter recurse once for each level.
const MAX_NESTING: usize = 100;

/// All that parsing a text finds out.
pub(crate) struct Parse {
    pub script: Result<Script>,
    /// The text failed only by ending too soon, so more lines could mend it.
    pub unfinished: bool,
    /// What each stretch of the text is, in order, as far as the parser got.
    pub roles: Vec<(Span, Role)>,
    /// What could be typed at the text's end.
    pub expected: Option<Expected>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Keyword,
    Command,
    Option,
    Operator,
    Variable,
    String,
    Number,
    Comment,
    Unknown,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Expected {
    Command,
    /// One of the command's options, or this argument.
    Argument(&'static Signature, Option<&'static Param>),
    Value(&'static Param),
    Query,
    Operand,
}

/// What the surroundings of a rule allow.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Setting {
    /// Inside round or square brackets or a record, where a newline is a blank.
    pub in_brackets: bool,
    /// In `where` or a computed column, where a bare name is a column.
    pub in_row: bool,
    /// Directly in a function's arguments, where a comma ends a word.
    pub in_list: bool,
    pub in_block: bool,
    pub in_definition: bool,
    /// In a `def` or a `group`'s pipeline, where a value can arrive without a `|`.
    pub has_input: bool,
}

pub(super) struct Parser<'a> {
    pub source: &'a Arc<Source>,
    pub text: &'a str,
    pub at: usize,
    pub environment: &'a dyn Environment,
    pub declared: &'a mut Declared,
    pub foreseen: OnceCell<Declared>,
    /// The files being read, outermost first; the last holds `text`. Empty if no file does.
    pub files: &'a [PathBuf],
    pub setting: Setting,
    pub depth: usize,
    /// Where the innermost open bracket is.
    open: Option<usize>,
    pub unfinished: bool,
    roles: Vec<(Span, Role)>,
    pub expected: Option<Expected>,
}

/// Parses `source`, which `file` holds if any does, and adds the names that it makes to `declared`.
pub(crate) fn parse(
    source: &Arc<Source>,
    file: Option<&Path>,
    environment: &dyn Environment,
    declared: &mut Declared,
) -> Parse {
    let files = Vec::from_iter(file.map(Path::to_path_buf));
    let mut parser = Parser::new(source, &files, environment, declared);
    let script = parser.script();
    Parse { script, unfinished: parser.unfinished, roles: parser.roles, expected: parser.expected }
}

impl<'a> Parser<'a> {
    pub fn new(
        source: &'a Arc<Source>,
        files: &'a [PathBuf],
        environment: &'a dyn Environment,
        declared: &'a mut Declared,
    ) -> Self {
        Self {
            source,
            text: &source.text,
            at: 0,
            environment,
            declared,
            foreseen: OnceCell::new(),
            files,
            setting: Setting::default(),
            depth: 0,
            open: None,
            unfinished: false,
            roles: Vec::new(),
            expected: None,
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn next_char(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn peek<T>(&self, mut token: impl Nom<&'a str, Output = T, Error = ()>) -> Option<T> {
        token.parse(self.rest()).ok().map(|(_, output)| output)
    }

    pub fn eat<T>(&mut self, mut token: impl Nom<&'a str, Output = T, Error = ()>) -> Option<T> {
        let (rest, output) = token.parse(self.rest()).ok()?;
        self.at = self.text.len() - rest.len();
        Some(output)
    }

    pub fn eat_as<T>(&mut self, role: Role, token: impl Nom<&'a str, Output = T, Error = ()>) -> Option<T> {
        let start = self.at;
        let output = self.eat(token)?;
        self.mark(start..self.at, role);
        Some(output)
    }

    pub fn eat_char(&mut self, wanted: char) -> bool {
        self.eat(char(wanted)).is_some()
    }

    pub fn eat_keyword(&mut self, word: &'static str) -> bool {
        self.skip_blanks();
        self.eat_as(Role::Keyword, keyword(word)).is_some()
    }

    pub fn mark(&mut self, span: Span, role: Role) {
        if self.roles.last().is_none_or(|(last, _)| last.end <= span.start) {
            self.roles.push((span, role));
        }
    }

    /// Notes what could come here, if this is the text's end. The innermost rule speaks first.
    pub fn expect(&mut self, expected: Expected) {
        if self.rest().is_empty() {
            self.expected.get_or_insert(expected);
        }
    }

    /// Skips blanks and a comment, and in brackets newlines too.
    pub fn skip_blanks(&mut self) {
        self.skip(self.setting.in_brackets);
    }

    pub fn skip_lines(&mut self) {
        self.skip(true);
    }

    fn skip(&mut self, newlines: bool) {
        loop {
            self.eat(blanks);
            if self.at_comment() {
                self.eat_as(Role::Comment, rest_of_line);
            }
            if !(newlines && self.eat_char('\n')) {
                return;
            }
        }
    }

    /// A `#` starts a comment where it starts a line or is a word of its own.
    fn at_comment(&self) -> bool {
        let Some(after) = self.rest().strip_prefix('#') else { return false };
        let before = &self.text[..self.at];
        let indented = before.trim_end_matches(|c: char| c != '\n' && (c.is_whitespace() || c == '\u{feff}'));
        let own_word = before.ends_with(|c: char| c.is_whitespace() || ";|{([".contains(c))
            && after.chars().next().is_none_or(char::is_whitespace);
        indented.is_empty() || indented.ends_with('\n') || own_word
    }

    /// Whether nothing more belongs to this stage of a pipeline.
    pub fn at_stage_end(&self) -> bool {
        self.next_char().is_none_or(|c| "\n;|)]}".contains(c) || (c == ',' && self.setting.in_list))
    }

    /// Runs `rule` one level deeper.
    pub fn nested<T>(&mut self, setting: Setting, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} deep");
            return Err(self.fault(self.at..self.at, message).with_help("name the inner parts with `let`"));
        }
        let outer = std::mem::replace(&mut self.setting, setting);
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        self.setting = outer;
        result
    }

    /// Runs `rule` between the opening bracket that comes next and `close`.
    pub fn bracketed<T>(&mut self, close: char, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.open.replace(self.at);
        self.at += 1;
        let inside =
            self.nested(Setting { in_brackets: true, in_list: false, ..self.setting }, |parser| {
                parser.skip_lines();
                let inside = rule(parser)?;
                parser.skip_lines();
                if parser.eat_char(close) { Ok(inside) } else { Err(parser.missing(&format!("`{close}`"))) }
            })?;
        self.open = outer;
        Ok(inside)
    }

    /// Items between brackets, separated by commas. A last comma is allowed.
    pub fn listed<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.bracketed(close, |parser| {
            parser.setting.in_list = true;
            let mut items = Vec::new();
            while parser.next_char() != Some(close) {
                items.push(item(parser)?);
                parser.skip_lines();
                if !parser.eat_char(',') && parser.next_char() != Some(close) {
                    return Err(parser.missing(&format!("`,` or `{close}`")));
                }
                parser.skip_lines();
            }
            Ok(items)
        })
    }

    /// Goes on to what follows a `|` or an operator, which may be on a later line.
    pub fn continue_after(&mut self, span: Span, expected: Expected) -> Result<()> {
        self.skip_lines();
        if !self.rest().is_empty() {
            return Ok(());
        }
        self.expect(expected);
        self.unfinished = true;
        let message = format!("nothing follows this `{}`", &self.text[span.clone()]);
        Err(self.fault(span, message))
    }

    /// An expression that began at `start` and has just ended.
    pub fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    pub fn since(&self, start: usize) -> Span {
        start..start + self.text[start..self.at].trim_end().len()
    }

    pub fn locate(&self, span: Span, error: Error) -> Error {
        error.at(Place { source: self.source.clone(), span })
    }

    pub fn fault(&self, span: Span, message: impl Into<String>) -> Error {
        self.locate(span, Error::input(message))
    }

    /// The error for a text that ends inside a bracket, if this one does.
    pub fn left_open(&mut self) -> Option<Error> {
        let open = self.open.filter(|_| self.rest().is_empty())?;
        self.unfinished = true;
        Some(self.fault(open..open + 1, format!("this `{}` is never closed", &self.text[open..=open])))
    }

    /// The error for something other than `wanted` coming next.
    pub fn missing(&mut self, wanted: &str) -> Error {
        if let Some(error) = self.left_open() {
            return error;
        }
        let span = self.next_word();
        let found = match &self.text[span.clone()] {
            "" => "the end of the line".to_owned(),
            word => format!("`{word}`"),
        };
        let error = self.fault(span, format!("expected {wanted}, found {found}"));
        let habits = [
            ("=", "to compare, write `==`; to assign, start with `let`"),
            ("&&", "write `and`"),
            ("!", "write `not`"),
            ("#", "a comment needs a blank on each side of its `#`"),
        ];
        let habit = habits.into_iter().find(|(start, _)| self.rest().starts_with(start));
        habit.into_iter().fold(error, |error, (_, help)| error.with_help(help))
    }

    /// The word or the single character that comes next; empty at a line's end.
    pub fn next_word(&self) -> Span {
        const SHOWN: usize = 40;
        let word = self.peek(|input| bare_text(true, input)).filter(|word| !word.is_empty());
        let length = match word {
            Some(word) => word.chars().take(SHOWN).map(char::len_utf8).sum(),
            None => self.next_char().filter(|c| *c != '\n').map_or(0, char::len_utf8),
        };
        self.at..self.at + length
    }
}
