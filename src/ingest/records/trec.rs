//! TREC's SGML: documents in `<DOC>` and topics in `<top>`. It is not XML: tags may be left open,
//! and `<` and `&` stand unescaped in the text.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::{Fault, Record, Records, excerpt, unpadded};
use crate::ingest::html;
use crate::ingest::input::{self, MAX_RECORD};
use crate::ingest::textfile::TextReader;

const TITLES: &[&str] = &["title", "headline", "head", "hl", "ti", "ttl", "doctitle"];
const TEXTS: &[&str] = &["text", "lp", "leadpara", "body", "abstract"];

/// Elements that are kept as columns even where the text has no element of its own.
const DETAILS: &[&str] = &["docno", "docid", "docoldno", "url", "date", "author"];

const MAX_COLUMNS: usize = 100;

struct Tag<'a> {
    start: usize,
    end: usize,
    is_end: bool,
    name: &'a str,
}

impl Tag<'_> {
    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// The tags and comments in `text`. Only `name=value` may follow a name, so `a<b and c>d` stays text.
fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"</?[A-Za-z][-A-Za-z0-9_.:]*(?:[ \t]+[-A-Za-z0-9_:]+ ?=[^<>\n]*)?[ \t]*/?>|<!--[^<>]*-->")
            .expect("a valid pattern")
    });
    TAG.find_iter(text).map(|found| {
        let inside = found.as_str().trim_start_matches(['<', '/']);
        let name = inside.split([' ', '\t', '/', '>']).next().unwrap_or_default();
        Tag { start: found.start(), end: found.end(), is_end: found.as_str().starts_with("</"), name }
    })
}

pub(in crate::ingest) fn has_documents(start: &str) -> bool {
    let first: Vec<Tag> = tags(start).take(8).collect();
    let opens_a_line = |tag: &Tag| {
        start[..tag.start].trim_end_matches(' ').chars().next_back().is_none_or(|c| "\n>".contains(c))
    };
    first.iter().any(|tag| tag.is("doc") && tag.start < 300 && opens_a_line(tag))
        && first.iter().any(|tag| tag.is("docno"))
}

pub(in crate::ingest) fn has_topics(start: &str) -> bool {
    tags(start).take(3).any(|tag| tag.is("top") || tag.is("topic"))
}

/// Objects with `docno`, `title`, `text` or `html`, and the other elements.
pub(in crate::ingest) fn documents(text: &mut TextReader) -> Records<'_> {
    Box::new(
        elements(text, &["doc"]).map(|element| element.and_then(|(line, source)| document(line, &source))),
    )
}

/// Objects with `id`, `title` and the other elements.
pub(in crate::ingest) fn topics(text: &mut TextReader) -> Records<'_> {
    Box::new(
        elements(text, &["top", "topic"]).map(|element| element.map(|(line, source)| topic(line, &source))),
    )
}

/// The source of each element called one of `names`, from its start tag to just before its end tag.
fn elements<'a>(
    text: &'a mut TextReader,
    names: &'static [&str],
) -> impl Iterator<Item = Result<(u64, String), Fault>> + 'a {
    let mut lines = super::lines(text);
    let mut cutter = Cutter { names, open: None, is_astray: false, ready: VecDeque::new() };
    std::iter::from_fn(move || {
        while cutter.ready.is_empty() {
            match lines.next() {
                Some(Ok((number, line))) => cutter.add_line(number, &line),
                Some(Err(fault)) => {
                    (cutter.open, cutter.is_astray) = (None, true);
                    return Some(Err(fault));
                }
                None => return cutter.open.take().map(|(line, _)| Err(cutter.unclosed(line))),
            }
        }
        cutter.ready.pop_front()
    })
}

struct Cutter {
    names: &'static [&'static str],
    open: Option<(u64, String)>,
    /// Text outside any element has been reported since the last one began.
    is_astray: bool,
    ready: VecDeque<Result<(u64, String), Fault>>,
}

impl Cutter {
    fn add_line(&mut self, number: u64, line: &str) {
        let (mut done, names) = (0, self.names);
        for tag in tags(line).filter(|tag| names.iter().any(|name| tag.is(name))) {
            self.add_text(number, &line[done..tag.start]);
            let ended = self.open.take().map(|(line, source)| match source.len() {
                ..=MAX_RECORD if tag.is_end => Ok((line, source)),
                ..=MAX_RECORD => Err(self.unclosed(line)),
                _ => Err(Fault::reading(line, &input::too_large("the record"))),
            });
            self.ready.extend(ended);
            self.open = (!tag.is_end).then(|| (number, line[tag.start..tag.end].to_owned()));
            (done, self.is_astray) = (tag.end, false);
        }
        self.add_text(number, &line[done..]);
        self.add_text(number, "\n");
    }

