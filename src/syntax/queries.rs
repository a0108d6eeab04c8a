//! A Boolean query inside a script, and the slips that come of its being a language of its own.

use super::ast::{Expr, ExprKind, QueryText, Span};
use super::parser::{Expected, Parser, Role};
use super::tokens::blanks;
use crate::error::Result;
use crate::query::{self, Dialect, Lexeme};

impl Parser<'_> {
    pub(super) fn query(&mut self) -> Result<Expr> {
        let (start, rest) = (self.at, self.rest());
        let shift = |span: &Span| start + span.start..start + span.end;
        let tokens = query::lex(rest, Dialect::Script);
        for (span, lexeme) in &tokens {
            let role = match lexeme {
                Lexeme::Word(_) | Lexeme::Open | Lexeme::Close => continue,
                Lexeme::Quoted { .. } => Role::String,
                Lexeme::Variable(_) => Role::Variable,
                Lexeme::Field(_) => Role::Option,
                _ => Role::Operator,
            };
            self.mark(shift(span), role);
        }
        let end = tokens.last().map_or(0, |(span, _)| span.end);
        if matches!(blanks(&rest[end..]), Ok(("", _))) {
            self.expected.get_or_insert(Expected::Query);
        }
        let slip = bracketed_command(&tokens).map(|name| {
            format!(
                "in a query, `({name} …)` is words; for the command, write `let x = {name} …` and use `$x`"
            )
        });
        let parsed = query::parse_in_script(rest).map_err(|fault| {
            self.unfinished = fault.unfinished;
            let error = self.fault(shift(&fault.span), fault.message);
            slip.clone()
                .filter(|_| rest[end..].trim_start().starts_with('|'))
                .or(fault.help)
                .into_iter()
                .fold(error, crate::Error::with_help)
        })?;
        self.at += parsed.length;
        let is_known = |name: &str| self.knows_variable(name) || self.setting.in_row && name == "row";
        if let Some(unknown) = parsed.query.variables().iter().find(|it| !is_known(&it.name)) {
            let written =
                tokens.iter().find(|(_, lexeme)| matches!(lexeme, Lexeme::Variable(it) if it == *unknown));
            let span = written.map_or(self.since(start), |(span, _)| shift(span));
            let error = self.unknown_variable(&unknown.name);
            let as_column = format!("in a query, a column is written `$row.{}`", unknown.name);
            return Err(
                self.locate(span, if self.setting.in_row { error.with_help(as_column) } else { error })
            );
        }
        let text =
            QueryText { query: parsed.query, warnings: parsed.warnings.into_iter().chain(slip).collect() };
        Ok(self.node(start, ExprKind::Query(Box::new(text))))
    }
}

/// The command that the user seems to have put in brackets, as one does outside a query.
/// `(query expansion)` and `(rank fusion)` are likelier meant as words.
fn bracketed_command<'a>(tokens: &[(Span, Lexeme<'a>)]) -> Option<&'a str> {
    let lexeme = |at: usize| tokens.get(at).map(|(_, lexeme)| lexeme);
    (0..tokens.len()).find_map(|at| match (lexeme(at)?, lexeme(at + 1)?, lexeme(at + 2)) {
        (Lexeme::Open, Lexeme::Word(name @ "find"), Some(Lexeme::Word(_)))
        | (
            Lexeme::Open,
            Lexeme::Word(name @ ("find" | "docs" | "rank" | "parse" | "query")),
            None | Some(Lexeme::Variable(_) | Lexeme::Quoted { .. }),
        ) => Some(*name),
        _ => None,
    })
}
