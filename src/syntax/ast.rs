//! A parsed script. Chains are lists, not left-leaning trees, so that only brackets make it deep.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::numbers;
use super::signature::Param;
use crate::error::Source;
use crate::query::Query;

/// Byte offsets in a `Source`.
pub(crate) type Span = Range<usize>;
pub(crate) type Name = Rc<str>;

#[derive(Debug)]
pub(crate) struct Script {
    pub source: Arc<Source>,
    pub statements: Block,
}

pub(crate) type Block = Vec<Statement>;

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Let(Name, Expr),
    Param(Name, Option<Expr>),
    Def(Rc<Definition>),
    Assert(Box<Assertion>),
    Source(Script),
    Value(Expr),
}

#[derive(Debug)]
pub(crate) struct Definition {
    /// In lower case.
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Script,
}

#[derive(Debug)]
pub(crate) struct Assertion {
    pub test: Expr,
    pub within: Option<Expr>,
    pub message: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Literal(Literal),
    /// Unquoted text. It is a string, unless the parameter that it fills reads it otherwise.
    Word(Name),
    /// Pieces joined into one string.
    Joined(Vec<Expr>),
    Variable(Name),
    /// `$name.csv` as a path: a field if the variable has fields, and otherwise more text.
    PathVariable(Name, Vec<Expr>),
    Column(Name),
    /// `$row`: all the columns, as a record.
    Row,
    /// A name that is a column if the row has one, and otherwise this command or word.
    ColumnOr(Name, Box<Expr>),
    List(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    /// A value, then the fields and indexes to follow in it.
    Access(Box<Expr>, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Applied from left to right.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    /// By its place in the vocabulary.
    Function(usize, Vec<Expr>),
    /// A use of a `def`.
    Call(Name, Vec<Expr>),
    Command(Invocation),
    Query(Box<QueryText>),
    Block(Block),
    Pipeline(Vec<Expr>),
    For(Name, Box<Expr>, Block),
    /// The conditions with their blocks, then the `else` block.
    If(Vec<(Expr, Block)>, Block),
    Try(Box<Expr>),
}

#[derive(Debug)]
pub(crate) struct QueryText {
    pub query: Query,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Invocation {
    /// Its place in the vocabulary.
    pub command: usize,
    /// In the order written.
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub(crate) struct Argument {
    pub slot: Slot,
    pub value: Expr,
}

/// What an argument fills.
#[derive(Debug, Clone)]
pub(crate) enum Slot {
    Declared(&'static Param),
    Free(Name),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Literal {
    Null,
    Bool(bool),
    Number(f64),
    Text(Name),
}

impl Literal {
    pub fn text(text: impl Into<Name>) -> Self {
        Self::Text(text.into())
    }

    pub fn keyword(word: &str) -> Option<Self> {
        let keywords = [("null", Self::Null), ("true", Self::Bool(true)), ("false", Self::Bool(false))];
        keywords.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, literal)| literal)
    }

    /// What a bare word means where any value may stand.
    pub fn of_word(word: &str) -> Self {
        let number = || numbers::lossless(word).map(Self::Number);
        Self::keyword(word).or_else(number).unwrap_or_else(|| Self::text(word))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    Matches,
    NotMatches,
    Default,
    Range,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Operator {
    /// Every spelling, with a longer one before any that it starts with.
    pub const SPELLINGS: &[(&str, Self)] = &[
        ("or", Self::Or),
        ("and", Self::And),
        ("==", Self::Equal),
        ("!=", Self::NotEqual),
        ("<=", Self::LessOrEqual),
        ("<", Self::Less),
        (">=", Self::GreaterOrEqual),
        (">", Self::Greater),
        ("in", Self::In),
        ("not in", Self::NotIn),
        ("~", Self::Matches),
        ("!~", Self::NotMatches),
        ("??", Self::Default),
        ("..", Self::Range),
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("^", Self::Power),
        ("**", Self::Power),
        ("*", Self::Multiply),
        ("/", Self::Divide),
        ("%", Self::Remainder),
    ];

    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS.iter().find(|(_, operator)| *operator == self).map_or("", |(text, _)| text)
    }

    pub fn compares(self) -> bool {
        self.level() == Level::Comparison
    }

    pub fn level(self) -> Level {
        match self {
            Self::Or => Level::Or,
            Self::And => Level::And,
            Self::Default => Level::Default,
            Self::Range => Level::Range,
            Self::Add | Self::Subtract => Level::Sum,
            Self::Multiply | Self::Divide | Self::Remainder => Level::Product,
            Self::Power => Level::Power,
            _ => Level::Comparison,
        }
    }
}

/// How tightly an operator binds, loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Any,
    Or,
    And,
    Comparison,
    Default,
    Range,
    Sum,
    Product,
    Power,
}