    fn add_text(&mut self, number: u64, text: &str) {
        match &mut self.open {
            Some((_, source)) if source.len() <= MAX_RECORD => source.push_str(text),
            Some(_) => {}
            None if self.is_astray || text.trim_start().starts_with("<?") || plain(text).is_empty() => {}
            None => {
                self.is_astray = true;
                let cause = format!("{} stands outside any <{}>", excerpt(text.trim()), self.names[0]);
                self.ready.push_back(Err(Fault::new(number, cause)));
            }
        }
    }

    fn unclosed(&self, line: u64) -> Fault {
        Fault::new(line, format!("this <{0}> has no </{0}>", self.names[0]))
    }
}

/// `source` without its tags, and with its entities decoded.
fn plain(source: &str) -> String {
    let (mut text, mut done) = (String::with_capacity(source.len()), 0);
    for tag in tags(source) {
        text.extend([&source[done..tag.start], " "]);
        done = tag.end;
    }
    text.push_str(&source[done..]);
    if text.contains('&') {
        // Two entities of the Federal Register that HTML lacks or means otherwise.
        text = html::unescape(&text.replace("&hyph;", "-").replace("&blank;", " "));
    }
    text.trim().to_owned()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The outermost elements that are closed, as (name, content). Text between them has no name.
fn children(source: &str) -> Vec<(String, &str)> {
    let tags: Vec<Tag> = tags(source).collect();
    let mut next_end = foldhash::HashMap::default();
    let mut ends = vec![None; tags.len()];
    for (place, tag) in tags.iter().enumerate().rev() {
        if tag.is_end {
            next_end.insert(tag.name.to_ascii_lowercase(), tag);
        } else {
            ends[place] = next_end.get(&tag.name.to_ascii_lowercase()).copied();
        }
    }
    let (mut children, mut done) = (Vec::new(), 0);
    for (tag, end) in tags.iter().zip(ends) {
        if let Some(end) = end.filter(|_| tag.start >= done) {
            children.push((String::new(), &source[done..tag.start]));
            children.push((tag.name.to_ascii_lowercase(), &source[tag.end..end.start]));
            done = end.end;
        }
    }
    children.push((String::new(), &source[done..]));
    children
}

fn document(line: u64, source: &str) -> Result<Record, Fault> {
    // In the web tracks, an HTTP header and the page itself follow the number.
    let page_start = tags(source).take(12).find(|tag| tag.is_end && tag.is("dochdr")).map(|tag| tag.end);
    let (markup, page) = source.split_at(page_start.unwrap_or(source.len()));
    let children = children(markup);
    let has_text_element = children.iter().any(|(name, _)| TEXTS.contains(&name.as_str()));
    let mut fields = Map::new();
    for (name, content) in &children {
        let (name, content) = (name.as_str(), plain(content));
        match name {
            "dochdr" => append(&mut fields, "url", content.split_whitespace().next().unwrap_or_default()),
            _ if TITLES.contains(&name) => append(&mut fields, "title", &one_line(&content)),
            _ if DETAILS.contains(&name) => append(&mut fields, name, &one_line(&content)),
            _ if name.is_empty() || TEXTS.contains(&name) || !has_text_element => {
                append(&mut fields, "text", &content)
            }
            "id" | "_id" | "html" | "links" => append(&mut fields, &format!("trec_{name}"), &content),
            _ if fields.len() < MAX_COLUMNS => append(&mut fields, name, &one_line(&content)),
            _ => {}
        }
    }
    if !fields.contains_key("docno") {
        return Err(Fault::new(line, "this <DOC> has no <DOCNO>"));
    }
    if page_start.is_some() {
        fields.insert("html".to_owned(), page.trim().into());
    } else {
        fields.entry("text").or_insert("".into());
    }
    Ok(Record { line, value: fields.into() })
}

fn append(fields: &mut Map<String, Value>, name: &str, content: &str) {
    match fields.get_mut(name) {
        _ if content.is_empty() => {}
        Some(Value::String(earlier)) => earlier.extend([if name == "text" { "\n" } else { " " }, content]),
        _ => drop(fields.insert(name.to_owned(), content.into())),
    }
}

/// A topic's fields run from one tag to the next, and may start with a label such as `Number:`.
fn topic(line: u64, source: &str) -> Record {
    const LABELS: &[&str] = &["Number:", "Topic:", "Description:", "Narrative:"];
    let tags: Vec<Tag> = tags(source).collect();
    let mut fields = Map::new();
    for (place, tag) in tags.iter().enumerate().filter(|(_, tag)| !tag.is_end) {
        let content =
            one_line(&plain(&source[tag.end..tags.get(place + 1).map_or(source.len(), |next| next.start)]));
        let content = LABELS.iter().find_map(|label| content.strip_prefix(label)).unwrap_or(&content).trim();
        match tag.name.to_ascii_lowercase().as_str() {
            "topic" => {
                append(&mut fields, "id", source[..tag.end].split(['"', '\'']).nth(1).unwrap_or_default())
            }
            "num" => append(&mut fields, "id", unpadded(content)),
            "desc" | "question" => append(&mut fields, "description", content),
            "narr" => append(&mut fields, "narrative", content),
            name => append(&mut fields, name, content),
        }
    }
    Record { line, value: fields.into() }
}
