//! The verbs that work on any list or table.

mod columns;
mod combine;
mod rows;
mod summaries;
mod write;

use crate::error::Result;
use crate::interp::{Call, Command, Input, Theme, Value};

pub(super) const COMMANDS: &[Command] = &[
    rows::WHERE,
    rows::SORT,
    rows::TOP,
    rows::SKIP,
    rows::FIRST,
    rows::UNIQUE,
    rows::FLATTEN,
    columns::SELECT,
    columns::GET,
    summaries::COUNT,
    summaries::SUM,
    summaries::MEAN,
    summaries::MIN,
    summaries::MAX,
    combine::GROUP,
    combine::JOIN,
    write::TO,
    write::SAVE,
];

const fn verb(name: &'static str, summary: &'static str, run: fn(&mut Call) -> Result<Value>) -> Command {
    Command::new(name, Theme::Tables, summary, run).input(Input::Required)
}
