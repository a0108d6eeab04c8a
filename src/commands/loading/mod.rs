//! Files in and out: `load`, `read`, `extract` and `export`.

mod export;
mod extract;
mod load;
mod read;

use encoding_rs::Encoding;

use crate::error::Result;
use crate::ingest::charset;
use crate::ingest::load::Header;
use crate::interp::{Call, Command, Kind, Param};

pub(super) const COMMANDS: &[Command] = &[load::LOAD, read::READ, extract::EXTRACT, export::EXPORT];

const ENCODING: Param = Param::new(
    "encoding",
    Kind::Checked(|label| charset::named(label).map(drop)),
    "the charset of files with no byte-order mark, such as windows-1252",
);

const HEADER: Param =
    Param::new("header", Kind::Flag, "false if a table has no header: its columns are column1, column2, …");

fn encoding(call: &Call) -> Result<Option<&'static Encoding>> {
    call.get::<Option<String>>("encoding")?.as_deref().map(charset::named).transpose()
}

fn header(call: &Call) -> Result<Header> {
    Ok(match call.get::<Option<bool>>("header")? {
        None => Header::Detect,
        Some(true) => Header::Present,
        Some(false) => Header::Absent,
    })
}
