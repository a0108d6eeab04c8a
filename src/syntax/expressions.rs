//! Expressions, by precedence climbing.

use nom::character::complete::char;

use super::ast::{Expr, ExprKind, Level, Literal, Name, Operator};
use super::names::Arity;
use super::numbers;
use super::parser::{Expected, Parser, Role};
use super::spelling::nearest;
use super::tokens::{self, DOUBLE_QUOTES, field, function_name, keyword, operator};
use crate::error::{Error, Result};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.tighter_than(Level::Any)
    }

    fn tighter_than(&mut self, level: Level) -> Result<Expr> {
        let first = self.operand()?;
        self.chain(first, level)
    }

    /// The operators after `first` that bind more tightly than `level`, with their operands.
    pub(super) fn chain(&mut self, first: Expr, level: Level) -> Result<Expr> {
        let mut links = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            let Some(found) = self.peek(operator).filter(|found| found.level() > level) else { break };
            self.eat_as(Role::Operator, operator);
            self.continue_after(self.since(start), Expected::Operand)?;
            let right = match found {
                Operator::Power => self.nested(self.setting, |parser| parser.tighter_than(Level::Product))?,
                _ => self.tighter_than(found.level())?,
            };
            links.push((found, right));
        }
        let Some((_, last)) = links.last() else { return Ok(first) };
        Ok(Expr { span: first.span.start..last.span.end, kind: ExprKind::Chain(Box::new(first), links) })
    }

    /// A value with its prefixes, fields and indexes.
    pub(super) fn operand(&mut self) -> Result<Expr> {
        self.skip_blanks();
        self.expect(Expected::Operand);
        let start = self.at;
        let (wrap, level): (fn(Box<Expr>) -> ExprKind, _) =
            if self.eat_as(Role::Operator, keyword("not")).is_some() {
                (ExprKind::Not, Level::And)
            } else if self.eat_char('-') {
                (ExprKind::Negate, Level::Product)
            } else {
                let kind = self.primary()?;
                return self.accessed(self.node(start, kind));
            };
        self.continue_after(self.since(start), Expected::Operand)?;
        let inner = self.nested(self.setting, |parser| parser.tighter_than(level))?;
        Ok(Expr { span: start..inner.span.end, kind: wrap(Box::new(inner)) })
    }

    /// `value` with any `.field` and `[index]` that follow it.
    pub(super) fn accessed(&mut self, value: Expr) -> Result<Expr> {
        // A blank may have been skipped in looking for an operator or an `else`.
        let steps = if self.at == value.span.end { self.steps()? } else { Vec::new() };
        let start = value.span.start;
        Ok(if steps.is_empty() { value } else { self.node(start, ExprKind::Access(Box::new(value), steps)) })
    }

    pub(super) fn steps(&mut self) -> Result<Vec<Expr>> {
        let mut steps = Vec::new();
        loop {
            let start = self.at;
            if let Some(name) = self.eat(field) {
                steps.push(self.node(start, ExprKind::Word(name.into())));
            } else if self.next_char() == Some('[') {
                steps.push(self.bracketed(']', Self::expression)?);
            } else {
                return Ok(steps);
            }
        }
    }

    fn primary(&mut self) -> Result<ExprKind> {
        let start = self.at;
        if let Some(digits) = self.eat_as(Role::Number, tokens::number) {
            let number = numbers::quantity(digits).map(|number| ExprKind::Literal(Literal::Number(number)));
            let error = || self.fault(self.since(start), format!("`{digits}` is not a number"));
            return number.ok_or_else(|| error().with_help("text goes in double quotes"));
        }
        if let Some(name) = self.eat_as(Role::Variable, tokens::variable) {
            return self.variable(start, name);
        }
        if let Some(name) = self.peek(tokens::name) {
            return self.named(name);
        }
        match self.next_char() {
            // One stage keeps its brackets, so that `(a == b) == c` is not taken for a longer chain.
            Some('(') => Ok(ExprKind::Pipeline(vec![self.bracketed(')', Self::pipeline)?])),
            Some('[') => self.listed(']', Self::list_item).map(ExprKind::List),
            Some('{') => self.listed('}', Self::record_field).map(ExprKind::Record),
            Some(quote) if quote == '\'' || DOUBLE_QUOTES.contains(&quote) => self.string(),
            _ => Err(self.missing("a value")),
        }
    }

    /// The variable whose name has just been read.
    pub(super) fn variable(&mut self, start: usize, name: &str) -> Result<ExprKind> {
        match name {
            "script_dir" => Ok(ExprKind::Literal(Literal::text(self.script_dir()))),
            _ if self.knows_variable(name) => Ok(ExprKind::Variable(name.into())),
            "row" if self.setting.in_row => Ok(ExprKind::Row),
            _ => Err(self.locate(self.since(start), self.unknown_variable(name))),
        }
    }

    pub(super) fn unknown_variable(&self, name: &str) -> Error {
        Error::input(format!("unknown variable `${name}`")).with_help(
            match nearest(name, self.variable_names()) {
                Some(close) => format!("did you mean `${close}`?"),
                None if self.setting.in_row => format!("a column is written without `$`: `{name}`"),
                None => format!("set it first, with `let {name} = …` or `param {name}`"),
            },
        )
    }

    fn script_dir(&self) -> String {
        let file = self.files.last().and_then(|file| std::path::absolute(file).ok());
        file.as_deref()
            .and_then(|file| file.parent())
            .map_or(".".into(), |folder| folder.display().to_string())
    }

    /// What starts with the name that comes next.
    fn named(&mut self, name: &str) -> Result<ExprKind> {
        let start = self.at;
        let rules: [(_, fn(&mut Self) -> _); 3] =
            [("for", Self::for_loop), ("if", Self::conditional), ("try", Self::attempt)];
        if let Some((_, rule)) = rules.into_iter().find(|(word, _)| self.eat_keyword(word)) {
            return self.nested(self.setting, rule);
        }
        if let Some(literal) = Literal::keyword(name) {
            self.eat_as(Role::Number, tokens::name);
            return Ok(ExprKind::Literal(literal));
        }
        if self.peek(function_name).is_some() {
            return self.function_call(name);
        }
        if self.setting.in_row {
            self.eat(tokens::name);
            return Ok(ExprKind::Column(name.into()));
        }
        let help = if self.knows_variable(name) {
            format!("the variable is written `${name}`")
        } else if self.command(name).is_some() || self.definition(name).is_some() {
            format!("to use a command's value, put it in brackets: `({name} …)`")
        } else {
            format!("text goes in double quotes: \"{name}\"")
        };
        Err(self
            .fault(start..start + name.len(), format!("expected a value, found `{name}`"))
            .with_help(help))
    }

    fn function_call(&mut self, name: &str) -> Result<ExprKind> {
        let start = self.at;
        let (definition, function) = (self.definition(name), self.function(name));
        let Some(arity) = definition.or(function.map(|(_, arity)| arity)) else {
            return Err(self.unknown_function(name));
        };
        self.eat_as(Role::Command, tokens::name);
        let arguments = self.listed(')', Self::pipeline)?;
        match function.filter(|_| definition.is_none()) {
            Some((function, _)) => {
                self.check_arity(start, name, arity, &arguments)?;
                Ok(ExprKind::Function(function, arguments))
            }
            None => Ok(self.definition_call(start, name, arity, arguments)?.kind),
        }
    }

    pub(super) fn definition_call(
        &mut self,
        start: usize,
        name: &str,
        arity: Arity,
        arguments: Vec<Expr>,
    ) -> Result<Expr> {
        self.check_arity(start, name, arity, &arguments)?;
        Ok(self.node(start, ExprKind::Call(name.to_lowercase().into(), arguments)))
    }

    fn check_arity(&mut self, start: usize, name: &str, arity: Arity, arguments: &[Expr]) -> Result<()> {
        let Some(message) = arity.objection(name, arguments.len()) else { return Ok(()) };
        let cut_short =
            if self.setting.in_brackets && arguments.len() < arity.0 { self.left_open() } else { None };
        Err(cut_short.unwrap_or_else(|| self.fault(self.since(start), message)))
    }

    pub(super) fn unknown_function(&self, name: &str) -> Error {
        let known = self.environment.function_names().into_iter().chain(self.definition_names());
        let help = match nearest(name, known) {
            _ if self.command(name).is_some() => {
                format!("`{name}` is a command: `(… | {name})` or `({name} …)`")
            }
            Some(close) => format!("did you mean `{close}`?"),
            None => "`help functions` lists them".to_owned(),
        };
        self.fault(self.at..self.at + name.len(), format!("unknown function `{name}`")).with_help(help)
    }

    /// An expression, or a bare word as in `[bm25, cosine]`.
    fn list_item(&mut self) -> Result<Expr> {
        let is_word = |name| {
            !self.starts_operand(name) && !self.knows_variable(name) && self.peek(function_name).is_none()
        };
        if !self.setting.in_row && self.peek(tokens::name).is_some_and(is_word) {
            return self.bare_word(true);
        }
        self.expression()
    }

    fn record_field(&mut self) -> Result<(Name, Expr)> {
        let start = self.at;
        let name = match self.eat_as(Role::Option, tokens::name).or_else(|| self.eat(tokens::number)) {
            Some(name) => name.into(),
            None if self.at_string() => match self.string()? {
                ExprKind::Literal(Literal::Text(name)) => name,
                _ => return Err(self.fault(self.since(start), "a field's name cannot hold a variable")),
            },
            None => return Err(self.missing("a field's name")),
        };
        self.skip_blanks();
        if self.eat(char(':')).is_none() {
            return Err(self
                .missing("`:`")
                .with_help("this `{` opens a record, as in `{title: \"Cats\", year: 1998}`"));
        }
        Ok((name, self.expression()?))
    }
}
