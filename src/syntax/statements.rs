//! Statements and blocks.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use nom::character::complete::one_of;
use nom::combinator::opt;
use nom::sequence::preceded;

use super::ast::{
    Assertion, Block, Definition, Expr, ExprKind, Literal, Name, Operator, Script, Statement, StatementKind,
};
use super::parser::{Expected, Parser, Role, Setting};
use super::signature::{Kind, Param};
use super::tokens::{self, KEYWORDS, head};
use super::words::expand_home;
use crate::error::{Error, Result, Source};

const SOURCE_PATH: Param = Param::new("PATH", Kind::Path, "");

impl Parser<'_> {
    pub(super) fn script(&mut self) -> Result<Script> {
        let statements = self.statements()?;
        if let Some(bracket) = self.next_char() {
            return Err(self.fault(self.at..self.at + 1, format!("this `{bracket}` closes nothing")));
        }
        Ok(Script { source: self.source.clone(), statements })
    }

    /// Up to a closing bracket or the end.
    fn statements(&mut self) -> Result<Block> {
        let mut statements = Vec::new();
        loop {
            self.skip_lines();
            if self.eat_char(';') {
                continue;
            }
            self.expect(Expected::Command);
            if self.next_char().is_none_or(|c| ")]}".contains(c)) {
                return Ok(statements);
            }
            statements.push(self.statement()?);
            self.skip_blanks();
            if !self.at_stage_end() || self.next_char() == Some('|') {
                return Err(self.missing("the end of the statement"));
            }
        }
    }

    /// `{ … }`, in which `variables` are set.
    pub(super) fn block(&mut self, variables: &[&str]) -> Result<Block> {
        self.skip_blanks();
        if self.next_char() != Some('{') {
            return Err(self.missing("a block, `{ … }`"));
        }
        let added: Vec<_> =
            variables.iter().filter(|name| self.declared.variables.insert((**name).into())).collect();
        let block = self.bracketed('}', |parser| {
            parser.setting = Setting { in_brackets: false, in_block: true, ..parser.setting };
            parser.statements()
        })?;
        for name in added {
            self.declared.variables.shift_remove(*name);
        }
        Ok(block)
    }

    fn statement(&mut self) -> Result<Statement> {
        let start = self.at;
        let rule = match self.peek(head).map(str::to_ascii_lowercase).as_deref() {
            Some("let") => Some(Self::assignment as fn(&mut Self) -> _),
            Some("param") => Some(Self::parameter as _),
            Some("def") => Some(Self::def as _),
            Some("assert") => Some(Self::assertion as _),
            Some("source") => Some(Self::sourced as _),
            _ => None,
        };
        let kind = match rule {
            Some(rule) => {
                self.eat_as(Role::Keyword, head);
                self.skip_blanks();
                rule(self)?
            }
            None => StatementKind::Value(self.pipeline()?),
        };
        Ok(Statement { kind, span: self.since(start) })
    }

    /// The name that a `let`, `param`, `def` or `for` introduces. A `$` before it is forgiven.
    pub(super) fn new_variable(&mut self) -> Result<Name> {
        self.skip_blanks();
        let start = self.at;
        match self.eat_as(Role::Variable, preceded(opt(one_of("$")), tokens::name)) {
            Some("script_dir") => Err(self.fault(self.since(start), "`$script_dir` cannot be changed")),
            Some(name) => Ok(name.into()),
            None => Err(self.missing("a variable's name")),
        }
    }

    /// `NAME [= PIPELINE]`.
    fn declaration(&mut self) -> Result<(Name, Option<Expr>)> {
        let name = self.new_variable()?;
        self.skip_blanks();
        let value = self.eat_char('=').then(|| self.pipeline()).transpose()?;
        self.declared.variables.insert(name.clone());
        Ok((name, value))
    }

    fn assignment(&mut self) -> Result<StatementKind> {
        match self.declaration()? {
            (name, Some(value)) => Ok(StatementKind::Let(name, value)),
            (_, None) => Err(self.missing("`=`")),
        }
    }

    fn parameter(&mut self) -> Result<StatementKind> {
        if self.setting.in_block {
            return Err(self.fault(self.next_word(), "a `param` cannot stand inside a block"));
        }
        self.declaration().map(|(name, default)| StatementKind::Param(name, default))
    }

    fn def(&mut self) -> Result<StatementKind> {
        let span = self.next_word();
        let Some(name) = self.eat_as(Role::Command, tokens::name) else {
            return Err(self.missing("a name for the `def`"));
        };
        let name = Name::from(name.to_lowercase());
        if KEYWORDS.contains(&&*name) || Literal::keyword(&name).is_some() {
            return Err(self.fault(span, format!("`{name}` is reserved, so a `def` cannot take it")));
        }
        self.skip_blanks();
        let bracket = self.at;
        let parameters =
            if self.next_char() == Some('(') { self.listed(')', Self::new_variable)? } else { Vec::new() };
        let mut seen = foldhash::HashSet::default();
        if let Some(twice) = parameters.iter().find(|name| !seen.insert(*name)) {
            return Err(self.fault(self.since(bracket), format!("the parameter `{twice}` is named twice")));
        }
        self.declared.definitions.insert(name.clone(), parameters.len());

        let globals = self.declared.variables.len();
        let setting = Setting { in_definition: true, has_input: true, ..Setting::default() };
        let names: Vec<&str> = parameters.iter().map(|name| &**name).collect();
        let statements = self.nested(setting, |parser| parser.block(&names))?;
        self.declared.variables.truncate(globals);
        let body = Script { source: self.source.clone(), statements };
        Ok(StatementKind::Def(Rc::new(Definition { name, parameters, body })))
    }

    fn assertion(&mut self) -> Result<StatementKind> {
        let test = self.expression()?;
        let within = self.eat_keyword("within").then(|| self.expression()).transpose()?;
        let is_equation = matches!(&test.kind, ExprKind::Chain(_, links) if matches!(links.last(), Some((Operator::Equal, _))));
        if within.is_some() && !is_equation {
            let error = self.fault(test.span, "`within` needs an equation before it");
            return Err(error.with_help("write `assert A == B within 1e-9`"));
        }
        let message = self.eat_keyword("else").then(|| self.expression()).transpose()?;
        Ok(StatementKind::Assert(Box::new(Assertion { test, within, message })))
    }

    /// The file is read now, so that its names are known and its typos found before anything runs.
    fn sourced(&mut self) -> Result<StatementKind> {
        let word = self.word(&SOURCE_PATH)?;
        let (ExprKind::Word(written) | ExprKind::Literal(Literal::Text(written))) = &word.kind else {
            let error = self.fault(word.span, "`source` takes a literal path");
            return Err(error.with_help("it is relative to the file that holds the `source`"));
        };
        let folder = self.files.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let path = folder.join(expand_home(written));
        let same_file = |file: &PathBuf| {
            file.canonicalize().is_ok_and(|file| path.canonicalize().is_ok_and(|it| it == file))
        };
        let text = match self.files.iter().any(same_file) {
            true => Err(Error::input(format!("{} sources itself", path.display()))),
            false => self.environment.read(&path),
        };
        let text = text.map_err(|error| self.locate(word.span.clone(), error))?;
        let source = Arc::new(Source { name: path.display().to_string(), text, first_line: 1 });
        let files = [self.files, &[path]].concat();
        self.nested(self.setting, |outer| {
            let mut parser = Parser::new(&source, &files, outer.environment, outer.declared);
            (parser.depth, parser.setting) = (outer.depth, outer.setting);
            parser.script().map(StatementKind::Source)
        })
    }
}
