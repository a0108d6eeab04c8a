//! Records to documents: which column is the id, the title and the text.

use std::path::Path;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::{Loader, mirror};
use crate::error::{Error, Result};
use crate::ingest::document::tidy_lines;
use crate::ingest::records::columns::{self, ID, TEXT, TITLE, as_id};
use crate::ingest::records::types::Types;
use crate::ingest::records::{Fault, Record, Records};
use crate::ingest::{Document, Link, address};

/// How many records are looked at to learn a file's columns.
const SAMPLE: usize = 8;

const MAX_ID: usize = address::MAX_URL;

/// The `id=`, `title=` and `text=` options.
#[derive(Debug, Default)]
pub(crate) struct ColumnNames {
    pub id: Option<String>,
    pub title: Option<String>,
    pub text: Option<String>,
}

impl ColumnNames {
    /// The names that the id, the title and the text may have.
    fn candidates(&self) -> [Vec<&str>; 3] {
        [(&self.id, ID), (&self.title, TITLE), (&self.text, TEXT)]
            .map(|(chosen, usual)| chosen.as_deref().map_or_else(|| usual.to_vec(), |name| vec![name]))
    }

    pub(super) fn is_mapped(&self, column: &str) -> bool {
        self.candidates().iter().any(|names| columns::is_among(column, names))
    }
}

/// How the columns that are kept get their types.
pub(super) enum Typing {
    AsGiven,
    ByColumn(Types),
    /// For a pipe, which cannot be read twice.
    ByCell,
}

/// How one file's records become documents.
struct Mapping<'a> {
    id: Vec<&'a str>,
    title: Vec<&'a str>,
    text: Vec<&'a str>,
    /// If so, a record without one is at fault. If not, the records are numbered.
    has_ids: bool,
    typing: Typing,
}

impl<'a> Mapping<'a> {
    fn new(
        names: &'a ColumnNames,
        sample: &[&Map<String, Value>],
        typing: Typing,
        path: &Path,
    ) -> Result<Self> {
        let [mut id, title, text] = names.candidates();
        let has = |names: &[&str]| sample.iter().any(|fields| columns::find(fields, names).is_some());
        let chosen = [&names.id, &names.title, &names.text].into_iter().flatten();
        let lack = match chosen.into_iter().find(|name| !has(&[name])) {
            Some(name) => Some(format!("has no column `{name}`")),
            None if has(&text) || has(&["html"]) || names.title.is_some() => None,
            None => Some("has no column of text that wiq knows by its name".to_owned()),
        };
        if let Some(lack) = lack.filter(|_| !sample.is_empty()) {
            let found: indexmap::IndexSet<&str> =
                sample.iter().flat_map(|fields| fields.keys()).map(|key| &**key).collect();
            let found: Vec<&str> =
                found.into_iter().take(40).map(|key| &key[..key.floor_char_boundary(40)]).collect();
            let message = format!("{} {lack}; its columns are: {}", path.display(), found.join(", "));
            return Err(
                Error::input(message).with_help("name the columns with id=COLUMN title=COLUMN text=COLUMN")
            );
        }
        if !has(&id) {
            id.push("url");
        }
        Ok(Self { has_ids: has(&id), id, title, text, typing })
    }
}

