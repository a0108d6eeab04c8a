//! The smallest pieces of a script, as nom parsers that know nothing of their surroundings.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_till1, take_while, take_while1};
use nom::character::complete::{char, digit1, one_of, satisfy};
use nom::combinator::{eof, not, opt, peek, recognize, value};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::ast::Operator;

pub(super) type Token<'a, T = &'a str> = IResult<&'a str, T, ()>;

/// The words that start a statement or a part of one, and that no `def` may take.
pub(crate) const KEYWORDS: &[&str] = &["let", "param", "def", "for", "if", "else", "try", "assert", "source"];

pub(super) const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` could name a variable.
pub(crate) fn is_name(text: &str) -> bool {
    matches!(name(text), Ok(("", _)))
}

pub(super) fn name(input: &str) -> Token<'_> {
    recognize((satisfy(|c| c.is_alphabetic() || c == '_'), take_while(is_name_char))).parse(input)
}

/// A name that is a whole word: `docs`, but not `docs.html`.
pub(super) fn head(input: &str) -> Token<'_> {
    let boundary = satisfy(|c| ends_word(c) || "([{$".contains(c));
    terminated(name, peek(alt((eof, recognize(boundary))))).parse(input)
}

pub(super) fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = ()> {
    terminated(tag_no_case(word), not(satisfy(is_name_char)))
}

pub(super) fn variable(input: &str) -> Token<'_> {
    preceded(char('$'), name).parse(input)
}

pub(super) fn field(input: &str) -> Token<'_> {
    preceded(char('.'), name).parse(input)
}

/// The `name=` of an option.
pub(super) fn option_name(input: &str) -> Token<'_> {
    terminated(name, (blanks, char('='), not(char('=')))).parse(input)
}

/// The `name(` of a function.
pub(super) fn function_name(input: &str) -> Token<'_> {
    terminated(name, peek(char('('))).parse(input)
}

/// With its unit, if it has one. The dots of `1..5` are no part of it.
pub(super) fn number(input: &str) -> Token<'_> {
    let digits = || (digit1, take_while(|c: char| c.is_ascii_digit() || c == '_'));
    let mantissa = alt((recognize((digits(), opt((char('.'), digits())))), recognize((char('.'), digits()))));
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    recognize((mantissa, opt(exponent), take_while(is_name_char))).parse(input)
}

pub(super) fn operator(input: &str) -> Token<'_, Operator> {
    let mut not_in = value(Operator::NotIn, (keyword("not"), blanks, keyword("in")));
    let spelled = |&(text, operator): &(&'static str, Operator)| {
        let wordy = text.starts_with(char::is_alphabetic);
        let matched = if wordy { keyword(text).parse(input) } else { tag(text).parse(input) };
        matched.ok().map(|(rest, _)| (rest, operator))
    };
    Operator::SPELLINGS.iter().find_map(spelled).map_or_else(|| not_in.parse(input), Ok)
}

pub(super) fn blanks(input: &str) -> Token<'_> {
    take_while(|c: char| (c.is_whitespace() && c != '\n') || c == '\u{feff}').parse(input)
}

pub(super) fn rest_of_line(input: &str) -> Token<'_> {
    take_till(|c| c == '\n').parse(input)
}

pub(super) fn single_quoted(input: &str) -> Token<'_> {
    delimited(char('\''), take_till(|c| c == '\'' || c == '\n'), char('\'')).parse(input)
}

/// A stretch of a double-quoted string up to its next interpolation, with escapes resolved.
pub(super) fn quoted_text<'a>(closers: &[char], input: &'a str) -> Token<'a> {
    let escape = alt((tag("\""), tag("\\"), tag("$"), value("\n", char('n')), value("\t", char('t'))));
    alt((
        take_till1(|c| c == '\\' || c == '$' || closers.contains(&c)),
        preceded(char('\\'), escape),
        tag("\\"),
        terminated(tag("$"), not(char('{'))),
    ))
    .parse(input)
}

pub(super) fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";|)]}".contains(c) || DOUBLE_QUOTES.contains(&c)
}

/// Unquoted text up to its next interpolation. A bracket that it closes again is text, as in `a[href]`.
pub(super) fn bare_text(commas_end_it: bool, input: &str) -> Token<'_> {
    let plain = |c: char| !(ends_word(c) || "([{$".contains(c) || (commas_end_it && c == ','));
    let inside = |c: char| !c.is_whitespace() && !";|()[]{}".contains(c);
    let bracketed = |open, close| recognize((char(open), take_while(inside), char(close)));
    let dollar = terminated(tag("$"), not(char('{')));
    let piece = alt((take_while1(plain), bracketed('(', ')'), bracketed('[', ']'), dollar));
    recognize(many0_count(piece)).parse(input)
}
