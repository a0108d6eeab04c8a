//! What the operators do. As in SQL, null is unknown: arithmetic and ordering on it give null.

use std::cmp::Ordering;

use super::collections::Record;
use super::compare::{contains, equal, order};
use super::functions::pattern;
use super::value::{Value, as_integer, spell_number};
use crate::error::{Error, Result};
use crate::syntax::Operator;

const MAX_ITEMS: usize = 50_000_000;
const MAX_TEXT: usize = 1 << 30;

pub(super) fn check_length(items: usize) -> Result<()> {
    if items > MAX_ITEMS {
        return Err(Error::input(format!("a list can hold at most {MAX_ITEMS} items")));
    }
    Ok(())
}

pub(super) fn check_text(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT { Err(Error::input("a string can hold at most 1 GB")) } else { Ok(()) }
}

/// A condition's value; `None` for null. Nothing else counts as true or false.
pub(crate) fn truth(value: &Value) -> Result<Option<bool>> {
    match value {
        Value::Bool(holds) => Ok(Some(*holds)),
        Value::Null => Ok(None),
        _ => Err(value
            .mismatch("true or false")
            .with_help("compare it with something, as in `… > 0` or `… != \"\"`")),
    }
}

pub(super) fn finite(number: f64) -> Result<Value> {
    match number {
        _ if number.is_nan() => Err(Error::input("the result is not a real number")),
        _ if number.is_infinite() => Err(Error::input("the result is infinite, or too large for a number")),
        _ => Ok(Value::Number(number)),
    }
}

pub(super) fn negate(value: &Value) -> Result<Value> {
    match value {
        Value::Null => Ok(Value::Null),
        Value::Number(number) => Ok(Value::Number(-number)),
        _ => Err(value.mismatch("a number")),
    }
}

pub(super) fn apply(operator: Operator, mut left: Value, right: &Value) -> Result<Value> {
    let ordered = |holds: fn(Ordering) -> bool| Ok(holds(order(&left, right)?).into());
    match operator {
        Operator::And | Operator::Or => {
            let (sides, decisive) = ([truth(&left)?, truth(right)?], operator == Operator::Or);
            let otherwise = (!sides.contains(&None)).then_some(!decisive);
            Ok(if sides.contains(&Some(decisive)) { decisive.into() } else { otherwise.into() })
        }
        Operator::Default => Ok(if left.is_null() { right.clone() } else { left }),
        Operator::Equal => equal(&left, right).map(Value::from),
        Operator::NotEqual => equal(&left, right).map(|same| (!same).into()),
        Operator::In => contains(right, &left).map(Value::from),
        Operator::NotIn => contains(right, &left).map(|found| found.map(|found| !found).into()),
        Operator::Range => Range::between(&left, right)?.into_list(),
        _ if left.is_null() || right.is_null() => Ok(Value::Null),
        Operator::Less => ordered(Ordering::is_lt),
        Operator::LessOrEqual => ordered(Ordering::is_le),
        Operator::Greater => ordered(Ordering::is_gt),
        Operator::GreaterOrEqual => ordered(Ordering::is_ge),
        Operator::Matches | Operator::NotMatches => match (&left, right) {
            (Value::String(text), Value::String(regex)) => {
                Ok((pattern(regex)?.is_match(text) == (operator == Operator::Matches)).into())
            }
            _ => Err(unfit(operator, &left, right)),
        },
        Operator::Add => add(&mut left, right).map(|()| left),
        Operator::Subtract
        | Operator::Multiply
        | Operator::Divide
        | Operator::Remainder
        | Operator::Power => {
            let (Value::Number(a), Value::Number(b)) = (&left, right) else {
                return Err(unfit(operator, &left, right));
            };
            match operator {
                Operator::Subtract => finite(a - b),
                Operator::Multiply => finite(a * b),
                Operator::Power => finite(a.powf(*b)),
                _ if *b == 0.0 => Err(Error::input("division by zero")),
                Operator::Divide => finite(a / b),
                _ => finite(a % b),
            }
        }
    }
}

