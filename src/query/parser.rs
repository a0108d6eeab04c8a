//! Tokens to a [`Query`]. Tightest first: fields, proximity, `NOT`, `AND`, `OR`.

use std::iter::Peekable;
use std::ops::Range;
use std::vec::IntoIter;

use super::lexer::{Lexeme, Lexer, Token, is_quote};
use super::{Dialect, MAX_LENGTH, MAX_NESTING, Parsed, Piece, Query, SyntaxError};

const BUILD_WITH_PARSE: &str = "build the query as text: `let q = parse \"${word}~1 /${k} dog\"; find $q`";

type Outcome<T> = Result<T, SyntaxError>;

/// Parses all of `text`, in which `$ # ; |` are ordinary punctuation.
pub(crate) fn parse(text: &str) -> Outcome<Parsed> {
    parse_as(text, Dialect::Plain)
}

/// Parses the query that the rest of a script starts with. It ends at `|`, `;`, a comment, the
/// line's end or a bracket that it did not open.
pub(crate) fn parse_in_script(rest: &str) -> Outcome<Parsed> {
    parse_as(rest, Dialect::Script)
}

fn parse_as(text: &str, dialect: Dialect) -> Outcome<Parsed> {
    let mut lexer = Lexer::new(text, dialect);
    let tokens = lexer.tokens();
    let length = tokens.last().map_or(0, |(span, _)| span.end);
    if length > MAX_LENGTH {
        let message = format!("the query is longer than the limit of {MAX_LENGTH} bytes");
        return Err(SyntaxError::new(0..0, message, "split it into several queries"));
    }
    let mut parser = Parser {
        text,
        dialect,
        foreign_operator: None,
        tokens: tokens.into_iter().peekable(),
        previous: 0..0,
        nesting: 0,
        brackets: 0,
        took_all_text: lexer.offset() == text.len(),
        ambiguous: false,
    };
    let query = parser.disjunction()?;
    if let Some((span, _)) = parser.tokens.next() {
        return Err(unopened(span));
    }
    let reading = || format!("engines differ on NOT beside OR; wiq reads this as {query}");
    let warnings =
        parser.ambiguous.then(reading).into_iter().chain(parser.foreign_operator.clone()).collect();
    Ok(Parsed { query, warnings, foreign_operator: parser.foreign_operator, length })
}

