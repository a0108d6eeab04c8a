//! HTML to text, links and tag counts.

pub(super) mod events;
mod links;
mod nesting;
mod probe;
mod prose;
mod stream;
mod tags;
mod tree;

use std::fmt;

use url::Url;

use super::Document;
use super::address::BadUrl;
pub(crate) use probe::Probe;
pub(crate) use tree::{Filter, Node, Selector};

/// A page as a document, and what it asks of a crawler.
#[derive(Debug, Default)]
pub(crate) struct Page {
    pub document: Document,
    pub noindex: bool,
    /// When set, each of the document's links is marked `nofollow` too.
    pub nofollow: bool,
    pub canonical: Option<Url>,
    /// Each `href` that is no URL. Links such as `mailto:` are not faults, and are just left out.
    pub bad_links: Vec<(String, BadUrl)>,
    pub concerns: Vec<Concern>,
}

/// A reason why a page's document may not hold what its user expects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Concern {
    NeedsJavaScript,
    NoContent,
    TooDeep,
    TooManyLinks,
}

/// Reads on from the page's name.
impl fmt::Display for Concern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeedsJavaScript => f.write_str("has next to no text, and seems to need JavaScript"),
            Self::NoContent => f.write_str("has nothing that content= matches, so only its title is indexed"),
            Self::TooDeep => {
                write!(
                    f,
                    "has over {} nested elements or attributes, too many for selectors",
                    nesting::MAX_DEPTH
                )
            }
            Self::TooManyLinks => f.write_str("has too many links, so only the first are kept"),
        }
    }
}

/// Reads decoded HTML. The document takes `url` as its id; with no `url`, only absolute links are kept.
pub(crate) fn parse(source: String, url: Option<&Url>, filter: &Filter) -> Page {
    let mut page = stream::read(&source, url);
    let document = &mut page.document;
    if !filter.keeps_everything() {
        match Node::parse(&source).map(|tree| tree.filtered_text(filter)) {
            Ok(kept) => {
                page.concerns.extend(kept.is_none().then_some(Concern::NoContent));
                (document.text, document.headings) = kept.unwrap_or_default();
            }
            Err(concern) => page.concerns.push(concern),
        }
    }
    document.url = url.map(Url::to_string);
    document.id = document.url.clone().unwrap_or_default();
    document.html = Some(source);
    page
}

/// `text` with its character references, such as `&amp;`, decoded.
pub(super) fn unescape(text: &str) -> String {
    struct Text(Vec<u8>);
    impl events::Visitor for Text {
        fn start(&mut self, _: &events::Tag) {}

        fn text(&mut self, piece: &[u8]) {
            self.0.extend_from_slice(piece);
        }
    }
    let mut decoded = Text(Vec::with_capacity(text.len()));
    events::scan(text.replace('<', "&lt;").as_bytes(), &mut decoded);
    String::from_utf8_lossy(&decoded.0).into_owned()
}
