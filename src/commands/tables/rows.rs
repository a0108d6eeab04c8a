//! Verbs that choose rows or change their order.

use std::cmp::Ordering;

use super::verb;
use crate::error::{Error, Result};
use crate::interp::{Call, Command, Key, Kind, List, Param, Value, order, truth};

pub(super) const WHERE: Command = verb("where", "keep the rows for which a condition holds", filter)
    .arguments(&[Param::new("CONDITION", Kind::PerRow, "an expression, in which a bare name is a column")])
    .details(
        "A row whose condition is null is left out. The items of a plain list are called `value`, and `$row` is \
         the whole row, as in `$row[\"unit price\"]`. A part of the condition that names no column is computed once.",
    )
    .examples(&["1..10 | where value % 3 == 0", "load sample:shakespeare; docs | where title ~ \"^[A-H]\" and length > 2"]);

pub(super) const SORT: Command = verb("sort", "put rows in order", sort)
    .arguments(&[Param::new(
        "COLUMN",
        Kind::Column,
        "what to order by; `desc` after it puts the largest first",
    )
    .many()
    .optional()])
    .details("Later columns break ties, and rows that are still equal keep their order. Nulls come last.")
    .examples(&["[3, 1, 2] | sort desc", "load sample:shakespeare; docs | sort length desc title"]);

pub(super) const TOP: Command = verb("top", "keep the first rows", top)
    .arguments(&[Param::new("N", Kind::COUNT, "how many").default("10")])
    .details("Straight after `rank`, only the best N documents are looked for.")
    .examples(&["load sample:shakespeare; rank \"mercy\" | top 3"]);

pub(super) const SKIP: Command = verb("skip", "leave out the first rows", skip)
    .arguments(&[Param::new("N", Kind::COUNT, "how many")])
    .examples(&["1..30 | skip 10 | top 10"]);

pub(super) const FIRST: Command = verb("first", "the first row as a record, or null if there is none", first)
    .nullable()
    .examples(&["load sample:shakespeare; rank \"calpurnia\" | first | get id"]);

pub(super) const UNIQUE: Command = verb("unique", "leave out the rows that repeat an earlier one", unique)
    .arguments(&[Param::new("COLUMN", Kind::Column, "compare only these").many().optional()])
    .examples(&["[1, 2, 1] | unique"]);

pub(super) const FLATTEN: Command = verb("flatten", "join a list of lists or of tables into one", flatten)
    .examples(&["[[1, 2], [3], 4] | flatten"]);

fn filter(call: &mut Call) -> Result<Value> {
    let (rows, condition) = (call.rows(call.piped()?)?, call.deferred("CONDITION")?);
    let mut kept = Vec::new();
    for position in 0..rows.len() {
        let verdict = call.for_row(condition, &rows, position)?;
        if truth(&verdict).map_err(|error| call.blame("CONDITION", error))? == Some(true) {
            kept.push(position);
        }
    }
    Ok(rows.pick(kept))
}

struct SortKey {
    values: Vec<Value>,
    descending: bool,
}

impl SortKey {
    fn new(values: Vec<Value>) -> Result<Self> {
        // Checked first, so that the comparison below is a total order.
        let mut known = values.iter().filter(|value| !value.is_null()).peekable();
        if let Some(&first) = known.peek() {
            known.try_for_each(|value| order(first, value).map(drop))?;
        }
        Ok(Self { values, descending: false })
    }

    fn compare(&self, a: usize, b: usize) -> Ordering {
        let (a, b) = (&self.values[a], &self.values[b]);
        if a.is_null() || b.is_null() {
            return a.is_null().cmp(&b.is_null());
        }
        if self.descending { order(b, a) } else { order(a, b) }.unwrap_or(Ordering::Equal)
    }
}

fn sort(call: &mut Call) -> Result<Value> {
    let rows = call.rows(call.piped()?)?;
    let key = |name: &str| SortKey::new(rows.values(&rows.column(name)?)?);
    let only_key =
        || match rows.names() {
            [] => key("value"),
            [only] => key(only),
            names => Err(Error::input("`sort` needs a column")
                .with_help(format!("the columns are {}", names.join(", ")))),
        };
    let mut keys = Vec::new();
    for word in call.get::<Vec<String>>("COLUMN")? {
        let is_column = keys.is_empty() && rows.names().iter().any(|name| **name == word);
        let descending = word.eq_ignore_ascii_case("desc");
        if is_column || !(descending || word.eq_ignore_ascii_case("asc")) {
            keys.push(key(&word).map_err(|error| call.blame_word(&word, error))?);
        } else {
            let last = keys.pop().map_or_else(only_key, Ok)?;
            keys.push(SortKey { descending, ..last });
        }
    }
    if keys.is_empty() {
        keys.push(only_key()?);
    }
    let mut positions: Vec<usize> = (0..rows.len()).collect();
    positions.sort_by(|&a, &b| {
        keys.iter().map(|key| key.compare(a, b)).find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
    });
    Ok(rows.pick(positions))
}

fn top(call: &mut Call) -> Result<Value> {
    let count = call.get("N")?;
    match call.piped()? {
        Value::Documents(documents) => Ok(documents.with_hits(documents.first_hits(count)?).into()),
        other => call.rows(other).map(|rows| rows.pick((0..rows.len().min(count)).collect())),
    }
}

fn skip(call: &mut Call) -> Result<Value> {
    let rows = call.rows(call.piped()?)?;
    Ok(rows.pick((call.get("N")?..rows.len()).collect()))
}

fn first(call: &mut Call) -> Result<Value> {
    Ok(match call.piped()? {
        Value::Documents(documents) => documents.record(0)?.into(),
        other => other.to_list()?.first().cloned().into(),
    })
}

fn unique(call: &mut Call) -> Result<Value> {
    let rows = call.rows(call.piped()?)?;
    let columns = call.columns(&rows, "COLUMN")?;
    let (mut seen, mut kept) = (foldhash::HashSet::default(), Vec::new());
    for position in 0..rows.len() {
        let key =
            if columns.is_empty() { Key::of(&rows.item(position)?)? } else { rows.key(&columns, position)? };
        if seen.insert(key) {
            kept.push(position);
        }
    }
    Ok(rows.pick(kept))
}

fn flatten(call: &mut Call) -> Result<Value> {
    let mut flat: Option<List> = None;
    for item in call.piped()?.to_list()?.iter() {
        let more = match item {
            Value::List(_) | Value::Documents(_) => item.to_list()?,
            _ => List::new(vec![item.clone()]),
        };
        match &mut flat {
            Some(flat) => flat.append(&more)?,
            None => flat = Some(more),
        }
    }
    Ok(flat.unwrap_or_else(|| List::new(Vec::new())).into())
}