impl Loader<'_> {
    pub(super) fn read_records(
        &mut self,
        mut records: Records<'_>,
        path: &Path,
        typing: Typing,
    ) -> Result<()> {
        let mut first = Vec::new();
        for record in records.by_ref() {
            match record {
                Ok(record) => first.push(record),
                Err(fault) => self.skip(path, &fault)?,
            }
            if first.len() == SAMPLE {
                break;
            }
        }
        let first = unwrapped(first, &self.options.columns);
        let sample: Vec<_> = first.iter().filter_map(|record| record.value.as_object()).collect();
        let mapping = Mapping::new(&self.options.columns, &sample, typing, path)?;
        let is_of_objects = !sample.is_empty();
        if !mapping.has_ids && sample.iter().any(|fields| fields.len() > 2) {
            self.report
                .remark(path.display(), "has no id column, so its records are numbered; id= names one");
        }
        if sample.iter().any(|fields| columns::find(fields, &["pagerank"]).is_some()) {
            self.report.remark(
                path.display(),
                "has a column that only `show` can reach, since `pagerank` names wiq's own",
            );
        }
        for record in first.into_iter().map(Ok).chain(records) {
            let document = record.and_then(|Record { line, value }| match value {
                Value::Object(fields) => {
                    self.document(fields, &mapping).map_err(|cause| Fault::new(line, cause))
                }
                Value::String(text) if !is_of_objects => Ok(Document::plain(self.next_number(), &text)),
                _ => Err(Fault::new(line, "a document must be a record with a text, or all must be strings")),
            });
            match document {
                Ok(document) => self.emit(document)?,
                Err(fault) => self.skip(path, &fault)?,
            }
        }
        Ok(())
    }

    fn document(
        &mut self,
        mut fields: Map<String, Value>,
        mapping: &Mapping<'_>,
    ) -> Result<Document, String> {
        let key = |names: &[&str]| columns::find(&fields, names).cloned();
        let keys = [&mapping.id[..], &mapping.title, &mapping.text, &["url"], &["html"], &["links"]].map(key);
        let [id, title, text, url, html, links] =
            keys.each_ref().map(|key| key.as_ref().map(|key| &fields[key]));
        if title.or(text).or(html).is_none() {
            return Err(format!("the record has no `{}`", mapping.text[0]));
        }
        let url = url.and_then(Value::as_str).map(str::trim).filter(|url| !url.is_empty());
        let url = url.map(|url| address::parse(url).map_or_else(|_| url.to_owned(), String::from));
        let id = match id.and_then(as_id) {
            Some(id) if id.len() > MAX_ID => return Err(format!("its id is longer than {MAX_ID} bytes")),
            Some(_) if keys[0] == keys[3] && url.is_some() => url.clone().unwrap_or_default(),
            Some(id) => id,
            None if mapping.has_ids => {
                return Err("the record has no id that is a string or a whole number".to_owned());
            }
            None => self.next_number(),
        };
        let mut document = match html.and_then(Value::as_str) {
            Some(html) => self.embedded_page(html, url.as_deref(), &id),
            None => Document::default(),
        };
        if let Some(title) = words(title, "title")? {
            document.title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        if let Some(text) = words(text, "text")?.filter(|text| *text != document.text) {
            (document.text, document.headings) = (text, Vec::new());
        }
        let targets = links.and_then(listed_ids);
        if let Some(targets) = &targets {
            set_links(&mut document, targets);
        }
        // A `links` column that lists no ids, such as a count, is a column like any other.
        let used = &keys[..keys.len() - usize::from(targets.is_none())];
        fields.retain(|key, _| !used.iter().flatten().any(|used| used == key));
        match &mapping.typing {
            Typing::AsGiven => {}
            Typing::ByColumn(types) => types.convert(&mut fields),
            Typing::ByCell => Types::default().of([&fields]).convert(&mut fields),
        }
        (document.id, document.url, document.meta.columns) = (id, url, fields);
        Ok(document)
    }

    /// With no URL of its own, a page's relative links are taken from its id, as from a path.
    fn embedded_page(&mut self, html: &str, url: Option<&str>, id: &str) -> Document {
        let base = address::parse(url.unwrap_or(id)).ok().or_else(|| mirror::url_of(id));
        let mut document = self.parse_page(html.to_owned(), base.as_ref(), id).document;
        for to in document.links.targets_mut() {
            if let Some(path) = mirror::path_of(to) {
                *to = path[usize::from(!id.starts_with('/'))..].to_owned();
            }
        }
        document
    }
}

/// An API's answer is often one object around the list that matters, as in `{"data": [...]}`.
fn unwrapped(mut records: Vec<Record>, names: &ColumnNames) -> Vec<Record> {
    let [Record { line, value: Value::Object(fields) }] = records.as_mut_slice() else { return records };
    if columns::find(fields, &names.candidates()[2]).or(columns::find(fields, &["html"])).is_some() {
        return records;
    }
    let mut lists =
        fields.values_mut().filter_map(Value::as_array_mut).filter(|list| list.iter().any(Value::is_object));
    match (lists.next(), lists.next()) {
        (Some(list), None) => list.drain(..).map(|value| Record { line: *line, value }).collect(),
        _ => records,
    }
}

/// A string, a number, or a list of sentences or paragraphs, as text.
fn words(value: Option<&Value>, what: &str) -> Result<Option<String>, String> {
    Ok(match value {
        None | Some(Value::Null) => None,
        Some(Value::String(text)) => Some(tidy_lines(text)),
        Some(scalar @ (Value::Number(_) | Value::Bool(_))) => Some(scalar.to_string()),
        Some(Value::Array(parts)) => {
            let parts: Result<Vec<_>, _> = parts.iter().map(|part| words(Some(part), what)).collect();
            Some(parts?.into_iter().flatten().collect::<Vec<_>>().join("\n"))
        }
        Some(Value::Object(_)) => return Err(format!("its {what} is an object, not a string")),
    })
}

/// A list of ids. In a table's cell it is written as JSON.
fn listed_ids(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(ids) => ids.iter().map(as_id).collect(),
        Value::String(cell) if cell.starts_with('[') => listed_ids(&serde_json::from_str(cell).ok()?),
        _ => None,
    }
}

/// Makes `targets` the document's links. Those that its HTML has too keep their anchor text.
fn set_links(document: &mut Document, targets: &[String]) {
    let listed: HashSet<&str> = targets.iter().map(String::as_str).collect();
    let written: HashSet<&str> = document.links.iter().map(|link| link.to).collect();
    let kept =
        document.links.iter().filter(|link| link.to.is_empty() || link.nofollow || listed.contains(link.to));
    let others = targets.iter().filter(|to| !written.contains(to.as_str()));
    document.links = kept.chain(others.map(|to| Link { to, ..Link::default() })).collect();
}
