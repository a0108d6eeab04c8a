//! The scripts' parser and syntax tree. It resolves every name, so a script that parses has no typo
//! in a command, an option or a variable. The REPL highlights and completes with the same parser.

mod arguments;
mod ast;
mod binding;
mod expressions;
mod names;
pub(crate) mod numbers;
mod parser;
mod pipelines;
mod queries;
mod signature;
mod spelling;
mod statements;
mod tokens;
mod words;

pub(crate) use ast::{
    Argument, Assertion, Block, Definition, Expr, ExprKind, Invocation, Literal, Name, Operator, QueryText,
    Script, Slot, Span, Statement, StatementKind,
};
pub(crate) use names::{Arity, Declared, Environment};
pub(crate) use parser::{Expected, Parse, Role, parse};
pub(crate) use signature::{Check, Given, Input, Kind, Param, Signature, flag};
pub(crate) use spelling::{advice, nearest, nearest_command, one_of};
pub(crate) use tokens::{KEYWORDS, is_name};
pub(crate) use words::expand_home;
