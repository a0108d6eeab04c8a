//! Verbs that choose or compute columns.

use indexmap::IndexMap;

use super::verb;
use crate::error::{Error, Result};
use crate::interp::{Call, Column, Command, Kind, Param, Value, Written};
use crate::syntax::Name;

pub(super) const SELECT: Command = verb("select", "choose columns, and compute new ones", select)
    .arguments(&[Param::new("COLUMN", Kind::Column, "a column to keep; `*` is all that are shown").many().optional()])
    .free_names(Kind::PerRow)
    .details(
        "`NAME=(EXPR)` computes a column, and replaces one of that name where it stands. In any table of documents, \
         `url`, `host`, `length`, `pagerank`, `cluster`, `text` and the columns of a loaded record can be named too, \
         here and in `where`, `sort`, `get` and `group`. A record gives a record.",
    )
    .examples(&["load sample:web7; docs | select id pagerank", "[{tf: 1}, {tf: 10}] | select * weight=(1 + log(tf))"]);

pub(super) const GET: Command = verb("get", "a column of a table as a list, or a field of a record", get)
    .arguments(&[Param::new("COLUMN", Kind::Column, "its name")])
    .nullable()
    .examples(&["load sample:shakespeare; find brutus | get id", "{a: 1, b: 2} | get b"]);

fn select(call: &mut Call) -> Result<Value> {
    let input = call.piped()?.clone();
    if input.is_null() {
        return Ok(input);
    }
    let rows = call.rows(&input)?;
    let mut columns = IndexMap::<Name, Column>::new();
    for written in call.written() {
        match written {
            Written::Named(name, expr) => {
                let values = (0..rows.len()).map(|position| call.for_row(expr, &rows, position));
                columns.insert(name, Column::computed(values.collect::<Result<_>>()?));
            }
            Written::Words(words) => {
                for word in words {
                    let names = if word == "*" { rows.names().to_vec() } else { vec![word.into()] };
                    for name in names {
                        let column = rows.column(&name).map_err(|error| call.blame_word(&name, error))?;
                        columns.entry(name).or_insert(column);
                    }
                }
            }
        }
    }
    if columns.is_empty() && rows.len() > 0 {
        let error = Error::input("`select` needs a column");
        return Err(error.with_help(format!("the columns are {}", rows.names().join(", "))));
    }
    let table = rows.project(columns.into_iter().collect())?;
    if matches!(input, Value::Record(_)) { Ok(table.to_list()?.first().cloned().into()) } else { Ok(table) }
}

fn get(call: &mut Call) -> Result<Value> {
    let (input, name) = (call.piped()?, call.get::<String>("COLUMN")?);
    if input.is_null() {
        return Ok(Value::Null);
    }
    let rows = call.rows(input)?;
    let missing =
        || if let Value::Record(record) = input { record.no_field(&name) } else { rows.no_column(&name) };
    let column = rows.find_column(&name)?.ok_or_else(|| call.blame("COLUMN", missing()))?;
    if matches!(input, Value::Record(_)) {
        rows.cell(&column, 0)
    } else {
        rows.values(&column).map(Value::from)
    }
}