/// Adds numbers, and joins strings, lists or records.
pub(super) fn add(sum: &mut Value, addend: &Value) -> Result<()> {
    match (&mut *sum, addend) {
        (Value::Null, _) | (_, Value::Null) => *sum = Value::Null,
        (Value::Number(a), Value::Number(b)) => *sum = finite(*a + b)?,
        (Value::String(text), Value::String(more)) => {
            check_text(text.len() + more.len())?;
            text.push_str(more);
        }
        (Value::List(list), Value::List(_) | Value::Documents(_)) => list.append(&addend.to_list()?)?,
        (Value::Documents(_), Value::List(_) | Value::Documents(_)) => {
            *sum = sum.to_list()?.into();
            add(sum, addend)?;
        }
        (Value::Record(fields), Value::Record(more)) => {
            let all = fields.iter().chain(more.iter()).map(|(name, value)| (name.clone(), value.clone()));
            *sum = all.collect::<Record>().into();
        }
        _ => return Err(unfit(Operator::Add, sum, addend)),
    }
    Ok(())
}

fn unfit(operator: Operator, left: &Value, right: &Value) -> Error {
    let (sign, left_type, right_type) = (operator.spelling(), left.type_name(), right.type_name());
    let error = Error::input(format!("`{sign}` cannot take {left_type} and {right_type}"));
    match (left, right) {
        (Value::String(_), Value::Number(_)) | (Value::Number(_), Value::String(_)) => {
            error.with_help("number(…) reads a string as a number, and \"${…}\" puts a number in a string")
        }
        _ => error,
    }
}

/// Evenly spaced numbers, with both ends included.
pub(super) struct Range {
    first: f64,
    step: f64,
    count: u64,
}

impl Range {
    /// `first..last`.
    pub fn between(first: &Value, last: &Value) -> Result<Self> {
        match [first, last].map(|end| end.as_number().and_then(as_integer)) {
            [Some(first), Some(last)] => Self::stepped(first as f64, last as f64, 1.0),
            _ => Err(Error::input("both ends of `..` must be whole numbers")
                .with_help("range(0, 1, 0.25) takes fractions")),
        }
    }

    pub fn stepped(first: f64, last: f64, step: f64) -> Result<Self> {
        if step == 0.0 {
            return Err(Error::input("a range's step cannot be 0"));
        }
        // The margin keeps an end that rounding would just miss, as 0.3 is from 0 in steps of 0.1.
        Ok(Self { first, step, count: (((last - first) / step + 1e-9).floor() + 1.0) as u64 })
    }

    pub fn values(self) -> impl Iterator<Item = Value> {
        let is_whole = self.first.fract() == 0.0 && self.step.fract() == 0.0;
        // People mean the decimals that they wrote: 0.3, not 0.30000000000000004.
        let tidy = move |number: f64| {
            if is_whole { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
        };
        (0..self.count).map(move |steps| tidy(self.first + steps as f64 * self.step).into())
    }

    pub fn into_list(self) -> Result<Value> {
        check_length(self.count.try_into().unwrap_or(usize::MAX))?;
        Ok(self.values().collect())
    }
}

/// The item at `index`, counted from 0, or from the end if it is negative.
pub(super) fn item(value: &Value, index: f64) -> Result<Option<Value>> {
    let index = as_integer(index).ok_or_else(|| Error::input("a position must be a whole number"))?;
    let from_start = if index < 0 { index + value.count()? as i64 } else { index };
    let Ok(position) = usize::try_from(from_start) else { return Ok(None) };
    match value {
        Value::Documents(documents) => documents.record(position),
        _ => Ok(value.to_list()?.get(position).cloned()),
    }
}

pub(super) fn no_item(value: &Value, index: f64) -> Result<Error> {
    let error = Error::input(format!("there is no item {} among {}", spell_number(index), value.count()?));
    Ok(error.with_help("positions start at 0; `… ?? DEFAULT` allows for a missing one"))
}
