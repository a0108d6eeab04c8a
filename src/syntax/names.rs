//! The names that a script may use.

use std::fmt;
use std::path::Path;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use nom::Parser as _;
use nom::branch::alt;
use nom::sequence::separated_pair;

use super::ast::Name;
use super::parser::Parser;
use super::signature::Signature;
use super::tokens::{self, blanks, keyword};
use crate::error::Result;

/// What exists before a script runs.
pub(crate) trait Environment {
    fn commands(&self) -> &[&'static Signature];
    /// The place of the function with this lower-case name, and its arity.
    fn function(&self, name: &str) -> Option<(usize, Arity)>;
    /// The number of parameters of the `def` with this lower-case name.
    fn definition(&self, name: &str) -> Option<usize>;
    fn has_variable(&self, name: &str) -> bool;
    fn function_names(&self) -> Vec<&str>;
    fn definition_names(&self) -> Vec<&str>;
    fn variable_names(&self) -> Vec<&str>;
    /// Reads a file for `source`.
    fn read(&self, path: &Path) -> Result<String>;
}

/// The least and the most arguments that something takes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arity(pub usize, pub usize);

impl Arity {
    pub const ANY: Self = Self(0, usize::MAX);

    /// Why `name` cannot take `given` arguments, if it cannot.
    pub fn objection(self, name: &str, given: usize) -> Option<String> {
        (!(self.0..=self.1).contains(&given)).then(|| format!("`{name}` takes {self}, not {given}"))
    }
}

impl fmt::Display for Arity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(1, 1) => write!(f, "1 argument"),
            Self(least, usize::MAX) => write!(f, "{least} or more arguments"),
            Self(least, most) if least == most => write!(f, "{least} arguments"),
            Self(least, most) if least + 1 == most => write!(f, "{least} or {most} arguments"),
            Self(least, most) => write!(f, "{least} to {most} arguments"),
        }
    }
}

/// The names that the text parsed so far will have made by the time that it has run.
#[derive(Debug, Default)]
pub(crate) struct Declared {
    pub(super) variables: IndexSet<Name, RandomState>,
    pub(super) definitions: IndexMap<Name, usize, RandomState>,
}

impl Declared {
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|name| &**name)
    }

    /// A guess, from the first words of each line, at what `text` declares. The body of a `def` runs
    /// later than it is read, so it may use names that are declared below it.
    pub(super) fn foreseen(text: &str) -> Self {
        let mut declared = Self::default();
        for line in text.split(['\n', ';']) {
            let introducer = alt((keyword("let"), keyword("param"), keyword("def")));
            match separated_pair(introducer, blanks, tokens::name).parse(line.trim_start()) {
                Ok((_, (word, name))) if word.eq_ignore_ascii_case("def") => {
                    declared.definitions.insert(name.to_lowercase().into(), 0);
                }
                // An indented `let` belongs to some block.
                Ok((_, (_, name))) if !line.starts_with("  ") && !line.starts_with('\t') => {
                    declared.variables.insert(name.into());
                }
                _ => {}
            }
        }
        declared
    }
}

impl Parser<'_> {
    fn foreseen(&self) -> Option<&Declared> {
        self.setting.in_definition.then(|| self.foreseen.get_or_init(|| Declared::foreseen(self.text)))
    }

    pub(super) fn knows_variable(&self, name: &str) -> bool {
        self.declared.variables.contains(name)
            || self.environment.has_variable(name)
            || (name == "in" && self.setting.has_input)
            || self.foreseen().is_some_and(|later| later.variables.contains(name))
    }

    pub(super) fn definition(&self, name: &str) -> Option<Arity> {
        let name = &*name.to_lowercase();
        let known =
            self.declared.definitions.get(name).copied().or_else(|| self.environment.definition(name));
        let later = || self.foreseen()?.definitions.get(name).map(|_| Arity::ANY);
        known.map(|count| Arity(count, count)).or_else(later)
    }

    pub(super) fn function(&self, name: &str) -> Option<(usize, Arity)> {
        self.environment.function(&name.to_lowercase())
    }

    pub(super) fn command(&self, name: &str) -> Option<usize> {
        self.environment.commands().iter().position(|command| command.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn variable_names(&self) -> Vec<&str> {
        let mut names = self.environment.variable_names();
        names.extend(self.declared.variables());
        names
    }

    pub(super) fn definition_names(&self) -> Vec<&str> {
        let mut names = self.environment.definition_names();
        names.extend(self.declared.definitions.keys().map(|name| &**name));
        names
    }
}
