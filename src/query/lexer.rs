//! Text to the tokens of a query. Lexing never fails, so a highlighter can use it on half-typed input.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while};
use nom::character::complete::{alpha1, char, digit1, one_of, satisfy};
use nom::combinator::{all_consuming, not, opt, recognize, value, verify};
use nom::multi::many0;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::{Dialect, Field, MAX_LENGTH, Piece, Variable};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Lexeme<'a> {
    Word(&'a str),
    Quoted {
        pieces: Vec<Piece>,
        closed: bool,
        /// It has a `${` that starts no variable.
        has_expression: bool,
    },
    Variable(Variable),
    Field(Field),
    And,
    Or,
    Not,
    /// The `-` of `-fish`.
    Minus,
    /// `/3` or `NEAR/3`, with its digits.
    Near(&'a str),
    Open,
    Close,
}

pub(crate) type Token<'a> = (Range<usize>, Lexeme<'a>);

/// The tokens of the query that `text` starts with. It stops soon after [`MAX_LENGTH`] bytes.
pub(crate) fn lex(text: &str, dialect: Dialect) -> Vec<Token<'_>> {
    Lexer::new(text, dialect).tokens()
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    rest: &'a str,
    dialect: Dialect,
    open_brackets: usize,
    /// `[` and `{` met inside words: their partners are text too, and end no enclosing block.
    open_in_words: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, rest: text, dialect, open_brackets: 0, open_in_words: 0 }
    }

    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    pub fn tokens(&mut self) -> Vec<Token<'a>> {
        let mut tokens: Vec<Token<'a>> = Vec::with_capacity(8);
        loop {
            self.skip_blanks();
            let start = self.offset();
            let glued_to = tokens.last().filter(|(span, _)| span.end == start).map(|(_, lexeme)| lexeme);
            let Some(lexeme) = self.lexeme(glued_to) else { return tokens };
            tokens.push((start..self.offset(), lexeme));
            if self.offset() > MAX_LENGTH {
                return tokens;
            }
        }
    }

    fn skip_blanks(&mut self) {
        let spans_lines = self.dialect == Dialect::Plain || self.open_brackets > 0;
        loop {
            self.rest =
                self.rest.trim_start_matches(|c: char| c.is_whitespace() && (spans_lines || c != '\n'));
            if !(spans_lines && self.at_comment()) {
                return;
            }
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
    }

    fn at_comment(&self) -> bool {
        let Some(after) = self.rest.strip_prefix('#').filter(|_| self.dialect == Dialect::Script) else {
            return false;
        };
        let starts_line = self.text[..self.offset()].trim_end_matches([' ', '\t']).ends_with('\n');
        starts_line || after.chars().next().is_none_or(char::is_whitespace)
    }

    fn lexeme(&mut self, glued_to: Option<&Lexeme<'a>>) -> Option<Lexeme<'a>> {
        let first = self.rest.chars().next()?;
        let in_script = self.dialect == Dialect::Script;
        match first {
            '(' => {
                self.open_brackets += 1;
                return Some(self.one_byte(Lexeme::Open));
            }
            ')' if in_script && self.open_brackets == 0 => return None,
            ')' => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
                return Some(self.one_byte(Lexeme::Close));
            }
            '#' if self.at_comment() => return None,
            '-' if starts_negation(&self.rest[1..]) => {
                if matches!(glued_to, None | Some(Lexeme::Open | Lexeme::Field(_))) {
                    return Some(self.one_byte(Lexeme::Minus));
                }
                // A hyphen, as in `f(x)-like`.
                self.rest = &self.rest[1..];
                return self.lexeme(glued_to);
            }
            '$' if in_script => {
                if let Ok((rest, variable)) = variable(self.rest) {
                    self.rest = rest;
                    return Some(Lexeme::Variable(variable));
                }
            }
            _ if is_quote(first) => return Some(self.quoted(first)),
            _ => {}
        }
        let word = &self.rest[..self.word_length()];
        if let Some(field) = field_prefix(word) {
            self.rest = &self.rest[field.name().len() + 1..];
            return Some(Lexeme::Field(field));
        }
        self.rest = &self.rest[word.len()..];
        match glued_to {
            _ if word.is_empty() => None,
            Some(Lexeme::Field(_)) if !self.rest.starts_with('(') => Some(Lexeme::Word(word)),
            _ => Some(operator(word).map_or(Lexeme::Word(word), |(_, operator)| operator)),
        }
    }

    fn one_byte(&mut self, lexeme: Lexeme<'a>) -> Lexeme<'a> {
        self.rest = &self.rest[1..];
        lexeme
    }

    fn word_length(&mut self) -> usize {
        let in_script = self.dialect == Dialect::Script;
        let mut chars = self.rest.char_indices();
        while let Some((at, c)) = chars.next() {
            match c {
                'a'..='z' => {}
                ':' if field_prefix(&self.rest[..=at]).is_some() && !self.rest[at + 1..].starts_with(':') => {
                    return at + 1;
                }
                '(' if self.rest[at + 1..].starts_with(')') => drop(chars.next()),
                '(' | ')' => return at,
                ';' | '|' if in_script => return at,
                '[' | '{' => self.open_in_words += 1,
                ']' | '}' if self.open_in_words > 0 => self.open_in_words -= 1,
                ']' | '}' if in_script && self.open_brackets == 0 => return at,
                _ if c.is_whitespace() || is_quote(c) => return at,
                _ => {}
            }
        }
        self.rest.len()
    }

    fn quoted(&mut self, opening: char) -> Lexeme<'a> {
        let mut rest = &self.rest[opening.len_utf8()..];
        let (mut pieces, mut text) = (Vec::new(), String::new());
        let (mut closed, mut has_expression) = (false, false);
        while let Some(c) = rest.chars().next().filter(|_| !closed) {
            if c == '\\'
                && let Ok((after, escaped)) = escape(rest)
            {
                text.push(escaped);
                rest = after;
            } else if self.dialect == Dialect::Script
                && rest.starts_with("${")
                && let Ok((after, variable)) = variable(rest)
            {
                pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Variable(variable)]);
                rest = after;
            } else {
                closed = is_quote(c);
                has_expression |= self.dialect == Dialect::Script && rest.starts_with("${");
                text.extend((!closed).then_some(c));
                rest = &rest[c.len_utf8()..];
            }
        }
        pieces.push(Piece::Text(text));
        self.rest = rest;
        Lexeme::Quoted { pieces, closed, has_expression }
    }
}