struct Parser<'a> {
    text: &'a str,
    dialect: Dialect,
    foreign_operator: Option<String>,
    tokens: Peekable<IntoIter<Token<'a>>>,
    /// The span of the last token taken.
    previous: Range<usize>,
    nesting: usize,
    brackets: usize,
    took_all_text: bool,
    ambiguous: bool,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> Option<&Lexeme<'a>> {
        self.tokens.peek().map(|(_, lexeme)| lexeme)
    }

    fn take_if(&mut self, wanted: impl Fn(&Lexeme<'a>) -> bool) -> Option<Lexeme<'a>> {
        let (span, lexeme) = self.tokens.next_if(|(_, lexeme)| wanted(lexeme))?;
        self.previous = span;
        Some(lexeme)
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Outcome<Query>) -> Outcome<Query> {
        if self.nesting == MAX_NESTING {
            let message = format!("the query is nested more than {MAX_NESTING} deep");
            return Err(SyntaxError::new(self.previous.clone(), message, "remove some brackets"));
        }
        self.nesting += 1;
        let query = rule(self);
        self.nesting -= 1;
        query
    }

    fn disjunction(&mut self) -> Outcome<Query> {
        let (first, mut subtracts) = self.conjunction()?;
        if self.peek() != Some(&Lexeme::Or) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.take_if(|lexeme| matches!(lexeme, Lexeme::Or)).is_some() {
            let (operand, operand_subtracts) = self.conjunction()?;
            subtracts |= operand_subtracts;
            operands.push(operand);
        }
        self.ambiguous |= subtracts;
        Ok(Query::Or(operands))
    }

    /// Also says whether it holds a binary `NOT`.
    fn conjunction(&mut self) -> Outcome<(Query, bool)> {
        let ends = |next: Option<&Lexeme<'_>>| matches!(next, None | Some(Lexeme::Or | Lexeme::Close));
        let first = self.negation()?;
        if ends(self.peek()) {
            return Ok((first, false));
        }
        let (mut operands, mut subtracts) = (Vec::with_capacity(4), false);
        operands.push(first);
        while !ends(self.peek()) {
            subtracts |= matches!(self.peek(), Some(Lexeme::Not | Lexeme::Minus));
            self.take_if(|lexeme| matches!(lexeme, Lexeme::And));
            operands.push(self.negation()?);
        }
        Ok((Query::And(operands), subtracts))
    }

    fn negation(&mut self) -> Outcome<Query> {
        match self.take_if(|lexeme| matches!(lexeme, Lexeme::Not | Lexeme::Minus)) {
            Some(_) => Ok(Query::Not(Box::new(self.nested(Self::negation)?))),
            None => self.proximity(),
        }
    }

    fn proximity(&mut self) -> Outcome<Query> {
        let mut left = self.operand()?;
        while let Some(Lexeme::Near(digits)) = self.take_if(|lexeme| matches!(lexeme, Lexeme::Near(_))) {
            let span = self.previous.clone();
            let Some(distance) = digits.parse().ok().filter(|&distance| distance > 0) else {
                let message = format!("a distance must be from 1 to {}", u32::MAX);
                return Err(SyntaxError::new(span, message, "neighbouring words are 1 apart"));
            };
            let right = self.operand()?;
            if !left.is_positional() || !right.is_positional() {
                return Err(SyntaxError::new(
                    span,
                    "each side of a proximity must be a word, a wildcard, a phrase, or an OR of those",
                    "write `a /3 b AND b /3 c` for a chain, and `title:(a /3 b)` for a field",
                ));
            }
            left = Query::Near { left: Box::new(left), right: Box::new(right), distance };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Outcome<Query> {
        let Some((span, lexeme)) = self.tokens.next() else { return Err(self.missing_operand()) };
        let before = std::mem::replace(&mut self.previous, span.clone());
        match lexeme {
            Lexeme::Word(word) => self.word(word, span, &before),
            Lexeme::Quoted { closed: false, .. } => {
                let quote = span.start..self.text.ceil_char_boundary(span.start + 1);
                let error = SyntaxError::new(quote, "this quote is never closed", "end the phrase with `\"`");
                Err(SyntaxError { unfinished: true, ..error })
            }
            Lexeme::Quoted { has_expression: true, .. } => Err(SyntaxError::new(
                span,
                "in a query, `${…}` holds only a variable and its fields",
                "put the value in a variable first, with `let`",
            )),
            Lexeme::Quoted { mut pieces, .. } => Ok(match pieces.as_mut_slice() {
                [Piece::Text(text)] => Query::Words(std::mem::take(text)),
                _ => Query::Template(pieces),
            }),
            Lexeme::Variable(variable) => match self.tokens.peek() {
                Some((next, Lexeme::Word(_) | Lexeme::Variable(_))) if next.start == span.end => {
                    Err(SyntaxError::new(
                        next.clone(),
                        "a variable must be a word of its own",
                        match self.text.as_bytes()[next.start] {
                            b'[' => "put the item in a variable first, with `let`",
                            b'~' | b':' => BUILD_WITH_PARSE,
                            _ => "to join it to other text, write \"${name}text\"",
                        },
                    ))
                }
                _ => Ok(Query::Variable(variable)),
            },
            Lexeme::Field(field) => {
                let negated = matches!(self.peek(), Some(Lexeme::Not | Lexeme::Minus));
                let inner = self.nested(if negated { Self::negation } else { Self::operand })?;
                Ok(Query::Field(field, Box::new(inner)))
            }
            Lexeme::Open => self.bracketed(span),
            Lexeme::Close if self.brackets == 0 && before.is_empty() => Err(unopened(span)),
            Lexeme::Close => {
                self.previous = before;
                Err(SyntaxError { unfinished: false, ..self.missing_operand() })
            }
            Lexeme::And | Lexeme::Or | Lexeme::Not | Lexeme::Minus | Lexeme::Near(_) => {
                let operator = &self.text[span.clone()];
                let help = format!("to search for the word itself, quote it: \"{operator}\"");
                Err(SyntaxError::new(span, format!("expected a word or a phrase, found `{operator}`"), help))
            }
        }
    }

    fn bracketed(&mut self, open: Range<usize>) -> Outcome<Query> {
        self.brackets += 1;
        let inner = self.nested(Self::disjunction)?;
        self.brackets -= 1;
        if self.take_if(|lexeme| matches!(lexeme, Lexeme::Close)).is_some() {
            return Ok(inner);
        }
        let error = SyntaxError::new(open, "this `(` is never closed", "add a `)`");
        Err(SyntaxError { unfinished: self.took_all_text, ..error })
    }

    fn word(&mut self, word: &str, span: Range<usize>, before: &Range<usize>) -> Outcome<Query> {
        if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Ok(Query::Words(word.to_owned()));
        }
        if self.dialect == Dialect::Script && has_variable_distance(word) {
            return Err(SyntaxError::new(span, "a distance cannot be a variable", BUILD_WITH_PARSE));
        }
        if let Some((symbol, name)) = foreign_operator(word) {
            self.foreign_operator
                .get_or_insert_with(|| format!("`{symbol}` is only punctuation; the operator is {name}"));
        }
        let Some((base, digits)) = split_edit_distance(word) else {
            return Ok(Query::Words(word.to_owned()));
        };
        if base.is_empty() {
            if before.end == span.start && self.text[..span.start].ends_with(is_quote) {
                let help = format!("for words near each other, write `a /{digits} b`");
                return Err(SyntaxError::new(span, "a phrase takes no edit distance", help));
            }
            return Ok(Query::Words(word.to_owned()));
        }
        match digits.parse() {
            _ if base.contains('*') => {
                Err(SyntaxError::new(span, "a wildcard takes no edit distance", "use `*` or `~`, not both"))
            }
            Ok(distance @ 0..=9) => Ok(Query::Fuzzy { word: base.to_owned(), distance }),
            _ => Err(SyntaxError::new(span, "an edit distance must be from 0 to 9", "1 or 2 is usual")),
        }
    }

    fn missing_operand(&self) -> SyntaxError {
        let span = self.previous.clone();
        let error = match &self.text[span.clone()] {
            "" => SyntaxError::new(span, "the query is empty", "give some words, such as `cat AND dog`"),
            "(" => SyntaxError::new(span, "nothing follows this `(`", "put a query between the brackets"),
            last => SyntaxError::new(
                span,
                format!("expected a word or a phrase after `{last}`"),
                format!("to search for the word itself, quote it: \"{last}\""),
            ),
        };
        SyntaxError { unfinished: self.brackets > 0 && self.took_all_text, ..error }
    }
}

fn unopened(span: Range<usize>) -> SyntaxError {
    SyntaxError::new(span, "this `)` closes nothing", "remove it, or add a `(`")
}

/// `/$k`, `NEAR/$k` or `colour~$k`.
pub(super) fn has_variable_distance(word: &str) -> bool {
    word.split_once('$').is_some_and(|(before, after)| {
        let is_operator = before == "/" || before.eq_ignore_ascii_case("near/") || before.ends_with('~');
        is_operator && after.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '{')
    })
}

/// An operator of logic or of a programming language, and wiq's name for it.
fn foreign_operator(word: &str) -> Option<(&'static str, &'static str)> {
    const INFIXES: [(&str, &str); 4] = [("&&", "AND"), ("∧", "AND"), ("||", "OR"), ("∨", "OR")];
    match word {
        "&" => Some(("&", "AND")),
        "|" => Some(("|", "OR")),
        _ if word.starts_with('¬') => Some(("¬", "NOT")),
        _ if word.strip_prefix('!').is_some_and(|rest| !rest.starts_with(['!', '='])) => Some(("!", "NOT")),
        _ => INFIXES.into_iter().find(|(symbol, _)| word.contains(symbol)),
    }
}

/// `colour~1` as `colour` and `1`.
pub(super) fn split_edit_distance(word: &str) -> Option<(&str, &str)> {
    let before_digits = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &word[before_digits.len()..];
    before_digits.strip_suffix('~').filter(|_| !digits.is_empty()).map(|base| (base, digits))
}
