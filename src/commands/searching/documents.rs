//! `find`, `docs` and `show`.

use std::rc::Rc;
use std::sync::Arc;

use crate::error::Result;
use crate::interp::{Call, Command, Documents, Input, Kind, Param, Record, Theme, Value};
use crate::query::Query;
use crate::search::misspellings;

pub(super) const FIND: Command =
    Command::new("find", Theme::Searching, "the documents that match a Boolean query", find)
        .arguments(&[Param::new("QUERY", Kind::Query, "everything up to `|`, `;` or the end of the line")])
        .input(Input::Optional)
        .details(
            "Gives `id title` in load order, from the piped documents or all of them.\n\n\
         - `cat AND dog`, `cat dog`: both\n\
         - `cat OR dog`: either\n\
         - `cat NOT fish`, `cat -fish`, `NOT fish`: without\n\
         - `\"to be or not to be\"`: a phrase\n\
         - `cat /3 dog`: at most 3 positions apart\n\
         - `comput*`, `wom?n`, `colour~1`: wildcards and edit distance\n\
         - `title:`, `heading:`, `anchor:`, `url:`, `site:`, `cluster:`: in one field\n\
         - `$pets`: the documents, query or words in a variable\n\n\
         NOT binds tighter than AND, and AND tighter than OR.",
        )
        .examples(&[
            "load sample:shakespeare; find Brutus AND Caesar AND NOT Calpurnia",
            "crawl sample:zoo; find (cat AND dog) NOT fish | count",
            "[\"the cat sat on the mat\", \"a cat may look at a king\"] | load; find cat /4 mat",
        ]);

fn find(call: &mut Call) -> Result<Value> {
    let (engine, query) = (call.engine()?, call.get::<Rc<Query>>("QUERY")?);
    let snapshot = engine.searchable()?;
    let mut docs = engine.matches(&snapshot, &query).map_err(|error| call.blame("QUERY", error))?;
    if docs.is_empty() {
        for (word, correction) in misspellings(&snapshot, &query)? {
            if let Some(correction) = correction {
                call.warn(&format!("no document has `{word}`; did you mean `{correction}`?"));
            }
        }
    }
    if let Some(piped) = call.documents(&snapshot)? {
        docs = Arc::new(&*docs & &*piped);
    }
    Ok(Documents::set(snapshot, docs).into())
}

pub(super) const DOCS: Command = Command::new("docs", Theme::Searching, "every document", docs)
    .details(
        "Gives `id title` in load order. In any table of documents, `select`, `where` and `sort` can also \
         name `url`, `host`, `length`, `pagerank`, `cluster` and the other columns of loaded records.",
    )
    .examples(&["crawl sample:zoo; docs | sort length desc | top 3 | select id length"]);

fn docs(call: &mut Call) -> Result<Value> {
    let snapshot = call.engine()?.snapshot()?;
    let live = Arc::clone(snapshot.live());
    Ok(Documents::set(snapshot, live).into())
}

pub(super) const SHOW: Command = Command::new(
    "show",
    Theme::Searching,
    "all that is stored of one document",
    show,
)
.arguments(&[Param::new("ID", Kind::Id, "the document")])
.details(
    "Gives a record of `id title url text length headings links`, then `file`, `etag`, `last_modified` \
         and the other columns of a loaded record, where it has them. `length` counts the words that are \
         not stop words, and `links` the links out.",
)
.examples(&["load sample:shakespeare; show hamlet"]);

fn show(call: &mut Call) -> Result<Value> {
    let (snapshot, id) = (call.engine()?.searchable()?, call.get::<String>("ID")?);
    let doc = snapshot.require(&id).map_err(|error| call.blame("ID", error))?;
    let (body, stats, meta) = (snapshot.body(doc)?, snapshot.stats(doc)?, snapshot.meta(doc)?);
    let headings = body.headings.iter().map(|heading| Value::from(&body.text[heading.clone()]));
    let mut fields: Vec<(String, Value)> = vec![
        ("id".into(), snapshot.id(doc)?.into()),
        ("title".into(), snapshot.title(doc)?.into()),
        ("url".into(), snapshot.url(doc)?.into()),
        ("text".into(), body.text.as_str().into()),
        ("length".into(), stats.length.into()),
        ("headings".into(), headings.collect()),
        ("links".into(), stats.links.into()),
    ];
    let origin = [("file", meta.file), ("etag", meta.etag), ("last_modified", meta.last_modified)];
    fields.extend(origin.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.into()))));
    for (name, value) in &meta.columns {
        // What the user loaded outranks what wiq counted, but not the document's own four.
        match fields.iter().position(|(known, _)| known == name) {
            Some(0..4) => {}
            Some(at) => fields[at].1 = value.into(),
            None => fields.push((name.clone(), value.into())),
        }
    }
    Ok(fields.into_iter().collect::<Record>().into())
}