pub(crate) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

fn starts_negation(after_minus: &str) -> bool {
    after_minus.starts_with(|c: char| c.is_alphabetic() || is_quote(c) || c == '(' || c == '$')
}

/// The field that `word` is, colon included.
fn field_prefix(word: &str) -> Option<Field> {
    let name = word.strip_suffix(':')?;
    Field::ALL.into_iter().find(|field| field.name().eq_ignore_ascii_case(name))
}

fn operator(word: &str) -> IResult<&str, Lexeme<'_>> {
    // nom's `tag_no_case` folds Unicode, which is slow, and operators are ASCII.
    let keyword = |name: &'static str| verify(alpha1, move |word: &str| word.eq_ignore_ascii_case(name));
    all_consuming(alt((
        keyword("and").map(|_| Lexeme::And),
        keyword("or").map(|_| Lexeme::Or),
        keyword("not").map(|_| Lexeme::Not),
        preceded((opt(keyword("near")), char('/')), digit1).map(Lexeme::Near),
    )))
    .parse(word)
}

fn escape(input: &str) -> IResult<&str, char> {
    preceded(char('\\'), alt((value('\n', char('n')), value('\t', char('t')), one_of("\"\\$“”„"))))
        .parse(input)
}

fn name(input: &str) -> IResult<&str, String> {
    let start = (not(digit1), satisfy(|c| c.is_alphanumeric() || c == '_'));
    recognize((start, take_while(|c: char| c.is_alphanumeric() || c == '_'))).map(str::to_owned).parse(input)
}

fn variable(input: &str) -> IResult<&str, Variable> {
    let path = || (name, many0(preceded(char('.'), name))).map(|(name, fields)| Variable { name, fields });
    alt((delimited(tag("${"), path(), char('}')), preceded(char('$'), path()))).parse(input)
}
