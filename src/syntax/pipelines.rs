//! Pipelines and their stages, and the `for`, `if` and `try` that may start one.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till};
use nom::character::complete::{char, multispace0, one_of};
use nom::combinator::{cond, not, recognize};
use nom::sequence::{preceded, separated_pair};

use super::ast::{Expr, ExprKind, Literal, Operator};
use super::parser::{Expected, Parser, Role, Setting};
use super::signature::Input;
use super::spelling::nearest_command;
use super::tokens::{self, KEYWORDS, blanks, function_name, head, operator};
use crate::error::{Error, Result};

impl Parser<'_> {
    pub(super) fn pipeline(&mut self) -> Result<Expr> {
        self.skip_blanks();
        let start = self.at;
        let mut stages = vec![self.first_stage()?];
        loop {
            self.skip_blanks();
            let bar = self.at;
            if self.rest().starts_with("||") {
                return Err(self.fault(bar..bar + 2, "`||` is no operator").with_help("write `or`"));
            }
            if self.eat_as(Role::Operator, char('|')).is_none() {
                break;
            }
            self.continue_after(bar..bar + 1, Expected::Command)?;
            stages.push(self.piped_stage()?);
        }
        Ok(match <[Expr; 1]>::try_from(stages) {
            Ok([only]) => only,
            Err(stages) => self.node(start, ExprKind::Pipeline(stages)),
        })
    }

    fn first_stage(&mut self) -> Result<Expr> {
        self.expect(Expected::Command);
        let start = self.at;
        let Some(name) = self.peek(tokens::name) else { return self.expression() };
        if self.starts_operand(name) {
            return self.expression();
        }
        let is_command =
            self.peek(head).is_some() && (self.definition(name).is_some() || self.command(name).is_some());
        match (is_command, self.setting.in_row) {
            (false, false) => Err(self.unknown_command(true)),
            (false, true) => self.expression(),
            (true, true) if self.operator_follows_name() || self.rest()[name.len()..].starts_with('[') => {
                self.expression()
            }
            (true, true) if self.peek((tokens::name, blanks, one_of(")|,"))).is_some() => {
                // `(rank)` is most likely the column, so it is no fault if the command would lack an argument.
                let command =
                    self.nested(Setting { has_input: true, ..self.setting }, |parser| parser.call(false));
                self.at = start + name.len();
                let name = name.into();
                Ok(self.node(
                    start,
                    command.map_or(ExprKind::Column(name), |command| {
                        ExprKind::ColumnOr(self.text[start..self.at].into(), Box::new(command))
                    }),
                ))
            }
            (true, _) => self.call(false),
        }
    }

    fn piped_stage(&mut self) -> Result<Expr> {
        match self.peek(head) {
            Some(name) if self.definition(name).is_some() || self.command(name).is_some() => self.call(true),
            Some(_) => Err(self.unknown_command(false)),
            None => Err(self.missing("a command")),
        }
    }

    /// Whether the name that comes next starts an expression wherever it stands.
    pub(super) fn starts_operand(&self, name: &str) -> bool {
        let is_call = self.peek(function_name).is_some()
            && (self.function(name).is_some() || self.definition(name).is_some());
        is_call
            || Literal::keyword(name).is_some()
            || ["not", "for", "if", "try"].iter().any(|word| word.eq_ignore_ascii_case(name))
    }

    /// Tells the column in `(rank < 5)` from the command in `(find -fish)` or `(terms * | count)`.
    fn operator_follows_name(&self) -> bool {
        match self.peek((preceded(tokens::name, blanks), operator, blanks, not(one_of("|)")))) {
            Some((
                _,
                Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Range,
                "",
                (),
            )) => false,
            found => found.is_some(),
        }
    }

    /// A `def` or a command, by the name that comes next.
    pub(super) fn call(&mut self, piped: bool) -> Result<Expr> {
        let start = self.at;
        let name = self.peek(head).unwrap_or_default();
        if let Some(arity) = self.definition(name) {
            self.eat_as(Role::Command, head);
            let arguments = self.definition_arguments()?;
            return self.definition_call(start, name, arity, arguments);
        }
        let two_words = self.peek(separated_pair(head, blanks, head));
        let longer = two_words.and_then(|(first, second)| self.command(&format!("{first} {second}")));
        let command = longer.or_else(|| self.command(name)).ok_or_else(|| self.unknown_command(false))?;
        self.eat_as(Role::Command, (head, cond(longer.is_some(), (blanks, head))));
        let signature = self.environment.commands()[command];
        if piped && signature.input == Input::None {
            let error = self.fault(self.since(start), format!("`{}` takes no piped value", signature.name));
            return Err(error.with_help("to run one statement after another, separate them with `;`"));
        }
        let name_span = self.since(start);
        let invocation = self.invocation(command, start)?;
        if !piped && signature.input == Input::Required && !self.setting.has_input {
            return Err(self.locate(name_span, signature.lacks_input()));
        }
        Ok(self.node(start, ExprKind::Command(invocation)))
    }

    pub(super) fn unknown_command(&mut self, could_be_query: bool) -> Error {
        let span = self.peek(function_name).map_or(self.next_word(), |name| self.at..self.at + name.len());
        let word = &self.text[span.clone()];
        self.mark(span.clone(), Role::Unknown);
        if word.eq_ignore_ascii_case("else") {
            return self
                .fault(span, "this `else` follows no `if`")
                .with_help("put it on the line of the `}` before it");
        }
        if KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word)) {
            return self
                .fault(span, format!("`{word}` cannot stand here"))
                .with_help("start a new statement with it");
        }
        let commands = self.environment.commands().iter().map(|command| command.name);
        let close =
            nearest_command(word, commands.chain(KEYWORDS.iter().copied()).chain(self.definition_names()));
        let assigns = self.peek((tokens::name, blanks, char('='), not(char('=')))).is_some();
        let help = match close {
            _ if assigns => {
                format!("to set a variable, write `let {} = …`", word.split('=').next().unwrap_or(word))
            }
            None if self.peek(function_name).is_some() => return self.unknown_function(word),
            _ if self.peek(tokens::name).is_some_and(|name| self.knows_variable(name)) => {
                format!("the variable is written `${word}`")
            }
            _ if ["break", "continue", "return", "while"].contains(&word) => {
                format!(
                    "there is no `{word}`: use `for` and `if`; a block's value is that of its last statement"
                )
            }
            Some(close) => format!("did you mean `{close}`?"),
            None if self.function(word).is_some() => format!("the function is written `{word}(…)`"),
            None if could_be_query => {
                "to search, write `find` before it, or pipe queries to `wiq --queries find`".to_owned()
            }
            None => "`help` lists the commands".to_owned(),
        };
        self.fault(span, format!("unknown command `{word}`")).with_help(help)
    }

    pub(super) fn for_loop(&mut self) -> Result<ExprKind> {
        let variable = self.new_variable()?;
        if !self.eat_keyword("in") {
            return Err(self.missing("`in`"));
        }
        let items = self.expression()?;
        let body = self.block(&[&variable])?;
        Ok(ExprKind::For(variable, Box::new(items), body))
    }

    pub(super) fn conditional(&mut self) -> Result<ExprKind> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.expression()?, self.block(&[])?));
            if !self.eat_keyword("else") {
                return Ok(ExprKind::If(branches, Vec::new()));
            }
            if !self.eat_keyword("if") {
                return Ok(ExprKind::If(branches, self.block(&[])?));
            }
        }
    }

    pub(super) fn attempt(&mut self) -> Result<ExprKind> {
        self.skip_blanks();
        let start = self.at;
        let key = alt((tokens::name, recognize((char('"'), take_till(|c| c == '"'), char('"')))));
        let record = (char('{'), multispace0, alt((tag("}"), recognize((key, blanks, char(':'))))));
        let tried = if self.next_char() == Some('{') && self.peek(record).is_none() {
            let block = self.block(&[])?;
            self.node(start, ExprKind::Block(block))
        } else {
            self.first_stage()?
        };
        Ok(ExprKind::Try(Box::new(tried)))
    }
}
