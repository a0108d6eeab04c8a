//! Boolean queries as plain data, and their parser.

mod bind;
mod lexer;
mod parser;
mod print;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use bind::Binding;
pub(crate) use lexer::{Lexeme, is_quote, lex};
pub(crate) use parser::{parse, parse_in_script};

/// The longest query, in bytes.
pub(crate) const MAX_LENGTH: usize = 1_000_000;
/// The deepest nesting of brackets, `NOT`s and fields.
pub(crate) const MAX_NESTING: usize = 100;

/// A Boolean query. It holds text as it was typed: the index that answers it does the analysing.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    /// A word or a phrase, whichever the analyzer makes of it. It may hold wildcards.
    Words(String),
    /// Any word within an edit distance of this one.
    Fuzzy {
        word: String,
        distance: u8,
    },
    /// Both operands, not overlapping and at most `distance` positions apart.
    Near {
        left: Box<Query>,
        right: Box<Query>,
        distance: u32,
    },
    Field(Field, Box<Query>),
    Not(Box<Query>),
    And(Vec<Query>),
    Or(Vec<Query>),
    /// The documents with these ids.
    Ids(Arc<[String]>),
    /// `$name`, until [`Query::bind`] replaces it.
    Variable(Variable),
    /// A phrase that holds `${name}`, until [`Query::bind`] fills it in.
    Template(Vec<Piece>),
}

/// `$name` or `$name.field.field`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    pub name: String,
    pub fields: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    Text(String),
    Variable(Variable),
}

/// What may stand before a colon.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    Title,
    Heading,
    Anchor,
    Url,
    Site,
    Cluster,
}

impl Field {
    pub const ALL: [Field; 6] =
        [Field::Title, Field::Heading, Field::Anchor, Field::Url, Field::Site, Field::Cluster];

    pub fn name(self) -> &'static str {
        match self {
            Field::Title => "title",
            Field::Heading => "heading",
            Field::Anchor => "anchor",
            Field::Url => "url",
            Field::Site => "site",
            Field::Cluster => "cluster",
        }
    }
}

impl Query {
    /// The operands of this node, in order.
    pub fn children(&self) -> Vec<&Query> {
        match self {
            Query::Near { left, right, .. } => vec![left, right],
            Query::Field(_, inner) | Query::Not(inner) => vec![inner],
            Query::And(operands) | Query::Or(operands) => operands.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it has positions, as an operand of proximity must.
    pub fn is_positional(&self) -> bool {
        match self {
            Query::Words(_) | Query::Fuzzy { .. } | Query::Variable(_) | Query::Template(_) => true,
            Query::Or(operands) => operands.iter().all(Query::is_positional),
            _ => false,
        }
    }
}

/// Where a query's text comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// All of the text is the query, and `$ # ; |` are ordinary punctuation.
    Plain,
    /// The text is the rest of a script, which has variables, comments and further statements.
    Script,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Parsed {
    pub query: Query,
    /// Says how the query was read, where other engines would read it differently.
    pub warnings: Vec<String>,
    /// The warning, among those, that it has another notation's operator, such as `&&`.
    pub foreign_operator: Option<String>,
    /// The bytes that the query takes, up to the end of its last token.
    pub length: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    /// Bytes of the text that was given to the parser.
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
    /// The text ended inside a bracket or quote, so more of it could mend the query.
    pub unfinished: bool,
}

impl SyntaxError {
    fn new(span: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: Some(help.into()), unfinished: false }
    }

    /// The same fault for a caller that has no source to draw a caret under.
    pub fn in_text(self, text: &str) -> crate::Error {
        let column = text.get(..self.span.start).map_or(0, |before| before.chars().count()) + 1;
        let error = crate::Error::input(format!("{} at column {column}", self.message));
        match self.help {
            Some(help) => error.with_help(help),
            None => error,
        }
    }
}
