//! Equality, order and membership. A string is never compared with a number, since an id such as
//! "10" would then silently differ from 10 and sort before "9".

use std::cmp::Ordering;
use std::rc::Rc;

use super::text::Text;
use super::value::Value;
use crate::error::{Error, Result};
use crate::query::Query;
use crate::syntax::Name;

/// A value in a form that can be hashed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Null,
    Bool(bool),
    Number(u64),
    String(Text),
    List(Vec<Key>),
    /// Sorted by name.
    Record(Vec<(Name, Key)>),
    Query(Rc<Query>),
}

impl Key {
    pub fn of(value: &Value) -> Result<Self> {
        Ok(match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            // Adding zero makes -0 into 0.
            Value::Number(number) => Self::Number((number + 0.0).to_bits()),
            Value::String(text) => Self::String(text.clone()),
            Value::Query(query) => Self::Query(query.clone()),
            Value::List(_) | Value::Documents(_) => {
                Self::List(value.to_list()?.iter().map(Self::of).collect::<Result<_>>()?)
            }
            Value::Record(record) => {
                let fields = record.iter().map(|(name, value)| Ok((name.clone(), Self::of(value)?)));
                let mut fields = fields.collect::<Result<Vec<_>>>()?;
                fields.sort_by(|a, b| a.0.cmp(&b.0));
                Self::Record(fields)
            }
        })
    }
}

/// The distinct items of a list.
#[derive(Debug, Clone, Default)]
pub(super) struct Members {
    keys: foldhash::HashSet<Key>,
    has_strings: bool,
    has_numbers: bool,
}

impl Members {
    pub fn extend(&mut self, items: &[Value]) -> Result<()> {
        for item in items {
            self.has_strings |= matches!(item, Value::String(_));
            self.has_numbers |= matches!(item, Value::Number(_));
            self.keys.insert(Key::of(item)?);
        }
        Ok(())
    }

    fn contains(&self, item: &Value) -> Result<bool> {
        match (item, self.has_strings, self.has_numbers) {
            (Value::String(_), false, true) | (Value::Number(_), true, false) => Err(string_and_number()),
            _ => Ok(self.keys.contains(&Key::of(item)?)),
        }
    }
}

pub(crate) fn string_and_number() -> Error {
    Error::input("cannot compare a string with a number")
        .with_help("ids are always strings: quote the number, or read the string with number(…)")
}

pub(super) fn equal(left: &Value, right: &Value) -> Result<bool> {
    equal_within(left, right, 0.0)
}

/// Equal, but for numbers that differ by at most `tolerance`, at any depth.
pub(super) fn equal_within(left: &Value, right: &Value, tolerance: f64) -> Result<bool> {
    let all = |pairs: &mut dyn Iterator<Item = (&Value, Option<&Value>)>| {
        for (left, right) in pairs {
            if !right.map_or(Ok(false), |right| equal_within(left, right, tolerance))? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    Ok(match (left, right) {
        (Value::Null, Value::Null) => true,
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Number(a), Value::Number(b)) => (a - b).abs() <= tolerance,
        (Value::String(a), Value::String(b)) => a == b,
        (Value::Query(a), Value::Query(b)) => a == b,
        (Value::String(_), Value::Number(_)) | (Value::Number(_), Value::String(_)) => {
            return Err(string_and_number());
        }
        (Value::List(_) | Value::Documents(_), Value::List(_) | Value::Documents(_)) => {
            let (a, b) = (left.to_list()?, right.to_list()?);
            a.len() == b.len() && all(&mut a.iter().zip(b.iter().map(Some)))?
        }
        (Value::Record(a), Value::Record(b)) => {
            let pairs = &mut a.iter().enumerate().map(|(at, (name, value))| (value, b.get_near(at, name)));
            a.names().len() == b.names().len() && all(pairs)?
        }
        _ => false,
    })
}

/// The order of two numbers, strings or booleans.
pub(crate) fn order(left: &Value, right: &Value) -> Result<Ordering> {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => Ok(a.partial_cmp(b).unwrap_or(Ordering::Equal)),
        (Value::String(a), Value::String(b)) => Ok((**a).cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Ok(a.cmp(b)),
        (Value::String(_), Value::Number(_)) | (Value::Number(_), Value::String(_)) => {
            Err(string_and_number())
        }
        _ => Err(Error::input(format!("cannot put {} and {} in order", left.type_name(), right.type_name()))),
    }
}

/// `item in whole`: an item of a list, an id of a table, a part of a string or a field of a record.
pub(super) fn contains(whole: &Value, item: &Value) -> Result<Option<bool>> {
    Ok(Some(match (whole, item) {
        (Value::Null, _) | (Value::String(_) | Value::Record(_), Value::Null) => return Ok(None),
        (Value::String(text), Value::String(part)) => text.contains(&**part),
        (Value::String(_), _) => return Err(item.mismatch("a string before `in`")),
        (Value::Record(record), _) => item.as_word().is_some_and(|name| record.get(&name).is_some()),
        (Value::Documents(documents), Value::String(id)) => documents.has_id(id)?,
        (Value::List(_) | Value::Documents(_), _) => {
            let list = whole.to_list()?;
            if matches!(list.first(), Some(Value::Record(_))) && item.as_word().is_some() {
                let error = Error::input(format!("{} is never a row of a table", item.type_name()));
                return Err(error.with_help("look in one column: `… in (TABLE | get COLUMN)`"));
            }
            list.members()?.contains(item)?
        }
        _ => return Err(whole.mismatch("a list, a string or a record after `in`")),
    }))
}
