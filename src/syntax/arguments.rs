//! What follows a command's name, read by the shape that its signature gives.

use nom::character::complete::{char, one_of};

use super::ast::{Argument, Expr, ExprKind, Invocation, Literal, Slot, Span};
use super::parser::{Expected, Parser, Role, Setting};
use super::signature::{Given, Kind, Param, Signature, flag};
use super::spelling::advice;
use super::tokens::{self, bare_text, blanks, head, option_name};
use crate::error::Result;
use crate::query::{self, Dialect, Lexeme};

const ANY_VALUE: Param = Param::new("the argument", Kind::Value, "");
const ANY_TEXT: Param = Param::new("the value", Kind::Text, "");

impl Parser<'_> {
    pub(super) fn definition_arguments(&mut self) -> Result<Vec<Expr>> {
        if self.next_char() == Some('(') {
            return self.listed(')', Self::pipeline);
        }
        let mut arguments = Vec::new();
        while self.another_argument(arguments.is_empty())? {
            let word = self.word(&ANY_VALUE)?;
            arguments.push(self.read_as(&ANY_VALUE, word)?);
        }
        Ok(arguments)
    }

    /// Moves to the next argument, if there is one.
    fn another_argument(&mut self, is_first: bool) -> Result<bool> {
        let apart = self.text[..self.at].ends_with(|c: char| c.is_whitespace() || c == ',')
            || self.next_char().is_some_and(|c| c.is_whitespace() || c == '{');
        if !(is_first || apart || self.at_stage_end()) {
            let error = self.missing("a blank after the argument");
            return Err(error.with_help("put a whole expression in brackets, and a whole text in quotes"));
        }
        self.skip_blanks();
        Ok(!self.at_stage_end())
    }

    pub(super) fn invocation(&mut self, command: usize, start: usize) -> Result<Invocation> {
        let signature = self.environment.commands()[command];
        let (mut arguments, mut words) = (Vec::new(), Vec::new());
        loop {
            // A guess that is only wrong after an optional argument, and all of those are read alike.
            let last_if_many = signature.arguments.last().filter(|param| param.many);
            let next = signature.arguments.get(words.len()).or(last_if_many);
            if let Some(param) = next.filter(|param| matches!(param.kind, Kind::Query | Kind::PerRow)) {
                self.skip_blanks();
                if matches!(param.kind, Kind::Query) || !self.at_stage_end() {
                    words.push(if matches!(param.kind, Kind::Query) {
                        self.query()?
                    } else {
                        self.per_row(Self::expression)?
                    });
                }
                self.expect(Expected::Operand);
                break;
            }
            if next.is_some_and(|param| matches!(param.kind, Kind::Column))
                && !words.is_empty()
                && !self.setting.in_list
            {
                self.eat((blanks, char(',')));
            }
            if !self.another_argument(words.is_empty() && arguments.is_empty())? {
                self.expect(Expected::Argument(signature, next));
                break;
            }
            match self.option(signature, &arguments)? {
                Some(option) => arguments.push(option),
                None => words.push(self.argument(signature, next)?),
            }
        }
        arguments.extend(self.bind(signature, start, words)?);
        arguments.sort_by_key(|argument| argument.value.span.start);
        let written = |name: &str| {
            arguments.iter().find(|it| matches!(it.slot, Slot::Declared(param) if param.name == name))
        };
        let given = |name: &str| match written(name).map(|argument| &argument.value.kind) {
            Some(ExprKind::Literal(Literal::Text(text))) => Given::Text(text.to_string()),
            Some(ExprKind::Record(fields)) => {
                Given::Record(fields.iter().map(|(name, _)| name.to_string()).collect())
            }
            Some(_) => Given::Other,
            None => Given::No,
        };
        if let Err((name, error)) = (signature.check)(&given) {
            return Err(
                self.locate(written(name).map_or(self.since(start), |it| it.value.span.clone()), error)
            );
        }
        Ok(Invocation { command, arguments })
    }

    fn argument(&mut self, signature: &'static Signature, param: Option<&'static Param>) -> Result<Expr> {
        let start = self.at;
        if let Some(Kind::Block(variables)) = signature.arguments.last().map(|param| param.kind)
            && self.next_char() == Some('{')
        {
            let block = self.block(variables)?;
            return Ok(self.node(start, ExprKind::Block(block)));
        }
        match param {
            Some(param @ Param { kind: Kind::Statement(names), .. }) => {
                let listed = |name: &&str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
                let Some(name) = self.peek(head).filter(listed) else {
                    return Err(self.locate(
                        self.next_word(),
                        param.refusal(&format!("`{}`", &self.text[self.next_word()])),
                    ));
                };
                let command = self.command(name).ok_or_else(|| self.unknown_command(false))?;
                self.eat_as(Role::Command, head);
                self.refuse_late_option(signature)?;
                let invocation = self.nested(self.setting, |parser| parser.invocation(command, start))?;
                Ok(self.node(start, ExprKind::Command(invocation)))
            }
            _ => self.word(param.unwrap_or(&ANY_TEXT)),
        }
    }

    /// After the statement that `explain` takes, an option of its own would pass for a word of a query.
    fn refuse_late_option(&self, signature: &Signature) -> Result<()> {
        let tokens = query::lex(self.rest(), Dialect::Script);
        let words = tokens.into_iter().filter_map(|(span, lexeme)| match lexeme {
            Lexeme::Word(word) if self.rest()[..span.start].ends_with(char::is_whitespace) => {
                Some((span, word))
            }
            _ => None,
        });
        let late = words
            .take_while(|(_, word)| !word.starts_with('\''))
            .find(|(_, word)| word.split_once('=').is_some_and(|(name, _)| signature.option(name).is_some()));
        let Some((span, word)) = late else { return Ok(()) };
        let error = self.fault(
            self.at + span.start..self.at + span.end,
            format!("the options of `{}` come first", signature.name),
        );
        Err(error.with_help(format!("write `{} {word} …`", signature.name)))
    }

    /// `name=value` or `name value`, if one comes next.
    fn option(&mut self, signature: &'static Signature, earlier: &[Argument]) -> Result<Option<Argument>> {
        let start = self.at;
        let assigned = self.peek(option_name);
        let Some(name) = assigned.or_else(|| self.peek(head)) else { return Ok(None) };
        let span = start..start + name.len();
        let declared = signature.option(name);
        let slot = match (declared, signature.free_names) {
            (Some(option), _) => Slot::Declared(option),
            (None, Some(_)) if assigned.is_some() => Slot::Free(name.into()),
            // Where there are no options at all, `a=b` can only be text.
            (None, _) if assigned.is_none() || signature.options.is_empty() => return Ok(None),
            (None, _) => {
                self.mark(span.clone(), Role::Unknown);
                let known: Vec<_> = signature.options.iter().map(|option| option.name).collect();
                let error = self.fault(span, format!("`{}` has no option `{name}`", signature.name));
                return Err(error.with_help(advice(name, "options", &known)));
            }
        };
        if earlier.iter().any(|argument| argument.slot.clashes_with(&slot)) {
            return Err(self.fault(span, format!("`{name}` is given twice")));
        }
        self.eat_as(Role::Option, tokens::name);
        let name_end = self.at;
        if assigned.is_some() {
            self.eat((blanks, char('=')));
        }
        self.skip_blanks();
        let value = match (declared, signature.free_names) {
            (Some(option), _)
                if assigned.is_none() && matches!(option.kind, Kind::Flag) && !self.at_flag_value() =>
            {
                Expr { kind: ExprKind::Literal(Literal::Bool(true)), span }
            }
            (Some(option), _) => self.option_value(option, start..name_end)?,
            (None, Some(Kind::PerRow)) => self.per_row(Self::operand)?,
            (None, Some(Kind::Pipeline)) => {
                self.nested(Setting { in_row: false, has_input: true, ..self.setting }, Self::operand)?
            }
            (None, kind) => {
                let word = self.word(&ANY_TEXT)?;
                self.read_as(&Param { kind: kind.unwrap_or(Kind::Text), ..ANY_TEXT }, word)?
            }
        };
        Ok(Some(Argument { slot, value }))
    }

    fn at_flag_value(&self) -> bool {
        self.peek(|input| bare_text(true, input)).and_then(flag).is_some()
            || self.peek(one_of("$(")).is_some()
    }

    fn option_value(&mut self, option: &'static Param, name: Span) -> Result<Expr> {
        // After `name= `, a further `name=` is the next option and not this one's value.
        let skipped = self.text[..self.at].ends_with(char::is_whitespace) && self.peek(option_name).is_some();
        if self.at_stage_end() || skipped {
            self.expect(Expected::Value(option));
            let cut_short = if self.setting.in_brackets { self.left_open() } else { None };
            let error = self
                .fault(name, format!("the option `{}` needs a value: {}", option.name, option.describe()));
            let help = format!("to use the word itself, quote it: \"{}\"", option.name);
            return Err(cut_short.unwrap_or(error.with_help(help)));
        }
        let word = self.word(option)?;
        self.read_as(option, word)
    }

    fn per_row(&mut self, rule: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.nested(Setting { in_row: true, ..self.setting }, rule)
    }
}

impl Slot {
    fn clashes_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Declared(one), Self::Declared(other)) => one.name == other.name && !one.many,
            (Self::Free(one), Self::Free(other)) => one == other,
            _ => false,
        }
    }
}
