//! The names that a page goes by: the text of other pages' links to it, its file's name, and the names
//! of the places in it that a `#fragment` can point at. They are indexed on the side.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use crate::error::Result;
use crate::index::{DocId, Snapshot, Zone};
use crate::rank::occurrences::occurrences;
use crate::text::Token;

/// A word that nobody writes. It stands on both sides of each label, so that a phrase can ask for a whole one.
const EDGE: &str = "0qz0";
/// A name on more than this share of the pages, and on more than one, is the template's: `main`, `index`.
const TEMPLATE_SHARE: f64 = 0.2;

/// The texts of the side index, by document.
pub(crate) struct Labels(Vec<String>);

impl Labels {
    /// The names that pages give themselves.
    pub fn of_pages(snapshot: &Snapshot) -> Result<Self> {
        let mut pages_by_name = IndexMap::<String, Vec<DocId>, foldhash::fast::RandomState>::default();
        for doc in &**snapshot.live() {
            let file = snapshot.is_html(doc)?.then_some(snapshot.id(doc)?).map(file_stem);
            for name in snapshot.fragments(doc)?.into_iter().map(String::from).chain(file) {
                pages_by_name.entry(name).or_default().push(doc);
            }
        }
        let mut labels = Self(vec![String::new(); snapshot.doc_limit() as usize]);
        let most = (TEMPLATE_SHARE * snapshot.len() as f64).max(1.0);
        for (name, mut pages) in pages_by_name {
            pages.dedup();
            if pages.len() as f64 <= most {
                pages.into_iter().for_each(|doc| labels.add(doc, &name));
            }
        }
        Ok(labels)
    }

    pub fn add(&mut self, doc: DocId, label: &str) {
        self.0[doc as usize].extend([EDGE, " ", &label.replace('\n', " "), " ", EDGE, "\n"]);
    }

    pub fn into_texts(self) -> Vec<String> {
        self.0
    }
}

/// The last part of a URL or a path that says anything, without its extension.
fn file_stem(id: &str) -> String {
    let path = id.split('?').next().unwrap_or(id);
    let stems = path.rsplit('/').map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    let stem = stems.into_iter().find(|stem| !matches!(*stem, "" | "index"));
    percent_decode_str(stem.unwrap_or_default()).decode_utf8_lossy().into_owned()
}

/// How many of each page's labels are just these tokens, in load order.
pub(super) fn exactly(labels: &Snapshot, tokens: &[Token]) -> Result<Vec<(DocId, u32)>> {
    let edge = labels.analyzer().term(EDGE);
    let terms = [&edge].into_iter().chain(tokens.iter().map(|token| &token.term)).chain([&edge]);
    occurrences(labels, Zone::Text, &terms.zip(0..).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::file_stem;

    #[test]
    fn a_page_is_named_by_its_file_or_else_its_folder() {
        assert_eq!(file_stem("lib/os.path.html"), "os.path");
        assert_eq!(file_stem("http://a.test/caf%C3%A9-menu/?from=/home"), "café-menu");
        assert_eq!(file_stem("guide/index.html"), "guide");
        assert_eq!(file_stem("index.html"), "");
    }
}
