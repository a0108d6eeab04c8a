//! The values that scripts and commands pass around. Every one is cheap to clone.

use std::borrow::Cow;
use std::rc::Rc;

use super::collections::{List, Record, Table};
use super::documents::Documents;
use super::text::Text;
use crate::error::{Error, Result};
use crate::query::Query;
use crate::syntax::{Literal, Name};

/// Comparing, printing and dropping a value recurse, so its depth is bounded.
const MAX_DEPTH: u16 = 200;

#[derive(Debug, Clone, Default)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Always finite.
    Number(f64),
    String(Text),
    /// A table is a list of records.
    List(List),
    Record(Record),
    /// A table whose rows and cells are computed when they are needed.
    Documents(Rc<Documents>),
    Query(Rc<Query>),
}

impl Value {
    /// Reads after "is" or "not".
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::List(list) if list.is_table() => "a table",
            Self::List(_) => "a list",
            Self::Record(_) => "a record",
            Self::Documents(_) => "a table",
            Self::Query(_) => "a query",
        }
    }

    /// "expected a number, not a string".
    pub fn mismatch(&self, expected: &str) -> Error {
        Error::input(format!("expected {expected}, not {}", self.type_name()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// A string, number or boolean as text.
    pub fn as_word(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::String(text) => Some(Cow::Borrowed(text)),
            Self::Number(number) => Some(spell_number(*number).into()),
            Self::Bool(true) => Some("true".into()),
            Self::Bool(false) => Some("false".into()),
            _ => None,
        }
    }

    /// Any value as text: null is empty, and a list or a record is JSON.
    pub fn to_text(&self) -> Result<Cow<'_, str>> {
        Ok(match self {
            Self::Null => "".into(),
            Self::Query(query) => query.to_string().into(),
            _ => match self.as_word() {
                Some(word) => word,
                None => self.to_json()?.to_string().into(),
            },
        })
    }

    /// The start of it, for a message.
    pub fn glimpse(&self) -> Result<String> {
        const SHOWN: usize = 80;
        let json = self.to_json()?.to_string();
        Ok(json.char_indices().nth(SHOWN).map_or(json.clone(), |(end, _)| format!("{}…", &json[..end])))
    }

    /// The items of a list or the rows of a table, all computed.
    pub fn to_list(&self) -> Result<List> {
        match self {
            Self::List(list) => Ok(list.clone()),
            Self::Documents(documents) => documents.to_list(),
            Self::Query(_) => {
                Err(self.mismatch("a list or a table").with_help("`find $q` gives the documents of a query"))
            }
            _ => Err(self.mismatch("a list or a table")),
        }
    }

    /// A table's columns or a record's fields.
    pub fn names(&self) -> Vec<Name> {
        match self {
            Self::List(list) => list.columns().map(|names| names.to_vec()).unwrap_or_default(),
            Self::Record(record) => record.names().to_vec(),
            Self::Documents(documents) => documents.columns().iter().map(|(name, _)| name.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// The number of items or rows.
    pub fn count(&self) -> Result<usize> {
        if let Self::Documents(documents) = self { documents.count() } else { Ok(self.to_list()?.len()) }
    }

    pub(super) fn depth(&self) -> u16 {
        match self {
            Self::List(list) => list.depth(),
            Self::Record(record) => record.depth(),
            Self::Documents(documents) => documents.depth(),
            _ => 0,
        }
    }

    pub(super) fn bounded(self) -> Result<Self> {
        if self.depth() > MAX_DEPTH {
            return Err(Error::input(format!("lists and records are nested more than {MAX_DEPTH} deep")));
        }
        Ok(self)
    }
}

/// The shortest text that reads back as the same number.
pub(crate) fn spell_number(number: f64) -> String {
    match as_integer(number) {
        Some(integer) => integer.to_string(),
        None if (1e-7..1e21).contains(&number.abs()) => number.to_string(),
        None => format!("{number:e}"),
    }
}

/// The number as an integer, if it is one and so are its neighbours.
pub(crate) fn as_integer(number: f64) -> Option<i64> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    (number.fract() == 0.0 && number.abs() <= EXACT).then_some(number as i64)
}

macro_rules! value_from {
    ($($type:ty),+ => |$it:ident| $value:expr) => {
        $(impl From<$type> for Value {
            fn from($it: $type) -> Self {
                $value
            }
        })+
    };
}

value_from!(bool => |it| Self::Bool(it));
value_from!(f64 => |it| if it.is_finite() { Self::Number(it) } else { Self::Null });
value_from!(f32, u8, u16, u32, i32 => |it| f64::from(it).into());
value_from!(u64, i64, usize => |it| Self::Number(it as f64));
value_from!(Text => |it| Self::String(it));
value_from!(String => |it| Self::String(it.into()));
value_from!(&str, &String, Cow<'_, str> => |it| it.to_string().into());
value_from!(List => |it| Self::List(it));
value_from!(Table => |it| Self::List(it.into()));
value_from!(Record => |it| Self::Record(it));
value_from!(Documents => |it| Self::Documents(Rc::new(it)));
value_from!(Query => |it| Self::Query(Rc::new(it)));
value_from!(&Literal => |it| match it {
    Literal::Null => Self::Null,
    Literal::Bool(flag) => Self::Bool(*flag),
    Literal::Number(number) => Self::Number(*number),
    Literal::Text(text) => (**text).into(),
});

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(List::new(items.into_iter().map(Into::into).collect()))
    }
}
