//! Functions of lists, records and any value.

use std::ops::Range;

use super::{Function, nth};
use crate::error::Result;
use crate::interp::collections::{List, Record};
use crate::interp::compare::contains;
use crate::interp::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(
        "len(X)",
        "the characters of a string, items of a list or fields of a record",
        r#"len("crème") == 5"#,
        len,
    ),
    Function::new("length(X)", "the same as `len`", "length([1, 2]) == 2", len),
    Function::new("contains(X, PART)", "the same as `PART in X`", r#"contains("scatter", "cat")"#, |it| {
        contains(&it[0], &it[1]).map(Value::from)
    }),
    Function::new(
        "slice(X, START, END?)",
        "the characters or items from START up to END; a negative position counts from the end",
        r#"slice("walrus", 1, -2) == "alr""#,
        slice,
    ),
    Function::new(
        "reverse(X)",
        "a list or a string backwards",
        "reverse([1, 2]) == [2, 1]",
        |it| match &it[0] {
            Value::String(text) => Ok(text.chars().rev().collect::<String>().into()),
            other => other.to_list().map(|list| list.pick((0..list.len()).rev()).into()),
        },
    ),
    Function::new("keys(RECORD)", "the names of the fields", r#"keys({a: 1}) == ["a"]"#, |it| {
        Ok(nth::<Record>(it, 0)?.names().iter().map(|name| &**name).collect())
    }),
    Function::new("values(RECORD)", "the values of the fields", "values({a: 1}) == [1]", |it| {
        Ok(nth::<Record>(it, 0)?.values().iter().cloned().collect())
    }),
    Function::new("string(X)", "X as text; a list or a record as JSON", r#"string(7) == "7""#, |it| {
        it[0].to_text().map(Value::from)
    }),
    Function::new(
        "type(X)",
        "null, boolean, number, string, list, record, table or query",
        r#"type(1) == "number""#,
        |it| Ok(it[0].type_name().trim_start_matches("a ").into()),
    )
    .taking_null(),
];

fn len(arguments: &[Value]) -> Result<Value> {
    match &arguments[0] {
        Value::String(text) => Ok(text.chars().count().into()),
        Value::Record(record) => Ok(record.names().len().into()),
        list @ (Value::List(_) | Value::Documents(_)) => list.count().map(Value::from),
        other => Err(other.mismatch("a string, a list or a record")),
    }
}

fn slice(arguments: &[Value]) -> Result<Value> {
    let (start, end): (i64, Option<i64>) = (nth(arguments, 1)?, nth(arguments, 2)?);
    let within = |length: usize| -> Range<usize> {
        let place = |at: i64| (if at < 0 { at + length as i64 } else { at }).clamp(0, length as i64) as usize;
        place(start)..end.map_or(length, place)
    };
    if let Value::String(text) = &arguments[0] {
        let range = within(text.chars().count());
        return Ok(text.chars().skip(range.start).take(range.len()).collect::<String>().into());
    }
    let list: List = nth(arguments, 0)?;
    Ok(list.pick(within(list.len())).into())
}
