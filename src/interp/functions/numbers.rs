//! Functions of numbers.

use super::{Function, nth};
use crate::error::{Error, Result};
use crate::interp::compare::order;
use crate::interp::operators::{Range, finite};
use crate::interp::value::{Value, spell_number};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abs(X)", "X without its sign", "abs(-2) == 2", |it| unary(it, f64::abs)),
    Function::new(
        "round(X, DIGITS?)",
        "to that many decimals; halves go away from 0",
        "round(2.718, 1) == 2.7",
        round,
    ),
    Function::new("floor(X)", "rounded down", "floor(-1.5) == -2", |it| unary(it, f64::floor)),
    Function::new("ceil(X)", "rounded up", "ceil(1.2) == 2", |it| unary(it, f64::ceil)),
    Function::new("sqrt(X)", "the square root", "sqrt(16) == 4", |it| unary(it, f64::sqrt)),
    Function::new("pow(X, Y)", "X to the power Y, as `X ^ Y`", "pow(2, 10) == 1024", |it| {
        finite(nth::<f64>(it, 0)?.powf(nth(it, 1)?))
    }),
    Function::new("exp(X)", "e to the power X", "exp(0) == 1", |it| unary(it, f64::exp)),
    Function::new(
        "log(X, BASE?)",
        "the logarithm, to base 10 unless another is given",
        "log(1000) == 3",
        log,
    ),
    Function::new("ln(X)", "the natural logarithm", "ln(exp(2)) == 2", |it| unary(it, f64::ln)),
    Function::new("log2(X)", "the logarithm to base 2", "log2(8) == 3", |it| unary(it, f64::log2)),
    Function::new("log10(X)", "the logarithm to base 10", "log10(100) == 2", |it| unary(it, f64::log10)),
    Function::new("min(X...)", "the least argument, or item of one list", "min(3, 1, 2) == 1", |it| {
        Summary::Min.of_arguments(it)
    })
    .taking_null(),
    Function::new("max(X...)", "the greatest argument, or item of one list", "max([3, 1, 2]) == 3", |it| {
        Summary::Max.of_arguments(it)
    })
    .taking_null(),
    Function::new("sum(X...)", "the total", "sum(1..4) == 10", |it| Summary::Sum.of_arguments(it))
        .taking_null(),
    Function::new("mean(X...)", "the average", "mean(1, 2) == 1.5", |it| Summary::Mean.of_arguments(it))
        .taking_null(),
    Function::new(
        "range(FIRST, LAST, STEP?)",
        "evenly spaced numbers, both ends included",
        "range(0, 0.3, 0.1) == [0, 0.1, 0.2, 0.3]",
        |it| Range::stepped(nth(it, 0)?, nth(it, 1)?, nth::<Option<f64>>(it, 2)?.unwrap_or(1.0))?.into_list(),
    ),
];

fn unary(arguments: &[Value], function: fn(f64) -> f64) -> Result<Value> {
    let x = nth(arguments, 0)?;
    finite(function(x)).map_err(|_| Error::input(format!("it has no finite value at {}", spell_number(x))))
}

fn round(arguments: &[Value]) -> Result<Value> {
    let (x, digits): (f64, Option<i32>) = (nth(arguments, 0)?, nth(arguments, 1)?);
    let digits = digits.unwrap_or(0).clamp(-300, 300);
    let scale = 10f64.powi(digits.abs());
    let rounded = if digits < 0 { (x / scale).round() * scale } else { (x * scale).round() / scale };
    Ok(if rounded.is_finite() { rounded } else { x }.into())
}

fn log(arguments: &[Value]) -> Result<Value> {
    match nth(arguments, 1)? {
        None | Some(10.0) => unary(arguments, f64::log10),
        Some(2.0) => unary(arguments, f64::log2),
        Some(base) if base > 0.0 => finite(nth::<f64>(arguments, 0)?.log(base)),
        Some(_) => Err(Error::input("the base must be above 0")),
    }
}

/// One value that stands for many. Nulls are left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Summary {
    Sum,
    Mean,
    Min,
    Max,
}

impl Summary {
    pub fn of(self, items: &[Value]) -> Result<Value> {
        let mut known = items.iter().filter(|item| !item.is_null());
        if matches!(self, Self::Min | Self::Max) {
            let Some(first) = known.next() else { return Ok(Value::Null) };
            let beats = |item, best| {
                Ok(order(item, best)?.is_ne() && order(item, best)?.is_lt() == (self == Self::Min))
            };
            return known
                .try_fold(first, |best, item| beats(item, best).map(|wins| if wins { item } else { best }))
                .cloned();
        }
        // Neumaier's summation: a million small scores add up as exactly as a few.
        let (mut sum, mut lost, mut count) = (0f64, 0.0, 0.0);
        for item in known {
            let number = item.as_number().ok_or_else(|| item.mismatch("numbers"))?;
            let next = sum + number;
            lost += if sum.abs() >= number.abs() { (sum - next) + number } else { (number - next) + sum };
            (sum, count) = (next, count + 1.0);
        }
        match self {
            Self::Mean if count == 0.0 => Ok(Value::Null),
            Self::Mean => finite((sum + lost) / count),
            _ => finite(sum + lost),
        }
    }

    fn of_arguments(self, arguments: &[Value]) -> Result<Value> {
        if let [Value::List(items)] = arguments { self.of(items) } else { self.of(arguments) }
    }
}
